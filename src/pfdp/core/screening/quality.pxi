# The measures of a photo's quality, from integer tallies over the photo at half size.
# Uses: scratch, views, contrast (its half-size planes).

cdef enum:
    QUALITY_REACH = 4  # the step of the coarse Laplacian. Saved models' limits depend on it.
    QUALITY_GLARE_LEVEL = 215  # the least lightness of a reflection
    QUALITY_GLARE_EXCESS = 50  # and the least by which it exceeds its surroundings


cdef enum Measure:  # in the order of checking, as in pfdp.features.quality
    BRIGHTNESS, WHITE, COLOUR, TINT, CLIPPED, REDDISH, PURPLE, FOCUS, CONTRAST, GRAIN, BLACK, CLUTTER, FLESH, GLARE
    MEASURES


cdef struct Quality:
    int64_t peak, chroma, white, clipped, black, reddish, light, light_squared, redness, yellowness
    int64_t fine, coarse, coarse_redness, reflections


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
    for row in range(QUALITY_REACH, rows - QUALITY_REACH):
        line = 0
        for at in range(row * cols + QUALITY_REACH, (row + 1) * cols - QUALITY_REACH):
            value = 4 * plane[at] - plane[at - step] - plane[at + step] - plane[at - down] - plane[at + down]
            line += <uint16_t>max(value, <int16_t>-value)
        total += line
    return total


cdef int64_t count_reflections(const uint16_t* light, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """Pixels of small spots that are nearly white, and far lighter than their surroundings. Exudate is duller."""
    cdef Py_ssize_t row, at, step = QUALITY_REACH, down = QUALITY_REACH * cols
    cdef int64_t total = 0
    cdef uint32_t line
    cdef int16_t excess
    for row in range(step, rows - step):
        line = 0
        for at in range(row * cols + step, (row + 1) * cols - step):
            excess = 4 * light[at] - light[at - step] - light[at + step] - light[at - down] - light[at + down]
            line += (light[at] > 16 * QUALITY_GLARE_LEVEL) & (excess > 4 * 16 * QUALITY_GLARE_EXCESS)
        total += line
    return total


cdef int tally_quality(const View* image, Quality* sums) noexcept nogil:
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2, size = rows * cols, at
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * size)
    memset(sums, 0, sizeof(Quality))
    scratch.failed = scratch.failed or halve_colours(image, cols, planes)
    if not scratch.failed:
        for at in range(0, size, 2048):
            tally_colours(planes + at, planes + size + at, planes + 2 * size + at, min(size - at, 2048), sums)
        to_opponents(size, planes, planes + size, planes + 2 * size)
        sums.reflections = count_reflections(planes, rows, cols)
        sums.fine = total_laplacian(planes, rows, cols, 1)
        sums.coarse = total_laplacian(planes, rows, cols, QUALITY_REACH)
        sums.coarse_redness = total_laplacian(planes + size, rows, cols, QUALITY_REACH)
    return release(&scratch)


cdef int measure_quality(const View* image, double* measures) noexcept nogil:
    """Every `Measure` of an RGB image. The tallies are in quarters of a level, and the Laplacians in sixteenths."""
    cdef Quality sums
    if tally_quality(image, &sums):
        return -1
    cdef double rows = image.rows // 2, cols = image.cols // 2, pixels = rows * cols
    cdef double inner = 16 * (rows - 2 * QUALITY_REACH) * (cols - 2 * QUALITY_REACH)
    cdef double fine = sums.fine / inner, coarse = sums.coarse / inner, light = sums.light / pixels
    cdef double spread = sqrt(max(sums.light_squared / pixels - light * light, 0.0))
    cdef double hue = sums.yellowness / pixels / (max(sums.redness / pixels, 0.0) + 4)
    light += 1  # so that a black photo divides too
    measures[<int>BRIGHTNESS] = sums.peak / pixels / 4
    measures[<int>WHITE] = sums.white / pixels
    measures[<int>GLARE] = 16 * sums.reflections / inner
    measures[<int>COLOUR] = measures[<int>TINT] = sums.chroma / pixels / light
    measures[<int>CLIPPED] = sums.clipped / pixels
    measures[<int>REDDISH] = sums.reddish / pixels
    measures[<int>PURPLE] = -hue
    measures[<int>FOCUS] = measures[<int>GRAIN] = fine / (coarse + 1)
    measures[<int>CONTRAST] = spread / light
    measures[<int>BLACK] = sums.black / pixels
    measures[<int>CLUTTER] = 4 * coarse / light
    # Blood makes flesh vary in redness. Fur, wood and skin are browner, and vary in lightness.
    measures[<int>FLESH] = sums.coarse_redness / inner / (coarse + 1) - 0.2 * min(max(hue, 0.0), 0.7)
    return 0


def quality(image, measures):
    cdef View view = view_of(image)
    check(measure_quality(&view, <double*>address_of(measures)))
