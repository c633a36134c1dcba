# Local colour contrast at half size, in integers alone, so that templates see the same bytes on every processor.

cdef enum:
    REACH = 4  # the widest step of the smoothing
    WORDS = LANES // 2  # in a vector
    RING_ROWS = 2 * REACH
    HALO = 1 + 2 + REACH  # how far all its steps reach together
    BAND_PIXELS = 65536  # at half size, so that a band's planes stay in the second-level cache
    CHROMA_ZERO = 4080  # keeps the colour differences unsigned


cdef int halve_colours(const View* image, Py_ssize_t pitch, uint16_t* planes) noexcept nogil:
    """Sums of 2x2 pixels, as three planes of (rows // 2, pitch), with zeros past the width."""
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2, line = round_up(image.cols, LANES)
    cdef Py_ssize_t row, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* pair = <uint8_t*>take(&scratch, 6 * line)
    cdef uint16_t* out
    cdef Splitter splitter
    prepare_splitter(image, image.row_stride, &splitter)
    for row in range(0 if scratch.failed else rows):
        split_rows(&splitter, 2 * row, 2, line, 2 * line, pair)
        for channel in range(3):
            out = planes + (channel * rows + row) * pitch
            if pitch > cols:
                store(out + pitch - WORDS, splat(0))
            add_pairs(pair + 2 * channel * line, line, cols, out)
    return release(&scratch)


cdef inline void add_pairs(const uint8_t* upper, Py_ssize_t pitch, Py_ssize_t cols, Words out) noexcept nogil:
    cdef const uint16_t* first = <const uint16_t*>upper
    cdef const uint16_t* second = <const uint16_t*>(upper + pitch)
    cdef Py_ssize_t col
    for col in range(cols):
        out[col] = (first[col] & 255) + (first[col] >> 8) + (second[col] & 255) + (second[col] >> 8)


cdef uint32_t to_opponents(Py_ssize_t size, Words red, Words green, Words blue) noexcept nogil:
    """In place, to lightness, redness and yellowness in sixteenths of a level.

    Returns the sum of lightness, which is right for up to a million pixels.
    """
    cdef uint32_t total = 0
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
    const uint16_t* before, const uint16_t* centre, const uint16_t* after, Py_ssize_t vectors, Words out
) noexcept nogil:
    cdef Py_ssize_t col
    for col in range(vectors * WORDS):
        out[col] = <uint16_t>(before[col] + 2 * centre[col] + after[col] + 2) >> 2


cdef inline void smooth_with_holes(
    const uint16_t* plane, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t step, uint16_t* ring, uint16_t* out
) noexcept nogil:
    """[1 2 1] / 4 with taps `step` apart, down and then along, mirrored at the borders. `out` may be `plane`.

    A row waits in the ring, between two spare vectors, until nothing reads the row that it replaces.
    """
    cdef Py_ssize_t pitch = round_up(cols, WORDS), vectors = pitch // WORDS, slot = pitch + 2 * WORDS, row, col
    cdef uint16_t* line
    ring += WORDS
    for row in range(rows + REACH):
        if row < rows:
            blend(plane + llabs(row - step) * pitch, plane + row * pitch,
                  plane + (rows - 1 - llabs(rows - 1 - row - step)) * pitch, vectors, ring + row % RING_ROWS * slot)
        if 0 < row <= rows:
            line = ring + (row - 1) % RING_ROWS * slot
            for col in range(1, step + 1):
                line[-col] = line[col]
                line[cols - 1 + col] = line[cols - 1 - col]
        if row >= REACH:
            line = ring + (row - REACH) % RING_ROWS * slot
            blend(line - step, line, line + step, vectors, out + (row - REACH) * pitch)


cdef void amplify(
    const uint16_t* plane, const uint16_t* around, Py_ssize_t cols, int32_t gain, Levels out
) noexcept nogil:
    """128 + round(difference * gain / 65536). With the gain in two halves, every step fits 16 bits."""
    cdef int16_t whole = (gain + 32768) >> 16, part = <int16_t>gain, difference, level
    cdef Py_ssize_t col
    for col in range(cols):
        difference = plane[col] - around[col]
        level = <int16_t>((<int32_t>difference * part) >> 16) + (<uint16_t>(difference * part) >> 15)
        level += 128 + difference * whole
        out[col] = min(max(level, <int16_t>0), <int16_t>255)


cdef struct Contrast:
    View image, out
    const int64_t* gains
    Py_ssize_t band  # the most rows at a time
    int64_t light  # summed over the image; left at 0 if that is small enough for one band


cdef int add_light(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Contrast* job = <Contrast*>argument
    cdef Py_ssize_t row, at, pitch = round_up(job.image.cols, LANES)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* line = <uint8_t*>take(&scratch, 3 * pitch)
    cdef uint32_t total  # of one row, whose length is limited
    cdef int64_t light = 0
    cdef Splitter splitter
    prepare_splitter(&job.image, job.image.row_stride, &splitter)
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
    cdef Py_ssize_t cols = job.out.cols, pitch = round_up(cols, WORDS), most = min(job.band + 2 * HALO, job.out.rows)
    cdef Py_ssize_t top, count, rows, size, row, at, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * most * pitch)
    cdef uint16_t* around = <uint16_t*>take(&scratch, 2 * most * pitch)
    cdef uint16_t* ring = <uint16_t*>take(&scratch, 2 * RING_ROWS * (pitch + 2 * WORDS))
    cdef int64_t light
    cdef int32_t gain
    cdef View band
    while start < stop and not scratch.failed:
        top, count, band = max(start - HALO, 0), min(job.band, stop - start), job.image
        crop(&band, 2 * top, 0, 2 * (start + count + HALO), band.cols)
        if halve_colours(&band, pitch, planes):
            scratch.failed = True
            break
        rows = band.rows // 2
        size = rows * pitch
        light = to_opponents(size, planes, planes + size, planes + 2 * size)
        # The floor of 16 levels keeps `amplify` within 16 bits.
        light = max((job.light or light) // (job.out.rows * cols), 256)
        for channel in range(3):
            smooth_with_holes(planes + channel * size, rows, cols, 1, ring, around)
            smooth_with_holes(around, rows, cols, 2, ring, around)
            smooth_with_holes(around, rows, cols, REACH, ring, around)
            gain = (job.gains[channel] << 16) // light
            for row in range(start, start + count):
                at = (row - top) * pitch
                amplify(planes + channel * size + at, around + at, cols, gain,
                        job.out.data + channel * job.out.channel_stride + row * cols)
        start += count
    return release(&scratch)


cdef int contrast_item(Crew* crew, const void* options, Item item) noexcept nogil:
    cdef Py_ssize_t rows = item.out.rows, band = max(BAND_PIXELS // item.out.cols, 10 * HALO)
    cdef Contrast job = Contrast(item.image[0], item.out[0], <const int64_t*>options, band, 0)
    if rows * item.out.cols <= BAND_PIXELS:
        return contrast_rows(&job, 0, rows)
    return spread(crew, add_light, &job, rows, band) or spread(crew, contrast_rows, &job, rows, band)


def local_contrast(Team team, images, gains, outs):
    """Each of `outs` has contiguous planes. A gain is at most 1000."""
    run_kernel(team, contrast_item, address_of(gains), images, None, outs)
