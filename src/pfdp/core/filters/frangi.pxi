# Frangi's vesselness: a Gaussian blur, then the Hessian by fourth-order differences, at each scale.
# Uses: maths, scratch, views, team, rows, gaussian.

cdef enum:
    FRANGI_PIECE_ROWS = 64  # of a thread's piece; set by trial


cdef struct FrangiOptions:
    const double* sigmas
    const double* gains  # for each image, as in `Flow`
    const double* floors  # for each image: the least automatic gamma
    Py_ssize_t count
    double beta, gamma  # gamma is 0 for automatic
    float sign  # of the curvature across the ridges sought


cdef struct RidgeJob:
    Plane smooth
    float scale  # sigma squared, with the sign that makes a ridge's curvature positive
    float roundness, strength  # 1 / (2 beta^2) and 1 / (2 gamma^2)
    Py_ssize_t peak  # of the Hessian's squared norm; see `update_shared_peak`
    float* out  # NULL while the peak is sought


cdef inline Floats slope(Floats far_before, Floats before, Floats after, Floats far_after) noexcept nogil:
    return <float>(8 / 12.) * (after - before) - <float>(1 / 12.) * (far_after - far_before)


cdef inline Floats curvature(
    Floats far_before, Floats before, Floats centre, Floats after, Floats far_after
) noexcept nogil:
    cdef Floats twice = centre + centre
    return <float>(16 / 12.) * ((before + after) - twice) - <float>(1 / 12.) * ((far_before + far_after) - twice)


cdef void hessian_row(Plane smooth, Py_ssize_t row, float scale, Plane work) noexcept nogil:
    """Rows 0 and 1 of `work` get the eigenvalues' mean, and the square of their distance from it."""
    cdef const float* lines[5]
    cdef Floats down[5]
    cdef float* values = row_of(work, 2) + 16
    cdef float* slopes = row_of(work, 3) + 16
    cdef float* mean = row_of(work, 0)
    cdef float* spread = row_of(work, 1)
    cdef Floats xx, yy, xy
    cdef Py_ssize_t col, tap
    for tap in range(5):
        lines[tap] = row_of(smooth, border_index(row + tap - 2, smooth.rows, BORDER_MIRROR))
    for col in range(0, smooth.cols, FLOATS):
        for tap in range(5):
            down[tap] = floats(lines[tap] + col)
        store_floats(values + col, down[2])
        store_floats(slopes + col, slope(down[0], down[1], down[3], down[4]))
        store_floats(mean + col, curvature(down[0], down[1], down[2], down[3], down[4]))
    extend_row(values, smooth.cols, 1, 2, BORDER_MIRROR)
    extend_row(slopes, smooth.cols, 1, 2, BORDER_MIRROR)
    for col in range(0, smooth.cols, FLOATS):
        for tap in range(5):
            down[tap] = floats(values + col + tap - 2)
        xx = (<float>0.5 * scale) * curvature(down[0], down[1], down[2], down[3], down[4])
        yy = (<float>0.5 * scale) * floats(mean + col)
        xy = scale * slope(
            floats(slopes + col - 2), floats(slopes + col - 1), floats(slopes + col + 1), floats(slopes + col + 2)
        )
        store_floats(mean + col, xx + yy)
        store_floats(spread + col, (xx - yy) * (xx - yy) + xy * xy)


cdef int ridge_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef RidgeJob* job = <RidgeJob*>argument
    cdef Py_ssize_t row, col, cols = job.smooth.cols
    cdef float roundness = job.roundness, strength = job.strength, across, along, score
    cdef Plane work
    cdef Scratch scratch = Scratch(NULL, False)
    take_planes(&scratch, 4, cols + 48, 1, &work)
    if scratch.failed:
        return release(&scratch)
    cdef float* mean = row_of(work, 0)
    cdef float* spread = row_of(work, 1)
    cdef float* scores = row_of(work, 2)
    cdef float* out
    cdef unsigned int mode = flush_subnormals()
    for row in range(start, stop):
        hessian_row(job.smooth, row, job.scale, work)
        if job.out == NULL:
            for col in range(cols):
                spread[col] = <float>2 * (mean[col] * mean[col] + spread[col])
            update_shared_peak(&job.peak, largest(spread, cols))
            continue
        out = job.out + row * cols
        for col in range(cols):
            across = mean[col] + sqrtf(spread[col])
            along = mean[col] - sqrtf(spread[col])
            score = exp_negative(roundness * (along * along) / (across * across))
            scores[col] = score * (<float>1 - exp_negative(strength * (across * across + along * along)))
        # With a positive mean, the larger eigenvalue is also the larger in size: the paper's sign test.
        # In the loop above, this condition would stop GCC from vectorising.
        for col in range(cols):
            out[col] = max(out[col], scores[col] * <float>(mean[col] > 0))
    restore_subnormals(mode)
    return release(&scratch)


cdef int each_scale(WorkQueue* queue, const FrangiOptions* options, Item item, RidgeJob* job) noexcept nogil:
    cdef Py_ssize_t index
    cdef double sigma
    for index in range(options.count):
        sigma = options.sigmas[index]
        job.scale = options.sign * sigma * sigma
        if blur(queue, item.image[0], options.gains[item.index], sigma, radius_for(sigma), BORDER_MIRROR, job.smooth):
            return -1
        if parallel_for(queue, ridge_rows, job, item.image.rows, FRANGI_PIECE_ROWS):
            return -1
    return 0


cdef int frangi_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    """The output starts as zeros."""
    cdef const FrangiOptions* options = <const FrangiOptions*>argument
    cdef double gain = options.gains[item.index]
    cdef double gamma = options.gamma * gain
    cdef Scratch scratch = Scratch(NULL, False)
    cdef RidgeJob job
    take_planes(&scratch, item.image.rows, item.image.cols, 1, &job.smooth)
    job.peak = 0
    job.out = NULL
    if gamma == 0:
        scratch.failed = scratch.failed or each_scale(queue, options, item, &job)
        gamma = max(sqrt(peak_as_float(job.peak)) / 2, options.floors[item.index] * gain)
    job.roundness = 0.5 / (options.beta * options.beta)
    job.strength = 0.5 / max(gamma * gamma, 1e-30)
    job.out = <float*>item.out.data
    scratch.failed = scratch.failed or each_scale(queue, options, item, &job)
    return release(&scratch)


def frangi(Team team, images, sigmas, gains, floors, double beta, double gamma, bint dark, outs):
    cdef FrangiOptions options = FrangiOptions(
        <double*>address_of(sigmas), <double*>address_of(gains), <double*>address_of(floors), len(sigmas),
        beta, gamma, 1 if dark else -1,
    )
    run_kernel(team, frangi_item, &options, images, None, outs)
