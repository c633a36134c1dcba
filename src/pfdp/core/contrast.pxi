# Local colour contrast at half size, in integers alone, so that templates see the same bytes on every processor.

cdef enum:
    REACH = 4  # the widest step of the smoothing
    CHROMA_ZERO = 4080  # keeps the colour differences unsigned


cdef int halve_colours(const View* image, uint16_t* planes) noexcept nogil:
    """Sums of 2x2 pixels, as three planes of (rows // 2, cols // 2)."""
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2, pitch = round_up(image.cols, LANES)
    cdef Py_ssize_t row, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* pair = <uint8_t*>take(&scratch, 6 * pitch)
    cdef Splitter splitter
    prepare_splitter(image, &splitter)
    for row in range(0 if scratch.failed else rows):
        split_rows(&splitter, 2 * row, 2, pitch, 2 * pitch, pair)
        for channel in range(3):
            add_pairs(pair + 2 * channel * pitch, pitch, cols, planes + (channel * rows + row) * cols)
    return release(&scratch)


cdef inline void add_pairs(const uint8_t* upper, Py_ssize_t pitch, Py_ssize_t cols, Words out) noexcept nogil:
    cdef const uint16_t* first = <const uint16_t*>upper
    cdef const uint16_t* second = <const uint16_t*>(upper + pitch)
    cdef Py_ssize_t col
    for col in range(cols):
        out[col] = (first[col] & 255) + (first[col] >> 8) + (second[col] & 255) + (second[col] >> 8)


cdef int64_t to_opponents(Py_ssize_t size, Words red, Words green, Words blue) noexcept nogil:
    """In place, to lightness, redness and yellowness in sixteenths of a level. Returns the sum of lightness."""
    cdef int64_t total = 0
    cdef uint16_t r, g, b
    cdef Py_ssize_t at
    for at in range(size):
        r, g, b = red[at], green[at], blue[at]
        red[at] = r + 2 * g + b
        green[at] = CHROMA_ZERO + 4 * (r - g)
        blue[at] = CHROMA_ZERO + 2 * (r + g) - 4 * b
        total += red[at]
    return total


cdef inline void blend(
    const uint16_t* before, const uint16_t* centre, const uint16_t* after, Py_ssize_t cols, Words out
) noexcept nogil:
    cdef Py_ssize_t col
    for col in range(cols):
        out[col] = <uint16_t>(before[col] + 2 * centre[col] + after[col] + 2) >> 2


cdef void smooth_with_holes(
    const uint16_t* plane, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t step, uint16_t* padded, uint16_t* out
) noexcept nogil:
    """[1 2 1] / 4 with taps `step` apart, down and then along, mirrored at the borders. `out` may be `plane`."""
    cdef Py_ssize_t row, col, pitch = cols + 2 * REACH
    cdef uint16_t* line
    for row in range(rows):
        line = padded + row * pitch + REACH
        blend(plane + llabs(row - step) * cols, plane + row * cols,
              plane + (rows - 1 - llabs(rows - 1 - row - step)) * cols, cols, line)
    for row in range(rows):
        line = padded + row * pitch + REACH
        for col in range(1, step + 1):
            line[-col] = line[col]
            line[cols - 1 + col] = line[cols - 1 - col]
    for row in range(rows):
        line = padded + row * pitch + REACH
        blend(line - step, line, line + step, cols, out + row * cols)


cdef void amplify(
    const uint16_t* plane, const uint16_t* around, Py_ssize_t size, int32_t gain, Levels out
) noexcept nogil:
    cdef Py_ssize_t at
    cdef int32_t level
    for at in range(size):
        level = 128 + (((<int32_t>plane[at] - <int32_t>around[at]) * gain + 32768) >> 16)
        out[at] = min(max(level, 0), 255)


cdef int contrast_item(Crew* crew, const void* options, Item item) noexcept nogil:
    cdef const int64_t* gains = <const int64_t*>options
    cdef Py_ssize_t rows = item.out.rows, cols = item.out.cols, size = rows * cols, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * size)
    cdef uint16_t* around = <uint16_t*>take(&scratch, 2 * size)
    cdef uint16_t* padded = <uint16_t*>take(&scratch, 2 * rows * (cols + 2 * REACH))
    cdef int64_t light
    scratch.failed = scratch.failed or halve_colours(item.image, planes)
    if not scratch.failed:
        # The floor of 16 levels keeps `amplify` within 32 bits.
        light = max(to_opponents(size, planes, planes + size, planes + 2 * size) // size, 256)
        for channel in range(3):
            smooth_with_holes(planes + channel * size, rows, cols, 1, padded, around)
            smooth_with_holes(around, rows, cols, 2, padded, around)
            smooth_with_holes(around, rows, cols, REACH, padded, around)
            amplify(planes + channel * size, around, size, (gains[channel] << 16) // light,
                    item.out.data + channel * item.out.channel_stride)
    return release(&scratch)


def local_contrast(Team team, images, gains, outs):
    """Each of `outs` has contiguous planes. A gain is at most 1000."""
    run_kernel(team, contrast_item, address_of(gains), images, None, outs)
