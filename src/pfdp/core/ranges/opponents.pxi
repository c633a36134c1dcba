# An RGB image at half size, as planes of lightness, redness and yellowness.
# Local contrast and the quality measures both start from these, so a change here moves every saved model's answers.
# Uses: scratch, views, planes.

cdef enum:
    OPPONENTS_CHROMA_ZERO = 4080  # 16 * 255, which keeps the colour differences unsigned


cdef int halve_colours(const View* image, Py_ssize_t pitch, uint16_t* planes) noexcept nogil:
    """Sums of 2x2 pixels, as three planes of (rows // 2, pitch), with zeros past the width."""
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2
    cdef Py_ssize_t line = round_up(image.cols, LANES)
    cdef Py_ssize_t row, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* pair = <uint8_t*>take(&scratch, 6 * line)
    cdef uint16_t* out
    cdef Splitter splitter
    if scratch.failed:
        return release(&scratch)
    prepare_splitter(image, image.row_stride, &splitter)
    for row in range(rows):
        split_rows(&splitter, 2 * row, 2, line, 2 * line, pair)
        for channel in range(3):
            out = planes + (channel * rows + row) * pitch
            if pitch > cols:
                store(out + pitch - WORDS, splat(0))
            add_pairs(pair + 2 * channel * line, line, cols, out)
    return release(&scratch)


cdef inline void add_pairs(const uint8_t* upper, Py_ssize_t pitch, Py_ssize_t cols, Uint16Out out) noexcept nogil:
    cdef const uint16_t* first = <const uint16_t*>upper
    cdef const uint16_t* second = <const uint16_t*>(upper + pitch)
    cdef Py_ssize_t col
    for col in range(cols):
        out[col] = (first[col] & 255) + (first[col] >> 8) + (second[col] & 255) + (second[col] >> 8)


cdef uint32_t to_opponents(Py_ssize_t size, Uint16Out red, Uint16Out green, Uint16Out blue) noexcept nogil:
    """In place, to lightness, redness and yellowness in sixteenths of a level.

    Returns the sum of lightness, which is right for up to a million pixels.
    """
    cdef uint32_t total = 0
    cdef uint16_t r, g, b
    cdef Py_ssize_t at
    for at in range(size):
        r, g, b = red[at], green[at], blue[at]
        red[at] = r + 2 * g + b
        green[at] = OPPONENTS_CHROMA_ZERO + 4 * (r - g)
        blue[at] = OPPONENTS_CHROMA_ZERO + 2 * (r + g) - 4 * b
        total += red[at]
    return total
