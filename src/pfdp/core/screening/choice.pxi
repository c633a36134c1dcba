# Rates the frames of a burst, keeps the best few, and pools their probabilities into one answer.
# Uses: views, quality.

from libc.math cimport log


cdef enum:
    CHOICE_MOST_FRAMES = 32  # as in pfdp.models.choice
    CHOICE_MOST_FAULTS = 32  # likewise; more than there are of `Fault`


# Saved patient models depend on all of these but the last. The levels were set by trial.
cdef extern from *:
    """
    #define CHOICE_SLACK 0.4             /* how far below the best a frame's merit may be: about a third less sharp */
    #define CHOICE_ENOUGH_FOCUS 0.45     /* more is grain */
    #define CHOICE_ENOUGH_CONTRAST 0.4   /* more is shadow */
    #define CHOICE_BEST_BRIGHTNESS 160.0
    #define CHOICE_LEAST_PROBABILITY 1e-9  /* keeps a logarithm finite, so that a rule's 0 and 1 are votes */
    """
    const double CHOICE_SLACK, CHOICE_ENOUGH_FOCUS, CHOICE_ENOUGH_CONTRAST, CHOICE_BEST_BRIGHTNESS
    const double CHOICE_LEAST_PROBABILITY


# It holds no frame. Each that is kept gets a slot, in which the caller stores what it needs of it.
cdef struct Choice:
    int32_t most, kept  # slots in all, and in use
    int32_t seen, usable  # frames
    double merits[<int>CHOICE_MOST_FRAMES]  # the best first, and of equals the earliest
    int32_t slots[<int>CHOICE_MOST_FRAMES]  # in the same order
    int32_t faults[<int>CHOICE_MOST_FAULTS]  # how many frames had each
    int32_t first_with[<int>CHOICE_MOST_FAULTS]  # and the number of the first of those


cdef double frame_merit(const double* measures) noexcept nogil:
    """Higher for a frame that is sharp, clear of fog and well exposed."""
    cdef double sharpness = log(min(measures[<int>MEASURE_FOCUS], CHOICE_ENOUGH_FOCUS) + 0.01)
    cdef double clarity = log(min(measures[<int>MEASURE_CONTRAST], CHOICE_ENOUGH_CONTRAST) + 0.01)
    cdef double wrong_light = fabs(log((measures[<int>MEASURE_BRIGHTNESS] + 1) / CHOICE_BEST_BRIGHTNESS))
    cdef double bad_exposure = wrong_light + 4 * measures[<int>MEASURE_WHITE] + measures[<int>MEASURE_CLIPPED]
    return sharpness + 0.5 * clarity - 0.5 * bad_exposure


cdef void start_choice(Choice* choice, int most) noexcept nogil:
    memset(choice, 0, sizeof(Choice))
    choice.most = most


cdef int offer_frame(Choice* choice, double merit) noexcept nogil:
    """Count a usable frame. Returns its slot, which may be that of a worse one, or -1 if it is not kept."""
    cdef int place = choice.kept, slot = choice.kept
    choice.seen += 1
    choice.usable += 1
    if choice.kept < choice.most:
        choice.kept += 1
    else:
        place -= 1
        if not merit > choice.merits[place]:
            return -1
        slot = choice.slots[place]
    while place > 0 and merit > choice.merits[place - 1]:
        choice.merits[place] = choice.merits[place - 1]
        choice.slots[place] = choice.slots[place - 1]
        place -= 1
    choice.merits[place] = merit
    choice.slots[place] = slot
    return slot


cdef void refuse_frame(Choice* choice, int fault) noexcept nogil:
    """Count a frame that cannot be used. `fault` is under `CHOICE_MOST_FAULTS`."""
    if choice.faults[fault] == 0:
        choice.first_with[fault] = choice.seen
    choice.faults[fault] += 1
    choice.seen += 1


cdef int chosen_frames(const Choice* choice) noexcept nogil:
    """How many of `slots` hold a frame that is nearly as good as the best."""
    cdef int count = 0
    while count < choice.kept and choice.merits[count] >= choice.merits[0] - CHOICE_SLACK:
        count += 1
    return count


cdef int commonest_fault(const Choice* choice) noexcept nogil:
    """Of equals, the one that came first. It is -1 if no frame was refused."""
    cdef int fault, best = -1
    for fault in range(CHOICE_MOST_FAULTS):
        if choice.faults[fault] == 0:
            continue
        if best < 0 or choice.faults[fault] > choice.faults[best]:
            best = fault
        elif choice.faults[fault] == choice.faults[best] and choice.first_with[fault] < choice.first_with[best]:
            best = fault
    return best


cdef void pool_probabilities(const double* frames, int count, int classes, double* out) noexcept nogil:
    """The mean log odds of (count, classes) probabilities. Unlike their plain mean, it is not moved by a prevalence."""
    cdef int frame, label
    cdef double total = 0
    if count == 1:
        memcpy(out, frames, classes * sizeof(double))
        return
    for label in range(classes):
        out[label] = 0
        for frame in range(count):
            out[label] += log(max(frames[frame * classes + label], CHOICE_LEAST_PROBABILITY))
        out[label] = exp(out[label] / count)
        total += out[label]
    for label in range(classes):
        out[label] /= total


cdef int frame_to_show(const int32_t* labels, int count, int label) noexcept nogil:
    """The best of the chosen frames whose own label is the pooled one, so that its picture and reasons bear it out."""
    cdef int place
    for place in range(count):
        if labels[place] == label:
            return place
    return 0


cdef class Chooser:
    """A `Choice`, for Python."""

    cdef Choice choice

    def __init__(self, int most):
        start_choice(&self.choice, most)

    def offer(self, double merit):
        return offer_frame(&self.choice, merit)

    def refuse(self, int fault):
        refuse_frame(&self.choice, fault)

    def chosen_slots(self):
        return [self.choice.slots[place] for place in range(chosen_frames(&self.choice))]

    def commonest(self):
        return commonest_fault(&self.choice)

    def counts(self):
        return self.choice.seen, self.choice.usable


def merit_of(measures):
    return frame_merit(<const double*>address_of(measures))


def pooled(probabilities, out):
    """Both are contiguous float64: (frames, classes) and (classes,)."""
    cdef View frames = view_of(probabilities)
    pool_probabilities(<const double*>frames.data, frames.rows, frames.cols, <double*>address_of(out))


def shown_frame(labels, int label):
    """`labels` is contiguous int32."""
    cdef View listed = view_of(labels)
    return frame_to_show(<const int32_t*>listed.data, listed.rows, label)
