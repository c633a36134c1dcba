# Local colour contrast at half size, in integers alone, so that templates see the same bytes on every processor.

cdef enum:
    REACH = 4  # the widest step of the smoothing
    RING_ROWS = 2 * REACH
    HALO = 1 + 2 + REACH  # how far all its steps reach together
    BAND_PIXELS = 65536  # at half size, so that a band's planes stay in the second-level cache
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


cdef inline void smooth_with_holes(
    const uint16_t* plane, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t step, uint16_t* ring, uint16_t* out
) noexcept nogil:
    """[1 2 1] / 4 with taps `step` apart, down and then along, mirrored at the borders. `out` may be `plane`.

    A row waits in the ring until nothing reads the row that it replaces.
    """
    cdef Py_ssize_t pitch = ring_pitch(cols), row, col
    cdef uint16_t* line
    ring += LANES // 2
    for row in range(rows + REACH):
        if row < rows:
            blend(plane + llabs(row - step) * cols, plane + row * cols,
                  plane + (rows - 1 - llabs(rows - 1 - row - step)) * cols, cols, ring + row % RING_ROWS * pitch)
        if 0 < row <= rows:
            line = ring + (row - 1) % RING_ROWS * pitch
            for col in range(1, step + 1):
                line[-col] = line[col]
                line[cols - 1 + col] = line[cols - 1 - col]
        if row >= REACH:
            line = ring + (row - REACH) % RING_ROWS * pitch
            blend(line - step, line, line + step, cols, out + (row - REACH) * cols)


cdef inline Py_ssize_t ring_pitch(Py_ssize_t cols) noexcept nogil:
    return round_up(cols + REACH, LANES // 2) + LANES // 2


cdef void amplify(
    const uint16_t* plane, const uint16_t* around, Py_ssize_t size, int32_t gain, Levels out
) noexcept nogil:
    cdef Py_ssize_t at
    cdef int32_t level
    for at in range(size):
        level = 128 + (((<int32_t>plane[at] - <int32_t>around[at]) * gain + 32768) >> 16)
        out[at] = min(max(level, 0), 255)


cdef struct Contrast:
    View image, out
    const int64_t* gains
    Py_ssize_t band  # the most rows at a time
    int64_t light  # summed over the image; left at 0 if that is one band


cdef int add_light(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Contrast* job = <Contrast*>argument
    cdef Py_ssize_t row, at, pitch = round_up(job.image.cols, LANES)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* line = <uint8_t*>take(&scratch, 3 * pitch)
    cdef uint32_t total  # of one row, whose length is limited
    cdef int64_t light = 0
    cdef Splitter splitter
    prepare_splitter(&job.image, &splitter)
    for row in range(2 * start, 0 if scratch.failed else 2 * stop):
        split_rows(&splitter, row, 1, pitch, pitch, line)
        total = 0
        for at in range(2 * job.out.cols):
            total += <uint16_t>(line[at] + 2 * line[pitch + at] + line[2 * pitch + at])
        light += total
    add_count(&job.light, light)
    return release(&scratch)


cdef int contrast_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """A band is smoothed with its halo, in which the mirror at a cut edge dies out."""
    cdef const Contrast* job = <Contrast*>argument
    cdef Py_ssize_t cols = job.out.cols, most = min(job.band + 2 * HALO, job.out.rows)
    cdef Py_ssize_t top, count, rows, size, skipped, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * most * cols)
    cdef uint16_t* around = <uint16_t*>take(&scratch, 2 * most * cols)
    cdef uint16_t* ring = <uint16_t*>take(&scratch, 2 * RING_ROWS * ring_pitch(cols))
    cdef int64_t light
    cdef View band
    while start < stop and not scratch.failed:
        top, count, band = max(start - HALO, 0), min(job.band, stop - start), job.image
        crop(&band, 2 * top, 0, 2 * (start + count + HALO), band.cols)
        if halve_colours(&band, planes):
            scratch.failed = True
            break
        rows, skipped = band.rows // 2, (start - top) * cols
        size = rows * cols
        light = to_opponents(size, planes, planes + size, planes + 2 * size)
        # The floor of 16 levels keeps `amplify` within 32 bits.
        light = max((job.light or light) // (job.out.rows * cols), 256)
        for channel in range(3):
            smooth_with_holes(planes + channel * size, rows, cols, 1, ring, around)
            smooth_with_holes(around, rows, cols, 2, ring, around)
            smooth_with_holes(around, rows, cols, REACH, ring, around)
            amplify(planes + channel * size + skipped, around + skipped, count * cols,
                    (job.gains[channel] << 16) // light, job.out.data + channel * job.out.channel_stride + start * cols)
        start += count
    return release(&scratch)


cdef int contrast_item(Crew* crew, const void* options, Item item) noexcept nogil:
    cdef Py_ssize_t rows = item.out.rows, band = max(BAND_PIXELS // item.out.cols, 8 * HALO)
    cdef Contrast job = Contrast(item.image[0], item.out[0], <const int64_t*>options, band, 0)
    if rows <= band:
        return contrast_rows(&job, 0, rows)
    return spread(crew, add_light, &job, rows, band) or spread(crew, contrast_rows, &job, rows, band)


def local_contrast(Team team, images, gains, outs):
    """Each of `outs` has contiguous planes. A gain is at most 1000."""
    run_kernel(team, contrast_item, address_of(gains), images, None, outs)
