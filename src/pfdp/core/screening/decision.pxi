# From feature values to each class's probability, by weights or by counting rules.
# Uses: views.

from libc.math cimport log


cdef enum:
    DECISION_COUNT_OFFSET = 4  # as in pfdp.models.image.decisions


cdef struct Decision:  # as in pfdp.models.image.decisions
    int32_t inputs, classes
    int32_t at_least  # the rules that must hold, or 0 for a decision by weights
    int32_t log_counts
    # From the model's start, all float64. For rules, `centre` holds each one's minimum.
    int32_t centre_at, weights_at, biases_at
    int32_t unused  # keeps the size a multiple of 8


cdef inline double scaled_value(const Decision* decision, double value) noexcept nogil:
    return log(value + DECISION_COUNT_OFFSET) if decision.log_counts else value


cdef void apply_rules(const uint8_t* model, const Decision* decision, const double* values, double* out) noexcept nogil:
    cdef const double* minimum = <const double*>(model + decision.centre_at)
    cdef Py_ssize_t index, met = 0
    for index in range(decision.inputs):
        met += values[index] >= minimum[index]
    out[1] = met >= decision.at_least
    out[0] = 1 - out[1]


cdef void apply_weights(
    const uint8_t* model, const Decision* decision, const double* values, DoubleOut out
) noexcept nogil:
    """The weights are (inputs, classes)."""
    cdef const double* centre = <const double*>(model + decision.centre_at)
    cdef const double* weights = <const double*>(model + decision.weights_at)
    cdef Py_ssize_t index, label, classes = decision.classes
    cdef double value, highest, total = 0
    memcpy(out, model + decision.biases_at, classes * sizeof(double))
    for index in range(decision.inputs):
        value = scaled_value(decision, values[index])
        for label in range(classes):
            out[label] += weights[index * classes + label] * (value - centre[index])
    highest = out[0]
    for label in range(classes):
        highest = max(highest, out[label])
    for label in range(classes):
        out[label] = exp(out[label] - highest)
        total += out[label]
    for label in range(classes):
        out[label] /= total


cdef void apply_decision(
    const uint8_t* model, const Decision* decision, const double* values, double* probabilities
) noexcept nogil:
    if decision.at_least:
        apply_rules(model, decision, values, probabilities)
    else:
        apply_weights(model, decision, values, probabilities)


cdef double push_of(
    const uint8_t* model, const Decision* decision, const double* values, Py_ssize_t index, int chosen
) noexcept nogil:
    """How much one value speaks for the chosen class."""
    cdef double centre = (<const double*>(model + decision.centre_at))[index], margin, total = 0
    cdef const double* weights
    cdef Py_ssize_t label
    if decision.at_least:  # only the rules that agree with the verdict count: those met, or those not met
        margin = log((values[index] + 0.5) / centre)
        return max(margin if chosen else -margin, 0.0)
    weights = <const double*>(model + decision.weights_at) + index * decision.classes
    for label in range(decision.classes):
        total += weights[label]
    return (weights[chosen] - total / decision.classes) * (scaled_value(decision, values[index]) - centre)


def pushes(flat, values, int chosen, out):
    """`flat` starts with a `Decision`."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef const Decision* decision = <const Decision*>model
    cdef const double* inputs = <double*>address_of(values)
    cdef double* outputs = <double*>address_of(out)
    cdef Py_ssize_t index
    for index in range(decision.inputs):
        outputs[index] = push_of(model, decision, inputs, index, chosen)


def decide(flat, values, probabilities):
    """`flat` starts with a `Decision`."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    apply_decision(model, <const Decision*>model, <double*>address_of(values), <double*>address_of(probabilities))
