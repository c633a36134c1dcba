# The contrast factor, and the conductivities that it scales.

cdef enum Conductivity:  # in the order of pfdp.kernels.diffusion.CONDUCTIVITIES
    G1, G2, WEICKERT, CHARBONNIER, UNIFORM


cdef enum:
    CONTRAST_BINS = 300


cdef void conduct(Conductivity kind, float contrast, Py_ssize_t size, float* values) noexcept nogil:
    """Turn squared gradients into half their conductivities, so that the sum of two is their mean."""
    cdef float scale = <float>1 / max(contrast * contrast, <float>1e-30), half = 0.5, one = 1, q
    cdef Py_ssize_t col
    if kind == G1:
        for col in range(size):
            values[col] = half * decay(values[col] * scale)
    elif kind == G2:
        for col in range(size):
            values[col] = half / (one + values[col] * scale)
    elif kind == WEICKERT:
        for col in range(size):
            q = values[col] * scale
            values[col] = half - half * decay(<float>3.315 / ((q * q) * (q * q)))
    elif kind == CHARBONNIER:
        for col in range(size):
            values[col] = half / sqrtf(one + values[col] * scale)
    else:
        for col in range(size):
            values[col] = half


cdef struct Survey:
    Plane smooth
    Py_ssize_t peak  # see `raise_to`
    int64_t* histogram  # NULL while the peak is sought


cdef int survey_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Survey* job = <Survey*>argument
    cdef Py_ssize_t row, col, size = job.smooth.cols - 2
    cdef float peak = sqrtf(raised_value(shared_read(&job.peak)))
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Scharr scharr = take_scharr(&scratch, job.smooth.cols, 1)
    cdef float* squares = <float*>take(&scratch, 4 * job.smooth.pitch)
    cdef uint32_t* bins = <uint32_t*>take(&scratch, 4 * job.smooth.pitch)
    cdef Tally tally = take_tally(&scratch, CONTRAST_BINS)
    cdef int32_t place
    if scratch.failed:
        return release(&scratch)
    for row in range(start + 1, stop + 1):
        square_gradient(scharr, job.smooth, row, squares)
        if job.histogram == NULL:
            raise_to(&job.peak, largest(squares + 1, size))
            continue
        for col in range(size):
            place = <int32_t>(<int32_t>CONTRAST_BINS * (sqrtf(squares[col + 1]) / peak))
            bins[col] = min(place, CONTRAST_BINS - 1) if squares[col + 1] > 0 else <int32_t>CONTRAST_BINS
        tally_row(tally, bins, size, 1)
    if job.histogram != NULL:
        flush_tally(tally, job.histogram)
    return release(&scratch)


cdef float automatic_contrast(Crew* crew, Plane smooth) noexcept nogil:
    """The 70th percentile of the gradients that are not zero, away from the border; or -1 on failure."""
    cdef int64_t histogram[CONTRAST_BINS]
    cdef int64_t total = 0, running = 0
    cdef Survey job = Survey(smooth, 0, NULL)
    cdef int index
    if spread(crew, survey_rows, &job, smooth.rows - 2, 128):
        return -1
    if job.peak == 0:
        return 0
    memset(histogram, 0, sizeof(histogram))
    job.histogram = histogram
    if spread(crew, survey_rows, &job, smooth.rows - 2, 128):
        return -1
    for index in range(CONTRAST_BINS):
        total += histogram[index]
    index = 0
    while running < max(total * 7 // 10, 1):
        running += histogram[index]
        index += 1
    return sqrtf(raised_value(job.peak)) * index / <int>CONTRAST_BINS
