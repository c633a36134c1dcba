# Rows of floating-point numbers: reading them from any image, and extending them past the border.
# Uses: scratch, views.

cdef enum Border:  # in the order of pfdp.arguments.BORDERS
    BORDER_MIRROR
    BORDER_REFLECT
    BORDER_NEAREST
    BORDER_CONSTANT


ctypedef fused Real:
    float
    double

ctypedef fused Pixel:
    uint8_t
    uint16_t
    float
    double


# float32 working memory. Whole vectors may be read and written at the end of each row.
cdef struct Plane:
    float* data
    Py_ssize_t rows, cols, pitch


cdef inline Py_ssize_t pitch_for(Py_ssize_t cols) noexcept nogil:
    """An odd number of cache lines, so that rows do not compete for the same places in the cache."""
    return round_up(cols + 16, 16) | 16


cdef inline float* row_of(Plane plane, Py_ssize_t row) noexcept nogil:
    return plane.data + row * plane.pitch


cdef inline View view_of_plane(Plane plane) noexcept nogil:
    return View(<uint8_t*>plane.data, plane.rows, plane.cols, 1, 4 * plane.pitch, 4, 4, 4)


cdef void take_planes(
    Scratch* scratch, Py_ssize_t rows, Py_ssize_t cols, int count, Plane* planes
) noexcept nogil:
    """One block for them all, which the allocator can hand out again without new page faults."""
    cdef Py_ssize_t pitch = pitch_for(cols)
    cdef float* block = <float*>take(scratch, 4 * count * rows * pitch)
    cdef int index
    for index in range(count):
        planes[index] = Plane(block + index * rows * pitch, rows, cols, pitch)


cdef inline Py_ssize_t border_index(Py_ssize_t index, Py_ssize_t size, Border border) noexcept nogil:
    """The pixel that stands for `index`, or -1 for a zero."""
    cdef Py_ssize_t period
    if 0 <= index < size:
        return index
    if border == BORDER_CONSTANT:
        return -1
    if border == BORDER_NEAREST or size == 1:
        return 0 if index < 0 else size - 1
    # The image and its reflection repeat. A mirror does not repeat the pixel at either edge.
    period = 2 * size - (2 if border == BORDER_MIRROR else 0)
    if index < 0:
        index = -index - (border == BORDER_REFLECT)
    if index >= period:
        index %= period
    return index if index < size else period - index - (border == BORDER_REFLECT)


cdef inline void extend_row(
    Real* row, Py_ssize_t cols, Py_ssize_t channels, Py_ssize_t reach, Border border
) noexcept nogil:
    cdef Py_ssize_t step, channel, left, right
    if border == BORDER_MIRROR and channels == 1 and reach < cols:
        for step in range(1, reach + 1):
            row[-step] = row[step]
        for step in range(1, reach + 1):
            row[cols - 1 + step] = row[cols - 1 - step]
        return
    for step in range(1, reach + 1):
        left = border_index(-step, cols, border)
        right = border_index(cols - 1 + step, cols, border)
        for channel in range(channels):
            row[-step * channels + channel] = row[left * channels + channel] if left >= 0 else 0
            row[(cols - 1 + step) * channels + channel] = row[right * channels + channel] if right >= 0 else 0


cdef inline void convert_row(const View* image, const Pixel* source, Real gain, Real* out) noexcept nogil:
    cdef Py_ssize_t col, channel, size = sizeof(Pixel), cols = image.cols, channels = image.channels
    cdef Py_ssize_t step = image.col_stride // size, channel_step = image.channel_stride // size
    if step == channels and (channels == 1 or channel_step == 1):
        for col in range(cols * channels):
            out[col] = <Real>source[col] * gain
    else:
        for channel in range(channels):
            for col in range(cols):
                out[col * channels + channel] = <Real>source[col * step + channel * channel_step] * gain


cdef void read_row(const View* image, Py_ssize_t row, Real gain, Real* out) noexcept nogil:
    """One row, times `gain`, with its channels interleaved."""
    cdef const uint8_t* source = image.data + row * image.row_stride
    if image.itemsize == 1:
        convert_row(image, source, gain, out)
    elif image.itemsize == 2:
        convert_row(image, <const uint16_t*>source, gain, out)
    elif image.itemsize == 4:
        convert_row(image, <const float*>source, gain, out)
    else:
        convert_row(image, <const double*>source, gain, out)
