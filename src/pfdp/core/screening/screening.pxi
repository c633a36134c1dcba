# The one call from a photo's pixels to a verdict, for a model that counts templates and tells two classes apart.
# Uses: scratch, views, team, match_zones, contrast, quality, windows, camera, conversion, finder, prepare, checks,
# decision, findings, choice.

cdef enum:
    # The prepared photo lies in a block of at least this many bytes, which outweighs all else that is allocated for a
    # 1080p frame. glibc then keeps that memory for the next one, and does not fault it in again.
    SCREENING_LEAST_BLOCK = 5 << 19


cdef struct Counting:  # as in pfdp.features.counts
    int64_t gains[3]  # of local contrast
    int32_t in_contrast  # whether the templates are matched on local contrast, or else on RGB
    int32_t passes, templates
    # From the model's start. `places` gives each template's row in `low` and `high`, as int32.
    int32_t passes_at, low_at, high_at, places_at
    int32_t unused  # keeps the size a multiple of 8


cdef struct Screening:  # as in pfdp.models.image.one_call
    double threshold, uncertain_from, uncertain_to
    Checks checks
    Counting counting
    Findings findings  # with the decision; a model without findings has no groups
    int32_t rows, cols, has_finder
    Finder finder
    int32_t texts_at  # from the start of an exported model. Python has its own texts, and leaves it at 0.


cdef struct Verdict:
    int fault  # with one, the rest is not filled in
    bint positive, uncertain
    double probabilities[2]
    double merit  # among the frames of a burst
    int reasons
    Finding findings[<int>FINDINGS_MOST]


cdef int count_templates(const uint8_t* model, const Counting* counting, View image, double* counts) noexcept nogil:
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2, index
    cdef const int32_t* places = <const int32_t*>(model + counting.places_at)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef View planes = View(<uint8_t*>take(&scratch, 3 * rows * cols), rows, cols, 3, cols, 1, rows * cols, 1)
    cdef Passes passes = Passes(
        <const Pass*>(model + counting.passes_at), model + counting.low_at, model + counting.high_at,
        counting.passes, counting.templates, <int64_t*>take_zeros(&scratch, 8 * counting.templates),
    )
    if counting.in_contrast:
        scratch.failed = scratch.failed or contrast_item(NULL, counting.gains, Item(&image, NULL, &planes, 0, 1))
        image = planes
    scratch.failed = scratch.failed or match_passes(NULL, &passes, Item(&image, NULL, NULL, 0, 1))
    if not scratch.failed:
        for index in range(counting.templates):
            counts[index] = passes.counts[places[index]]
    return release(&scratch)


cdef void apply_threshold(const Screening* screening, Verdict* verdict) noexcept nogil:
    verdict.positive = verdict.probabilities[1] >= screening.threshold
    verdict.uncertain = screening.uncertain_from < verdict.probabilities[1] < screening.uncertain_to


cdef int judge_prepared(
    const uint8_t* model, View image, const Framing* framing, Verdict* verdict, double* counts
) noexcept nogil:
    cdef const Screening* screening = <const Screening*>model
    cdef double measures[<int>MEASURE_COUNT]
    if measure_quality(&image, measures):
        return -1
    verdict.fault = first_fault(&screening.checks, framing, measures)
    if verdict.fault != FAULT_NONE:
        return 0
    if count_templates(model, &screening.counting, image, counts):
        return -1
    apply_decision(model, &screening.findings.decision, counts, verdict.probabilities)
    apply_threshold(screening, verdict)
    verdict.merit = frame_merit(measures)
    verdict.reasons = choose_findings(model, &screening.findings, counts, verdict.positive, verdict.findings)
    return 0


cdef int screen_photo(
    const uint8_t* model, const CameraFrame* photo, Framing* framing, Verdict* verdict, double* counts
) noexcept nogil:
    """`model` starts with a `Screening`, and `photo` is of any size. `counts` has room for each template's."""
    cdef const Screening* screening = <const Screening*>model
    cdef bint search = screening.has_finder and framing.sighting == SIGHTING_NOT_SOUGHT
    cdef bint upright_rgb = photo.pixels.channels == 3 and photo.turn == 0
    if not search and upright_rgb and photo.rows == screening.rows and photo.cols == screening.cols:
        return judge_prepared(model, photo.pixels, framing, verdict, counts)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Py_ssize_t least = SCREENING_LEAST_BLOCK if HAS_GLIBC else 0
    cdef uint8_t* pixels = <uint8_t*>take(&scratch, max(3 * screening.rows * screening.cols, least))
    cdef View prepared = rgb_view(pixels, screening.rows, screening.cols)
    if search:
        scratch.failed = scratch.failed or prepare_photo(model, &screening.finder, photo, framing, prepared)
    else:
        scratch.failed = scratch.failed or resize_frame(photo, whole_frame(photo), prepared)
    scratch.failed = scratch.failed or judge_prepared(model, prepared, framing, verdict, counts)
    return release(&scratch)


def screen(flat, photo):
    """Returns the fields of a `pfdp.models.image.one_call.Verdict`."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef Py_ssize_t index, templates = (<const Screening*>model).counting.templates
    cdef CameraFrame pixels = frame_of(photo.pixels)
    cdef Framing framing = framing_of(photo)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef double* counts = <double*>take_zeros(&scratch, templates * sizeof(double))
    cdef Verdict verdict
    memset(&verdict, 0, sizeof(Verdict))
    with nogil:
        scratch.failed = scratch.failed or screen_photo(model, &pixels, &framing, &verdict, counts)
    try:
        check_status(-scratch.failed)
        return (
            verdict.fault, box_or_none(&framing), framing.turn, verdict.positive, verdict.uncertain,
            [verdict.probabilities[0], verdict.probabilities[1]],
            [<int64_t>counts[index] for index in range(templates)],
            listed_findings(verdict.findings, verdict.reasons), verdict.merit,
        )
    finally:
        release(&scratch)


def screening_size():
    """Of the struct, for a test that Python lays it out alike."""
    return sizeof(Screening)
