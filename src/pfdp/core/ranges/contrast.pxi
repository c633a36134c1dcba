# Local colour contrast at half size, in integers alone, so that templates see the same bytes on every processor.
# Uses: scratch, views, team, planes, opponents.

cdef enum:
    CONTRAST_REACH = 4  # the widest step of the smoothing. Saved models' templates depend on it.
    CONTRAST_RING_ROWS = 2 * CONTRAST_REACH
    CONTRAST_HALO = 1 + 2 + CONTRAST_REACH  # how far all its steps reach together
    CONTRAST_BAND_PIXELS = 65536  # at half size, so that a band's planes stay in the second-level cache
    CONTRAST_LEAST_BAND = 10 * CONTRAST_HALO  # rows, so that the two halos add at most a fifth to the work
    CONTRAST_LEAST_LIGHT = 256  # 16 levels, in sixteenths. It keeps `amplify` within 16 bits.


cdef inline void smooth_three(
    const uint16_t* before, const uint16_t* centre, const uint16_t* after, Py_ssize_t vectors, Uint16Out out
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
    cdef Py_ssize_t pitch = round_up(cols, WORDS), vectors = pitch // WORDS
    cdef Py_ssize_t slot = pitch + 2 * WORDS
    cdef Py_ssize_t row, col, upper, lower
    cdef uint16_t* line
    ring += WORDS
    for row in range(rows + CONTRAST_REACH):
        if row < rows:
            upper = llabs(row - step)
            lower = rows - 1 - llabs(rows - 1 - row - step)
            line = ring + row % CONTRAST_RING_ROWS * slot
            smooth_three(plane + upper * pitch, plane + row * pitch, plane + lower * pitch, vectors, line)
        if 0 < row <= rows:
            line = ring + (row - 1) % CONTRAST_RING_ROWS * slot
            for col in range(1, step + 1):
                line[-col] = line[col]
                line[cols - 1 + col] = line[cols - 1 - col]
        if row >= CONTRAST_REACH:
            line = ring + (row - CONTRAST_REACH) % CONTRAST_RING_ROWS * slot
            smooth_three(line - step, line, line + step, vectors, out + (row - CONTRAST_REACH) * pitch)


cdef void amplify(
    const uint16_t* plane, const uint16_t* around, Py_ssize_t cols, int32_t gain, Uint8Out out
) noexcept nogil:
    """128 + round(difference * gain / 65536). With the gain in two halves, every step fits 16 bits."""
    cdef int16_t whole = (gain + 32768) >> 16
    cdef int16_t part = <int16_t>gain
    cdef int16_t difference, level
    cdef Py_ssize_t col
    for col in range(cols):
        difference = plane[col] - around[col]
        level = <int16_t>((<int32_t>difference * part) >> 16) + (<uint16_t>(difference * part) >> 15)
        level += 128 + difference * whole
        out[col] = min(max(level, <int16_t>0), <int16_t>255)


cdef struct ContrastJob:
    View image, out
    const int64_t* gains
    Py_ssize_t band  # the most rows at a time
    int64_t light  # summed over the image; left at 0 if that is small enough for one band


cdef int add_light(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef ContrastJob* job = <ContrastJob*>argument
    cdef Py_ssize_t row, at, pitch = round_up(job.image.cols, LANES)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* line = <uint8_t*>take(&scratch, 3 * pitch)
    cdef uint32_t total  # of one row, whose length is limited
    cdef int64_t light = 0
    cdef Splitter splitter
    if scratch.failed:
        return release(&scratch)
    prepare_splitter(&job.image, job.image.row_stride, &splitter)
    for row in range(2 * start, 2 * stop):
        split_rows(&splitter, row, 1, pitch, pitch, line)
        total = 0
        for at in range(2 * job.out.cols):
            total += <uint16_t>(line[at] + 2 * line[pitch + at] + line[2 * pitch + at])
        light += total
    add_count(&job.light, light)
    return release(&scratch)


cdef int contrast_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """A band is smoothed with its halo, in which the mirror at a cut edge dies out."""
    cdef const ContrastJob* job = <ContrastJob*>argument
    cdef Py_ssize_t cols = job.out.cols, pitch = round_up(cols, WORDS)
    cdef Py_ssize_t most = min(job.band + 2 * CONTRAST_HALO, job.out.rows)
    cdef Py_ssize_t top, count, rows, size, row, at, channel
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * most * pitch)
    cdef uint16_t* around = <uint16_t*>take(&scratch, 2 * most * pitch)
    cdef uint16_t* ring = <uint16_t*>take(&scratch, 2 * CONTRAST_RING_ROWS * (pitch + 2 * WORDS))
    cdef int64_t light
    cdef int32_t gain
    cdef View band
    while start < stop and not scratch.failed:
        top = max(start - CONTRAST_HALO, 0)
        count = min(job.band, stop - start)
        band = job.image
        crop(&band, 2 * top, 0, 2 * (start + count + CONTRAST_HALO), band.cols)
        if halve_colours(&band, pitch, planes):
            scratch.failed = True
            break
        rows = band.rows // 2
        size = rows * pitch
        light = to_opponents(size, planes, planes + size, planes + 2 * size)
        if job.light:  # this band is not the whole image
            light = job.light
        light = max(light // (job.out.rows * cols), <int64_t>CONTRAST_LEAST_LIGHT)
        for channel in range(3):
            smooth_with_holes(planes + channel * size, rows, cols, 1, ring, around)
            smooth_with_holes(around, rows, cols, 2, ring, around)
            smooth_with_holes(around, rows, cols, CONTRAST_REACH, ring, around)
            gain = (job.gains[channel] << 16) // light
            for row in range(start, start + count):
                at = (row - top) * pitch
                amplify(planes + channel * size + at, around + at, cols, gain,
                        job.out.data + channel * job.out.channel_stride + row * cols)
        start += count
    return release(&scratch)


cdef int contrast_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef Py_ssize_t rows = item.out.rows
    cdef Py_ssize_t band = max(CONTRAST_BAND_PIXELS // item.out.cols, <Py_ssize_t>CONTRAST_LEAST_BAND)
    cdef ContrastJob job = ContrastJob(item.image[0], item.out[0], <const int64_t*>options, band, 0)
    if rows * item.out.cols <= CONTRAST_BAND_PIXELS:
        return contrast_rows(&job, 0, rows)
    if parallel_for(queue, add_light, &job, rows, band):
        return -1
    return parallel_for(queue, contrast_rows, &job, rows, band)


def local_contrast(Team team, images, gains, outs):
    """Each of `outs` has contiguous planes. A gain is at most 1000."""
    run_kernel(team, contrast_item, address_of(gains), images, None, outs)
