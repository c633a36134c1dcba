# Functions that vectorise, and that give the same bits on every processor, which libm's need not.
# Uses: nothing.

from libc.math cimport M_PI, ceil, cos, exp, fabs, fabsf, floor, floorf, pow, rintf, sin, sqrt, sqrtf


cdef union FloatBits:
    float value
    int32_t bits


cdef inline float exp_negative(float x) noexcept nogil:
    """exp(-x) for x >= 0, within 3e-7; and 0 from 88 up, or for NaN."""
    cdef FloatBits scale, limited
    limited.value = x
    limited.bits = min(<uint32_t>limited.bits, 0x42B00000U)  # 88; on floats, this would compile to a branch
    cdef float bounded = limited.value
    # exp(-x) = 2 ** -halvings * exp(rest), where the rest is small enough for Taylor's series. 1.44... is 1 / ln 2.
    cdef int32_t halvings = <int32_t>(bounded * <float>1.44269504 + <float>0.5)
    cdef float rest = halvings * <float>0.693147181 - bounded
    cdef float series = <float>(1 / 120.) + rest * <float>(1 / 720.)
    series = <float>(1 / 6.) + rest * (<float>(1 / 24.) + rest * series)
    series = <float>1 + rest * (<float>1 + rest * (<float>0.5 + rest * series))
    scale.bits = (127 - halvings) << 23  # the exponent's field of a float
    return series * scale.value


cdef inline float angle_of(float x, float y) noexcept nogil:
    """The angle of (x, y) in radians from 0 to 2 pi, within 2e-6."""
    cdef float small = min(fabsf(x), fabsf(y))
    cdef float large = max(fabsf(x), fabsf(y), <float>1e-30)  # never 0, since it divides
    # Turning by an eighth leaves a tangent under 0.42, for which the series is short.
    cdef bint turned = small > <float>0.41421356 * large
    cdef float opposite = small - large if turned else small
    cdef float adjacent = small + large if turned else large
    cdef float tangent = opposite / adjacent
    cdef float square = tangent * tangent
    cdef float angle = <float>(1 / 7.) - square * (<float>(1 / 9.) - square * <float>(1 / 11.))
    angle = tangent * (<float>1 - square * (<float>(1 / 3.) - square * (<float>0.2 - square * angle)))
    angle = angle + <float>(M_PI / 4) if turned else angle
    angle = <float>(M_PI / 2) - angle if fabsf(y) > fabsf(x) else angle
    angle = <float>M_PI - angle if x < 0 else angle
    return <float>(2 * M_PI) - angle if y < 0 else angle


cdef inline float clamp_to(float value, float top) noexcept nogil:
    """The nearest number from 0 to `top`."""
    return min(max(value, <float>0), top)


cdef inline float largest(const float* values, Py_ssize_t size) noexcept nogil:
    """The maximum of numbers that are not negative. Their bits sort alike, and an integer maximum vectorises."""
    cdef FloatBits top, each
    cdef Py_ssize_t index
    top.bits = 0
    for index in range(size):
        each.value = values[index]
        top.bits = max(top.bits, each.bits)
    return top.value


cdef inline Py_ssize_t move_forward(
    float* values, Py_ssize_t start, Py_ssize_t stop, float pivot, bint or_equal
) noexcept nogil:
    """Put the values under `pivot` first, without a branch. Returns where the others start."""
    cdef Py_ssize_t index, end = start
    cdef float value
    for index in range(start, stop):
        value = values[index]
        values[index] = values[end]
        values[end] = value
        end += value <= pivot if or_equal else value < pivot
    return end


cdef float ranked(float* values, Py_ssize_t count, Py_ssize_t rank) noexcept nogil:
    """The value that sorting would put at `rank`, by selection. It reorders them."""
    cdef Py_ssize_t low = 0, high = count, below, not_above
    cdef float pivot
    while True:
        pivot = values[(low + high) // 2]
        below = move_forward(values, low, high, pivot, False)
        if rank < below:
            high = below
            continue
        not_above = move_forward(values, below, high, pivot, True)
        if rank < not_above or not_above == below:  # the second only for NaN
            return pivot
        low = not_above


cdef inline void update_shared_peak(Py_ssize_t* shared, float value) noexcept nogil:
    """A maximum among threads, kept as the bits of a float that is not negative."""
    cdef FloatBits new
    cdef Py_ssize_t old = shared_read(shared)
    new.value = value
    while new.bits > old and not shared_swap(shared, old, new.bits):
        old = shared_read(shared)


cdef inline float peak_as_float(Py_ssize_t shared) noexcept nogil:
    cdef FloatBits number
    number.bits = shared
    return number.value
