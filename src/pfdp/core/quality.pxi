# The integer tallies behind the quality checks, over a colour image at half size.

cdef struct Quality:  # as in pfdp.features.quality
    int64_t peak, chroma, white, clipped, black, reddish, light, light_squared, redness, yellowness
    int64_t fine, coarse, coarse_redness


cdef void tally_colours(
    const uint16_t* red, const uint16_t* green, const uint16_t* blue, Py_ssize_t size, Quality* sums
) noexcept nogil:
    """Of at most 2048 pixels, so that each sum fits its type. Terms stay in 16 bits, for twice the lanes."""
    cdef int32_t peak = 0, chroma = 0, light = 0, light_squared = 0, redness = 0, yellowness = 0
    cdef int16_t white = 0, clipped = 0, black = 0, reddish = 0, r, g, b, most, level
    cdef Py_ssize_t at
    for at in range(size):
        r, g, b = red[at], green[at], blue[at]
        most = max(r, g, b)
        level = <int16_t>(r + 2 * g + b) >> 2
        peak += most
        chroma += <int16_t>(most - min(r, g, b))
        white += level > 4 * 240
        clipped += most > 4 * 252
        black += most < 4 * 20
        # Any hue from magenta to orange.
        reddish += (
            (<int16_t>(25 * r - 27 * g) > 0) & (<int16_t>(20 * r - 17 * b) > 0)
            & ((b >= g) | (<int16_t>(5 * g - b - 4 * r) < 0))
        )
        light += level
        light_squared += level * level
        redness += <int16_t>(r - g)
        yellowness += <int16_t>(g - b)
    sums.peak += peak
    sums.chroma += chroma
    sums.white += white
    sums.clipped += clipped
    sums.black += black
    sums.reddish += reddish
    sums.light += light
    sums.light_squared += light_squared
    sums.redness += redness
    sums.yellowness += yellowness


cdef int64_t total_laplacian(const uint16_t* plane, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t step) noexcept nogil:
    cdef int64_t total = 0
    cdef uint32_t line
    cdef int16_t value  # a plane reaches 8160, so this fits
    cdef Py_ssize_t row, at, down = step * cols
    for row in range(REACH, rows - REACH):
        line = 0
        for at in range(row * cols + REACH, (row + 1) * cols - REACH):
            value = 4 * plane[at] - plane[at - step] - plane[at + step] - plane[at - down] - plane[at + down]
            line += <uint16_t>max(value, <int16_t>-value)
        total += line
    return total


cdef int quality_item(Crew* crew, const void* options, Item item) noexcept nogil:
    cdef Quality* sums = <Quality*>options + item.index
    cdef Py_ssize_t rows = item.image.rows // 2, cols = item.image.cols // 2, size = rows * cols, at
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * size)
    scratch.failed = scratch.failed or halve_colours(item.image, cols, planes)
    if not scratch.failed:
        for at in range(0, size, 2048):
            tally_colours(planes + at, planes + size + at, planes + 2 * size + at, min(size - at, 2048), sums)
        to_opponents(size, planes, planes + size, planes + 2 * size)
        sums.fine = total_laplacian(planes, rows, cols, 1)
        sums.coarse = total_laplacian(planes, rows, cols, REACH)
        sums.coarse_redness = total_laplacian(planes + size, rows, cols, REACH)
    return release(&scratch)


def quality(Team team, images, tallies):
    """`tallies` is zeros, with a row for each image."""
    run_kernel(team, quality_item, address_of(tallies), images, None, None)
