# Decides whether a prepared photo can be judged.
# Uses: views, quality, windows, prepare.

cdef enum Fault:  # as in pfdp.features.checks
    NO_FAULT, TOO_SMALL, NO_SUBJECT, TOO_FAR
    FIRST_MEASURE  # plus a `Measure` that is outside its limits


cdef struct Checks:  # as in pfdp.features.checks
    double least[<int>MEASURES]
    double most[<int>MEASURES]
    double min_side


cdef int first_fault(const Checks* checks, const Framing* framing, const double* measures) noexcept nogil:
    cdef int measure
    if min(framing.rows, framing.cols) < checks.min_side:
        return TOO_SMALL
    if framing.sighting == SEEN and box_area(framing.box) < checks.min_side * checks.min_side:
        return TOO_FAR
    for measure in range(<int>MEASURES):
        # Without a subject, only the light can be the cause: the other measures would judge the wrong thing.
        if framing.sighting == NOT_SEEN and measure != BRIGHTNESS and measure != WHITE:
            continue
        if not checks.least[measure] <= measures[measure] <= checks.most[measure]:
            return FIRST_MEASURE + measure
    return NO_SUBJECT if framing.sighting == NOT_SEEN else NO_FAULT


def fault(checks, photo, measures):
    cdef Framing framing = framing_of(photo)
    return first_fault(<const Checks*>address_of(checks), &framing, <const double*>address_of(measures))
