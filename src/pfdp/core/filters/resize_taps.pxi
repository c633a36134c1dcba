# The filters of antialiased bicubic resizing along one axis, in integers.
# Where an image shrinks, an output weighs many inputs, and 8-bit weights serve at twice the speed of 16-bit ones.
# Uses: scratch.

cdef enum:
    TAPS_LEAST_SHIFT = 14  # a 16-bit weight stays under 2, so it has room for this many bits after the point
    TAPS_MOST_SHIFT = 22  # with more, a weighted sum of bytes could leave 32 bits
    TAPS_COARSE_FROM = 2  # with less shrinking, too few weights share the error of rounding them to 8 bits
    TAPS_COARSE_TO = 24  # with more, the roundings of so many products could move a flat image by a level
    TAPS_COARSE_SHIFT = 6  # the bits after the point in a sum of 8-bit weights' products
    TAPS_COARSE_PEAK = 126  # rounding may add 1 to each of a pair, and 128 * 255 still fits 16 bits


# A part of an image, in pixels that may be fractions. It may reach outside the image, whose edge is then repeated.
cdef struct Region:
    float top, left, bottom, right


# How one output is made.
cdef struct Filter:
    const int16_t* weights  # each is one weight or, with a gain, two of 8 bits for inputs `count / 2` apart
    int32_t first, count  # of inputs. The count is even, so the last may be one past the end, with a weight of 0.
    int32_t shift  # 16-bit weights add up to exactly 1 << shift
    int32_t gain  # over 32768, what makes 8-bit weights add up to 1 << TAPS_COARSE_SHIFT; or 0


cdef struct Taps:
    Filter* filters
    Py_ssize_t most  # no filter weighs more inputs


cdef inline float cubic(float distance) noexcept nogil:
    """Keys's kernel with a = -0.5, for a distance of at most 2."""
    cdef float near = (<float>1.5 * distance - <float>2.5) * distance * distance + <float>1
    cdef float far = ((<float>2.5 - <float>0.5 * distance) * distance - <float>4) * distance + <float>2
    return near if distance < <float>1 else far


cdef inline void round_weights(const double* running, int count, int32_t total, Int16Out weights) noexcept nogil:
    """The running sums are rounded, not the weights, so that they add up to `total` and a flat image stays flat."""
    cdef double gain = total / running[count]
    cdef double lift = (1 << TAPS_MOST_SHIFT) + 0.5  # keeps every sum positive
    cdef int tap
    for tap in range(count):
        weights[tap] = <int32_t>(running[tap + 1] * gain + lift) - <int32_t>(running[tap] * gain + lift)


cdef inline int32_t round_coarsely(
    const float* exact, const double* running, int count, int16_t* spare, int16_t* weights
) noexcept nogil:
    """Returns the filter's gain. Weights half a kernel apart have opposite signs, so such a pair cannot overflow."""
    cdef int half = count // 2, tap
    cdef float peak = 0
    for tap in range(half):
        peak = max(peak, max(exact[tap], <float>0) + max(exact[half + tap], <float>0))
    cdef int32_t total = <int32_t>(TAPS_COARSE_PEAK * running[count] / peak)
    round_weights(running, count, total, spare)
    for tap in range(half):  # each pair twice, since 32 bits are quicker to spread over a vector than 16
        weights[2 * tap] = weights[2 * tap + 1] = 256 * spare[half + tap] + <uint8_t>spare[tap]
    return ((32768 << TAPS_COARSE_SHIFT) + total // 2) // total


cdef Taps take_taps(
    Scratch* scratch, double start, double stop, Py_ssize_t inputs, Py_ssize_t outputs
) noexcept nogil:
    """Filters that spread the inputs from `start` to `stop` over the outputs. At an edge, the kernel is cut short."""
    cdef double step = (stop - start) / outputs
    cdef double widening = min(max(step, 1.0), <double>inputs)
    cdef double centre
    cdef float narrowing = <float>(1 / widening), offset
    cdef Taps taps = Taps(<Filter*>take(scratch, outputs * sizeof(Filter)), <Py_ssize_t>(4 * widening) + 4)
    cdef int16_t* weights = <int16_t*>take(scratch, 2 * (outputs + 1) * taps.most)
    cdef float* exact = <float*>take(scratch, 4 * (taps.most + 8))
    cdef double* running = <double*>take(scratch, 8 * taps.most)
    cdef int first, count, tap, gain = 0, shift = TAPS_LEAST_SHIFT
    cdef Py_ssize_t index
    if scratch.failed:
        return taps
    # A wider kernel has smaller weights, which leaves room for more bits.
    while shift < TAPS_MOST_SHIFT and widening >= (4 << (shift - TAPS_LEAST_SHIFT)):
        shift += 1
    running[0] = 0
    for index in range(outputs):
        centre = min(max(start + (index + 0.5) * step, 0.0), <double>inputs)
        first = max(<int>(centre - 2 * widening + 0.5), 0)
        count = min(<Py_ssize_t>(centre + 2 * widening + 0.5), inputs) - first
        offset = <float>(first + 0.5 - centre)
        for tap in range((count + 7) // 8 * 8):  # whole vectors
            exact[tap] = cubic(fabsf((offset + <float>tap) * narrowing))
        exact[count] = 0
        count += count % 2
        for tap in range(count):
            running[tap + 1] = running[tap] + exact[tap]
        if TAPS_COARSE_FROM <= widening <= TAPS_COARSE_TO:
            gain = round_coarsely(exact, running, count, weights + taps.most, weights)
        else:
            round_weights(running, count, 1 << shift, weights)
        taps.filters[index] = Filter(weights, first, count, shift, gain)
        weights += taps.most
    return taps
