# The measures of a photo's quality, from integer tallies over the photo at half size.
# Uses: scratch, views, opponents.

# Saved models' limits depend on all of these but the last. The levels were set by trial.
cdef enum:
    QUALITY_REACH = 4  # the step of the coarse Laplacian
    QUALITY_WHITE_LEVEL = 240  # a pixel is white if its lightness is above this
    QUALITY_CLIPPED_LEVEL = 252  # and clipped if any channel is above this
    QUALITY_BLACK_LEVEL = 20  # and black if every channel is below this
    QUALITY_GLARE_LEVEL = 215  # the least lightness of a reflection
    QUALITY_GLARE_EXCESS = 50  # and the least by which it exceeds its surroundings
    QUALITY_RUN = 2048  # pixels that are tallied at a time: the squares of so many levels just fit 31 bits


cdef extern from *:
    """
    #define QUALITY_BROWN_WEIGHT 0.2  /* how much a yellow hue counts against flesh; set by trial */
    #define QUALITY_BROWNEST 0.7      /* the hue beyond which it counts no more; set by trial */
    """
    const double QUALITY_BROWN_WEIGHT, QUALITY_BROWNEST


cdef enum Measure:  # in the order of checking, as in pfdp.features.quality
    MEASURE_BRIGHTNESS
    MEASURE_WHITE
    MEASURE_COLOUR
    MEASURE_TINT
    MEASURE_CLIPPED
    MEASURE_REDDISH
    MEASURE_PURPLE
    MEASURE_FOCUS
    MEASURE_CONTRAST
    MEASURE_GRAIN
    MEASURE_BLACK
    MEASURE_CLUTTER
    MEASURE_FLESH
    MEASURE_GLARE
    MEASURE_COUNT


cdef struct QualityTallies:
    int64_t peak, chroma, white, clipped, black, reddish, light, light_squared, redness, yellowness
    int64_t fine, coarse, coarse_redness, reflections


cdef void tally_colours(
    const uint16_t* red, const uint16_t* green, const uint16_t* blue, Py_ssize_t size, QualityTallies* sums
) noexcept nogil:
    """Of at most `QUALITY_RUN` pixels, so that each sum fits its type. Terms stay in 16 bits, for twice the lanes."""
    cdef int32_t peak = 0, chroma = 0, light = 0, light_squared = 0, redness = 0, yellowness = 0
    cdef int16_t white = 0, clipped = 0, black = 0, reddish = 0
    cdef int16_t r, g, b, most, level
    cdef Py_ssize_t at
    for at in range(size):
        r, g, b = red[at], green[at], blue[at]
        most = max(r, g, b)
        level = <int16_t>(r + 2 * g + b) >> 2
        peak += most
        chroma += <int16_t>(most - min(r, g, b))
        white += level > 4 * QUALITY_WHITE_LEVEL
        clipped += most > 4 * QUALITY_CLIPPED_LEVEL
        black += most < 4 * QUALITY_BLACK_LEVEL
        # Any hue from magenta to orange: red is over 1.08 of green and 0.85 of blue,
        # and green is under four fifths of the way from blue up to red.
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


cdef int tally_quality(const View* image, QualityTallies* sums) noexcept nogil:
    cdef Py_ssize_t rows = image.rows // 2, cols = image.cols // 2, size = rows * cols
    cdef Py_ssize_t at, count, run = QUALITY_RUN
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint16_t* planes = <uint16_t*>take(&scratch, 6 * size)
    memset(sums, 0, sizeof(QualityTallies))
    scratch.failed = scratch.failed or halve_colours(image, cols, planes)
    if not scratch.failed:
        at = 0
        while at < size:
            count = min(size - at, run)
            tally_colours(planes + at, planes + size + at, planes + 2 * size + at, count, sums)
            at += count
        to_opponents(size, planes, planes + size, planes + 2 * size)
        sums.reflections = count_reflections(planes, rows, cols)
        sums.fine = total_laplacian(planes, rows, cols, 1)
        sums.coarse = total_laplacian(planes, rows, cols, QUALITY_REACH)
        sums.coarse_redness = total_laplacian(planes + size, rows, cols, QUALITY_REACH)
    return release(&scratch)


cdef int measure_quality(const View* image, double* measures) noexcept nogil:
    """Every `Measure` of an RGB image. The tallies are in quarters of a level, and the Laplacians in sixteenths."""
    cdef QualityTallies sums
    if tally_quality(image, &sums):
        return -1
    cdef double rows = image.rows // 2, cols = image.cols // 2, pixels = rows * cols
    cdef double inner = 16 * (rows - 2 * QUALITY_REACH) * (cols - 2 * QUALITY_REACH)
    cdef double fine = sums.fine / inner, coarse = sums.coarse / inner
    cdef double light = sums.light / pixels
    cdef double spread = sqrt(max(sums.light_squared / pixels - light * light, 0.0))
    # Yellowness over redness. Here and below, a little is added to each divisor, so that it is never 0.
    cdef double hue = sums.yellowness / pixels / (max(sums.redness / pixels, 0.0) + 4)
    cdef double brownness = min(max(hue, 0.0), QUALITY_BROWNEST)
    light += 1
    measures[<int>MEASURE_BRIGHTNESS] = sums.peak / pixels / 4
    measures[<int>MEASURE_WHITE] = sums.white / pixels
    measures[<int>MEASURE_GLARE] = 16 * sums.reflections / inner
    measures[<int>MEASURE_COLOUR] = measures[<int>MEASURE_TINT] = sums.chroma / pixels / light
    measures[<int>MEASURE_CLIPPED] = sums.clipped / pixels
    measures[<int>MEASURE_REDDISH] = sums.reddish / pixels
    measures[<int>MEASURE_PURPLE] = -hue
    measures[<int>MEASURE_FOCUS] = measures[<int>MEASURE_GRAIN] = fine / (coarse + 1)
    measures[<int>MEASURE_CONTRAST] = spread / light
    measures[<int>MEASURE_BLACK] = sums.black / pixels
    measures[<int>MEASURE_CLUTTER] = 4 * coarse / light
    # Blood makes flesh vary in redness. Fur, wood and skin are browner, and vary in lightness.
    measures[<int>MEASURE_FLESH] = sums.coarse_redness / inner / (coarse + 1) - QUALITY_BROWN_WEIGHT * brownness
    return 0


def quality(image, measures):
    cdef View view = view_of(image)
    check_status(measure_quality(&view, <double*>address_of(measures)))
