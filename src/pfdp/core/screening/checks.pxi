# Decides whether a prepared photo can be judged.
# Uses: views, quality, windows, prepare.

cdef enum Fault:  # as in pfdp.features.checks
    FAULT_NONE
    FAULT_TOO_SMALL
    FAULT_NO_SUBJECT
    FAULT_TOO_FAR
    FAULT_FIRST_MEASURE  # plus a `Measure` that is outside its limits


cdef struct Checks:  # as in pfdp.features.checks
    double least[<int>MEASURE_COUNT]
    double most[<int>MEASURE_COUNT]
    double min_side


cdef int first_fault(const Checks* checks, const Framing* framing, const double* measures) noexcept nogil:
    cdef int measure
    if min(framing.rows, framing.cols) < checks.min_side:
        return FAULT_TOO_SMALL
    if framing.sighting == SIGHTING_SEEN and box_area(framing.box) < checks.min_side * checks.min_side:
        return FAULT_TOO_FAR
    for measure in range(<int>MEASURE_COUNT):
        # Without a subject, only the light can be the cause: the other measures would judge the wrong thing.
        if framing.sighting == SIGHTING_NOT_SEEN and measure != MEASURE_BRIGHTNESS and measure != MEASURE_WHITE:
            continue
        if not checks.least[measure] <= measures[measure] <= checks.most[measure]:
            return FAULT_FIRST_MEASURE + measure
    return FAULT_NO_SUBJECT if framing.sighting == SIGHTING_NOT_SEEN else FAULT_NONE


def fault(checks, photo, measures):
    cdef Framing framing = framing_of(photo)
    return first_fault(<const Checks*>address_of(checks), &framing, <const double*>address_of(measures))
