# The integer tallies behind the quality checks, over a colour image at half size.

cdef struct Quality:  # as in pfdp.features.quality
    int64_t peak, chroma, white, clipped, black, reddish, light, light_squared, redness, yellowness
    int64_t fine, coarse, coarse_redness


cdef void tally_colours(
    const uint16_t* red, const uint16_t* green, const uint16_t* blue, Py_ssize_t size, Quality* sums
) noexcept nogil:
    """Of at most 2048 pixels, so that 32 bits hold each sum."""
    cdef int32_t peak = 0, chroma = 0, white = 0, clipped = 0, black = 0, reddish = 0
    cdef int32_t light = 0, light_squared = 0, redness = 0, yellowness = 0, r, g, b, most, level
    cdef Py_ssize_t at
    for at in range(size):
        r, g, b = red[at], green[at], blue[at]
        most = max(r, g, b)
        level = (r + 2 * g + b) >> 2
        peak += most
        chroma += most - min(r, g, b)
        white += level > 4 * 240
        clipped += most > 4 * 252
        black += most < 4 * 20
        # Any hue from magenta to orange.
        reddish += (25 * r > 27 * g) & (20 * r > 17 * b) & ((b >= g) | (5 * (g - b) < 4 * (r - b)))
        light += level
        light_squared += level * level
        redness += r - g
        yellowness += g - b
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
    cdef int32_t line, value
    cdef Py_ssize_t row, at, down = step * cols
    for row in range(REACH, rows - REACH):
        line = 0
        for at in range(row * cols + REACH, (row + 1) * cols - REACH):
            value = 4 * <int32_t>plane[at] - plane[at - step] - plane[at + step] - plane[at - down] - plane[at + down]
            line += max(value, -value)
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
