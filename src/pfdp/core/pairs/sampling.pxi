# Bilinear interpolation at a run of points. A point outside the image takes the nearest edge's value.
# Uses: maths, views, rows.

cdef enum:
    SAMPLING_RUN = 256  # the most points at once


# The pixel above and to the left of each point, and how far past it the point lies.
cdef struct Samples:
    int32_t rows[SAMPLING_RUN]
    int32_t cols[SAMPLING_RUN]
    float down[SAMPLING_RUN]
    float across[SAMPLING_RUN]


cdef inline void split_coordinates(
    const float* coordinates, Py_ssize_t count, Py_ssize_t size, Int32Out whole, FloatOut rest
) noexcept nogil:
    cdef int32_t last_start = max(size - 2, 0)
    cdef float held, last = size - 1
    cdef Py_ssize_t index
    for index in range(count):
        held = clamp_to(coordinates[index], last)
        whole[index] = min(<int32_t>held, last_start)
        rest[index] = held - <float>whole[index]


cdef inline void place_samples(
    const View* image, const float* xs, const float* ys, Py_ssize_t count, Samples* samples
) noexcept nogil:
    split_coordinates(xs, count, image.cols, samples.cols, samples.across)
    split_coordinates(ys, count, image.rows, samples.rows, samples.down)


cdef inline float blend(
    float top_left, float top_right, float bottom_left, float bottom_right, float across, float down
) noexcept nogil:
    cdef float top = top_left + across * (top_right - top_left)
    cdef float bottom = bottom_left + across * (bottom_right - bottom_left)
    return top + down * (bottom - top)


cdef inline void sample_packed_bytes(
    const View* image, const uint8_t* origin, const Samples* samples, Py_ssize_t count, FloatOut out
) noexcept nogil:
    """Grey bytes side by side: each two neighbours come with one load."""
    cdef uint16_t tops[SAMPLING_RUN]
    cdef uint16_t bottoms[SAMPLING_RUN]
    cdef Py_ssize_t index, line = image.row_stride, below = line if image.rows > 1 else 0
    cdef const uint8_t* at
    for index in range(count):
        at = origin + samples.rows[index] * line + samples.cols[index]
        memcpy(&tops[index], at, 2)
        memcpy(&bottoms[index], at + below, 2)
    for index in range(count):
        out[index] = blend(
            tops[index] & 255, tops[index] >> 8, bottoms[index] & 255, bottoms[index] >> 8,
            samples.across[index], samples.down[index],
        )


cdef inline void sample_any(
    const View* image, const Pixel* origin, const Samples* samples, Py_ssize_t count, FloatOut out
) noexcept nogil:
    cdef Pixel corners[4][SAMPLING_RUN]
    cdef Py_ssize_t index, size = sizeof(Pixel), line = image.row_stride // size, step = image.col_stride // size
    cdef Py_ssize_t below = line if image.rows > 1 else 0, beside = step if image.cols > 1 else 0
    cdef const Pixel* at
    for index in range(count):
        at = origin + samples.rows[index] * line + samples.cols[index] * step
        corners[0][index], corners[1][index] = at[0], at[beside]
        corners[2][index], corners[3][index] = at[below], at[below + beside]
    for index in range(count):
        out[index] = blend(
            corners[0][index], corners[1][index], corners[2][index], corners[3][index],
            samples.across[index], samples.down[index],
        )


cdef void sample_channel(
    const View* image, Py_ssize_t channel, const Samples* samples, Py_ssize_t count, float* out
) noexcept nogil:
    cdef const uint8_t* origin = image.data + channel * image.channel_stride
    if image.itemsize == 1 and image.col_stride == 1 and image.cols > 1:
        sample_packed_bytes(image, origin, samples, count, out)
    elif image.itemsize == 1:
        sample_any(image, origin, samples, count, out)
    elif image.itemsize == 2:
        sample_any(image, <const uint16_t*>origin, samples, count, out)
    elif image.itemsize == 4:
        sample_any(image, <const float*>origin, samples, count, out)
    else:
        sample_any(image, <const double*>origin, samples, count, out)
