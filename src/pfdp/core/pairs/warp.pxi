# Fills an image from another through a homography.
# Uses: maths, views, team, rows, matrices, sampling.

cdef enum:
    WARP_PIECE_ROWS = 32


cdef struct WarpJob:
    View image, out
    Matrix matrix  # from the points of `out` to those of `image`
    bint extend  # whether what lies outside the image repeats its edge, or is `fill`
    float fill


cdef inline void map_run(
    const Matrix* m, Py_ssize_t row, Py_ssize_t left, int count, FloatOut xs, FloatOut ys
) noexcept nogil:
    """A point behind the horizon goes outside the image."""
    cdef float x = m.xx * left + m.xy * row + m.x1, x_step = m.xx
    cdef float y = m.yx * left + m.yy * row + m.y1, y_step = m.yx
    cdef float w = m.wx * left + m.wy * row + m.w1, w_step = m.wx
    cdef float depth, gain
    cdef int index
    for index in range(count):
        depth = w + w_step * <float>index
        gain = <float>1 / max(depth, <float>1e-12)
        xs[index] = (x + x_step * <float>index) * gain if depth > 0 else <float>-1
        ys[index] = (y + y_step * <float>index) * gain


cdef inline void fill_outside(
    const View* image, const float* xs, const float* ys, Py_ssize_t count, float fill, FloatOut values
) noexcept nogil:
    cdef float edge = -0.5, right = image.cols - 0.5, bottom = image.rows - 0.5
    cdef Py_ssize_t index
    cdef bint inside
    for index in range(count):
        inside = (xs[index] >= edge) & (xs[index] <= right) & (ys[index] >= edge) & (ys[index] <= bottom)
        values[index] = values[index] if inside else fill


cdef inline void store_run(const float* values, Py_ssize_t count, Py_ssize_t step, Pixel* out) noexcept nogil:
    cdef Pixel converted[SAMPLING_RUN]
    cdef Py_ssize_t index
    for index in range(count):
        if Pixel is uint8_t:
            converted[index] = <int32_t>(clamp_to(values[index], 255) + <float>0.5)
        elif Pixel is uint16_t:
            converted[index] = <int32_t>(clamp_to(values[index], 65535) + <float>0.5)
        else:
            converted[index] = values[index]
    if step == 1:
        memcpy(out, converted, count * sizeof(Pixel))
    else:
        for index in range(count):
            out[index * step] = converted[index]


cdef void warp_run(const WarpJob* job, Py_ssize_t row, Py_ssize_t left, Py_ssize_t count) noexcept nogil:
    cdef float xs[SAMPLING_RUN]
    cdef float ys[SAMPLING_RUN]
    cdef float values[SAMPLING_RUN]
    cdef Samples samples
    cdef Py_ssize_t channel, step = job.out.channels
    cdef uint8_t* target
    map_run(&job.matrix, row, left, count, xs, ys)
    place_samples(&job.image, xs, ys, count, &samples)
    for channel in range(job.out.channels):
        sample_channel(&job.image, channel, &samples, count, values)
        if not job.extend:
            fill_outside(&job.image, xs, ys, count, job.fill, values)
        target = job.out.data + row * job.out.row_stride + (left * step + channel) * job.out.itemsize
        if job.out.itemsize == 1:
            store_run(values, count, step, target)
        elif job.out.itemsize == 2:
            store_run(values, count, step, <uint16_t*>target)
        else:
            store_run(values, count, step, <float*>target)


cdef int warp_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const WarpJob* job = <WarpJob*>argument
    cdef Py_ssize_t row, run, left
    for run in range((job.out.cols - 1) // SAMPLING_RUN + 1):  # down a strip, whose source stays in the cache
        left = run * SAMPLING_RUN
        for row in range(start, stop):
            warp_run(job, row, left, min(job.out.cols - left, <Py_ssize_t>SAMPLING_RUN))
    return 0


cdef int warp_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef WarpJob job = (<const WarpJob*>options)[0]
    job.image, job.out = item.image[0], item.out[0]
    return parallel_for(queue, warp_rows, &job, job.out.rows, WARP_PIECE_ROWS)


def warp(Team team, images, matrix, fill, outs):
    """Each of `outs` is contiguous uint8, uint16 or float32. With a `fill` of None, the edges are repeated."""
    cdef WarpJob options
    options.matrix = (<Matrix*>address_of(matrix))[0]
    options.extend = fill is None
    options.fill = fill or 0
    run_kernel(team, warp_item, &options, images, None, outs)
