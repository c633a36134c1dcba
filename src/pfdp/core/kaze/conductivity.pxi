# The contrast factor, and the conductivities that it scales.
# Uses: maths, scratch, team, rows, tally, scharr.

cdef enum Conductivity:  # in the order of pfdp.kernels.diffusion.CONDUCTIVITIES
    CONDUCTIVITY_G1
    CONDUCTIVITY_G2
    CONDUCTIVITY_WEICKERT
    CONDUCTIVITY_CHARBONNIER
    CONDUCTIVITY_CONSTANT


cdef enum:
    CONDUCTIVITY_PERCENTILE = 70  # of the gradients, which is the automatic contrast factor, as in OpenCV
    CONDUCTIVITY_BINS = 300  # of the histogram that it is read from, as in OpenCV
    CONDUCTIVITY_PIECE_ROWS = 128  # of a thread's piece; set by trial


cdef extern from *:
    """
    #define CONDUCTIVITY_WEICKERT_GAIN ((float)3.315)  /* puts the greatest flow where the gradient is the contrast */
    """
    const float CONDUCTIVITY_WEICKERT_GAIN


cdef void to_conductivities(Conductivity kind, float contrast, Py_ssize_t size, float* values) noexcept nogil:
    """Turn squared gradients into half their conductivities, so that the sum of two is their mean."""
    cdef float scale = <float>1 / max(contrast * contrast, <float>1e-30)
    cdef float half = 0.5, one = 1  # as literals, they would widen the sums to double
    cdef float q
    cdef Py_ssize_t col
    if kind == CONDUCTIVITY_G1:
        for col in range(size):
            values[col] = half * exp_negative(values[col] * scale)
    elif kind == CONDUCTIVITY_G2:
        for col in range(size):
            values[col] = half / (one + values[col] * scale)
    elif kind == CONDUCTIVITY_WEICKERT:
        for col in range(size):
            q = values[col] * scale
            values[col] = half - half * exp_negative(CONDUCTIVITY_WEICKERT_GAIN / ((q * q) * (q * q)))
    elif kind == CONDUCTIVITY_CHARBONNIER:
        for col in range(size):
            values[col] = half / sqrtf(one + values[col] * scale)
    else:
        for col in range(size):
            values[col] = half


cdef struct GradientSurvey:
    Plane smooth
    Py_ssize_t peak  # see `update_shared_peak`
    int64_t* histogram  # NULL while the peak is sought


cdef int survey_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef GradientSurvey* job = <GradientSurvey*>argument
    cdef Py_ssize_t row, col, size = job.smooth.cols - 2
    cdef float peak = sqrtf(peak_as_float(shared_read(&job.peak)))
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Scharr scharr = take_scharr(&scratch, job.smooth.cols, 1)
    cdef float* squares = <float*>take(&scratch, 4 * job.smooth.pitch)
    cdef uint32_t* bins = <uint32_t*>take(&scratch, 4 * job.smooth.pitch)
    cdef Tally tally = take_tally(&scratch, CONDUCTIVITY_BINS)
    cdef int32_t place
    if scratch.failed:
        return release(&scratch)
    for row in range(start + 1, stop + 1):
        square_gradient(scharr, job.smooth, row, squares)
        if job.histogram == NULL:
            update_shared_peak(&job.peak, largest(squares + 1, size))
            continue
        for col in range(size):
            place = <int32_t>(<int32_t>CONDUCTIVITY_BINS * (sqrtf(squares[col + 1]) / peak))
            bins[col] = min(place, CONDUCTIVITY_BINS - 1) if squares[col + 1] > 0 else <int32_t>CONDUCTIVITY_BINS
        tally_row(tally, bins, size, 1)
    if job.histogram != NULL:
        flush_tally(tally, job.histogram)
    return release(&scratch)


cdef float automatic_contrast(WorkQueue* queue, Plane smooth) noexcept nogil:
    """The 70th percentile of the gradients that are not zero, away from the border; or -1 on failure."""
    cdef int64_t histogram[CONDUCTIVITY_BINS]
    cdef int64_t total = 0, running = 0
    cdef GradientSurvey job = GradientSurvey(smooth, 0, NULL)
    cdef int index
    if parallel_for(queue, survey_rows, &job, smooth.rows - 2, CONDUCTIVITY_PIECE_ROWS):
        return -1
    if job.peak == 0:
        return 0
    memset(histogram, 0, sizeof(histogram))
    job.histogram = histogram
    if parallel_for(queue, survey_rows, &job, smooth.rows - 2, CONDUCTIVITY_PIECE_ROWS):
        return -1
    for index in range(CONDUCTIVITY_BINS):
        total += histogram[index]
    index = 0
    while running < max(total * CONDUCTIVITY_PERCENTILE // 100, 1):
        running += histogram[index]
        index += 1
    return sqrtf(peak_as_float(job.peak)) * index / <int>CONDUCTIVITY_BINS
