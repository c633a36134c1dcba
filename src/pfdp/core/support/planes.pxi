# Copies rows of a uint8 image with any strides into one contiguous plane for each channel.
# Uses: views.

from libc.stdlib cimport llabs


cdef enum:
    PLANES_MAX_BLOCKS = 8  # 16 pixels may span this many 16-byte blocks and still be split by shuffles


cdef struct Splitter:
    View image
    const uint8_t* first  # the image's lowest and highest addresses: no load may leave them
    const uint8_t* last
    Py_ssize_t lowest  # offset from a pixel to the lowest byte among the 16 that start with it
    Py_ssize_t ahead  # bytes from what is read to what is fetched, for a caller that fetches nothing itself
    int blocks
    int together  # channels that share their loads: all if interleaved, one if planar
    uint8_t picks[4][PLANES_MAX_BLOCKS][16]


cdef void prepare_splitter(const View* image, Py_ssize_t ahead, Splitter* splitter) noexcept nogil:
    cdef Py_ssize_t axis, reach, offset, channel, pixel
    splitter.image = image[0]
    splitter.ahead = ahead
    splitter.first = splitter.last = image.data
    for axis in range(3):
        reach = ((&image.rows)[axis] - 1) * (&image.row_stride)[axis]
        splitter.first += min(reach, 0)
        splitter.last += max(reach, 0)
    splitter.together = image.channels if llabs(image.channel_stride) < llabs(image.col_stride) else 1
    reach = (splitter.together - 1) * image.channel_stride
    splitter.lowest = min(15 * image.col_stride, 0) + min(reach, 0)
    splitter.blocks = min((15 * llabs(image.col_stride) + llabs(reach)) // 16 + 1, PLANES_MAX_BLOCKS + 1)
    if splitter.blocks <= PLANES_MAX_BLOCKS:
        memset(splitter.picks, 0x80, sizeof(splitter.picks))  # a shuffle gives 0 for this index
        for channel in range(splitter.together):
            for pixel in range(16):
                offset = pixel * image.col_stride + channel * image.channel_stride - splitter.lowest
                splitter.picks[channel][offset >> 4][pixel] = offset & 15


cdef inline void split_channels(
    const Splitter* splitter, const uint8_t* source, Py_ssize_t rows, int blocks, int channels,
    Py_ssize_t pitch, Py_ssize_t plane_size, uint8_t* planes,
) noexcept nogil:
    cdef Bytes picks[4][PLANES_MAX_BLOCKS]
    cdef Bytes loaded[PLANES_MAX_BLOCKS]
    cdef Bytes plane
    cdef View image = splitter.image
    cdef Py_ssize_t _row, vector, col, pixel
    cdef Py_ssize_t step = image.col_stride, lowest = splitter.lowest, ahead = splitter.ahead
    cdef Py_ssize_t last_col = max(image.cols - LANES, 0)  # the last vector overlaps the one before it
    cdef int block, channel
    # The addresses from which a whole vector of pixels can be loaded without leaving the image.
    cdef const uint8_t* first = splitter.first - lowest - min((LANES - 16) * step, 0)
    cdef const uint8_t* last = splitter.last + 1 - lowest - 16 * blocks - max((LANES - 16) * step, 0)
    cdef const uint8_t* at
    for channel in range(channels):
        for block in range(blocks):
            picks[channel][block] = load_blocks(splitter.picks[channel][block], 0)
    for _row in range(rows):
        for vector in range(0, image.cols, LANES):
            col = min(vector, last_col)
            at = source + col * step
            if blocks and first <= at <= last:
                for block in range(blocks):
                    loaded[block] = load_blocks(at + lowest + 16 * block, 16 * step)
                if ahead:
                    for block in range(0, blocks * LANES, 64):
                        prefetch(at + ahead + block)
                for channel in range(channels):
                    plane = splat(0)
                    for block in range(blocks):
                        plane |= shuffle(loaded[block], picks[channel][block])
                    store(planes + channel * plane_size + col, plane)
            else:
                for pixel in range(min(LANES, image.cols - col)):
                    for channel in range(channels):
                        planes[channel * plane_size + col + pixel] = at[channel * image.channel_stride]
                    at += step
        source += image.row_stride
        planes += pitch


cdef inline void copy_row(const uint8_t* source, Py_ssize_t size, uint8_t* out) noexcept nogil:
    """Rows are short, and a call to `memcpy` would cost as much as the copy."""
    cdef Py_ssize_t at
    if size < LANES:
        memcpy(out, source, size)
        return
    for at in range(0, size - LANES, LANES):
        store(out + at, load(source + at))
    store(out + size - LANES, load(source + size - LANES))


cdef void split_rows(
    const Splitter* splitter, Py_ssize_t top, Py_ssize_t rows, Py_ssize_t pitch, Py_ssize_t plane_size,
    uint8_t* planes,
) noexcept nogil:
    """`pitch` is at least the width in whole vectors; the columns past the width get arbitrary bytes."""
    cdef const View* image = &splitter.image
    cdef const uint8_t* source = image.data + top * image.row_stride
    cdef int blocks = splitter.blocks if splitter.blocks <= PLANES_MAX_BLOCKS else 0
    cdef int together = splitter.together
    cdef Py_ssize_t row, _run
    for _run in range(image.channels // together):
        if image.col_stride == 1 and together == 1:
            for row in range(rows):
                copy_row(source + row * image.row_stride, image.cols, planes + row * pitch)
        # Constant arguments unroll the usual layouts.
        elif blocks == 3 and together == 3:
            split_channels(splitter, source, rows, 3, 3, pitch, plane_size, planes)
        elif blocks == 4 and together == 4:
            split_channels(splitter, source, rows, 4, 4, pitch, plane_size, planes)
        else:
            split_channels(splitter, source, rows, blocks, together, pitch, plane_size, planes)
        source += image.channel_stride
        planes += plane_size


cdef inline View planar_rows(
    const Splitter* splitter, Py_ssize_t top, Py_ssize_t rows, Py_ssize_t pitch, Py_ssize_t plane_size,
    uint8_t* planes,
) noexcept nogil:
    """`split_rows`, or the image's own rows if they are planes already and `pitch` bytes of each can be read."""
    cdef View view = splitter.image
    view.data += top * view.row_stride
    cdef Py_ssize_t reach = max((rows - 1) * view.row_stride, 0) + max((view.channels - 1) * view.channel_stride, 0)
    if view.col_stride == 1 and reach + pitch - 1 <= splitter.last - view.data:
        return view
    split_rows(splitter, top, rows, pitch, plane_size, planes)
    return View(planes, rows, view.cols, view.channels, pitch, 1, plane_size, 1)
