# Local binary patterns on a stretch of one row: the samples, their bits, and each method's numbering.
# Uses: rows.

cdef enum LbpMethod:  # in the order of pfdp.kernels.lbp.METHODS
    LBP_DEFAULT
    LBP_ROR
    LBP_UNIFORM
    LBP_NRI_UNIFORM
    LBP_VAR


cdef extern from *:
    """
    #define LBP_FLOAT_TIE ((float)0.999999)  /* of the centre: float32's rounding takes a tied sample no lower */
    #define LBP_DOUBLE_ERROR 1e-14           /* bounds float64's error in a sample, over the size of its terms */
    #define LBP_MOST_NOISE 0.0005            /* keeps the allowance for an image's own rounding under 0.001 levels */
    """
    const float LBP_FLOAT_TIE
    const double LBP_DOUBLE_ERROR, LBP_MOST_NOISE


# Where a sample lies: the top-left of its four pixels, and their bilinear weights.
cdef struct Sample:
    Py_ssize_t row, col
    bint on_pixel
    double weights[4]


cdef Sample place_sample(double row, double col) noexcept nogil:
    cdef Sample sample
    cdef double down = row - floor(row), along = col - floor(col)
    sample.row, sample.col = <Py_ssize_t>floor(row), <Py_ssize_t>floor(col)
    sample.on_pixel = down == 0 and along == 0
    sample.weights[0], sample.weights[1] = (1 - down) * (1 - along), (1 - down) * along
    sample.weights[2], sample.weights[3] = down * (1 - along), down * along
    return sample


cdef inline void compare_sample(
    Real** lines, Py_ssize_t at, Py_ssize_t step, const Sample* sample, double noise, Py_ssize_t size,
    uint32_t bit, Uint32Out codes,
) noexcept nogil:
    """Set `bit` where the sample is no less than the centre.

    A tie must survive rounding, so a sample may fall short by a bound on that error. uint8 runs in float32, where
    the bound is a millionth of the centre. Other types run in float64, and allow for the `noise` of their own
    rounding, as in an image that was divided by 255.
    """
    cdef const Real* centre = lines[0] + at
    cdef const Real* upper = lines[sample.row] + at + sample.col * step
    cdef const Real* lower = lines[sample.row + 1] + at + sample.col * step
    cdef Real w0 = sample.weights[0], w1 = sample.weights[1], w2 = sample.weights[2], w3 = sample.weights[3]
    cdef Real a, b, c, d, least
    cdef Py_ssize_t col
    if sample.on_pixel:
        for col in range(size):
            codes[col] |= bit if upper[col] >= centre[col] else 0
        return
    for col in range(size):
        a, b, c, d = w0 * upper[col], w1 * upper[col + step], w2 * lower[col], w3 * lower[col + step]
        if Real is float:
            least = centre[col] * LBP_FLOAT_TIE
        else:
            least = centre[col] - min(noise * fabs(centre[col]), LBP_MOST_NOISE)
            least -= LBP_DOUBLE_ERROR * ((fabs(a) + fabs(b)) + (fabs(c) + fabs(d)))
        codes[col] |= bit if (a + b) + (c + d) >= least else 0


cdef inline void add_sample(
    double** lines, Py_ssize_t at, Py_ssize_t step, const Sample* sample, Py_ssize_t size, DoubleOut sums,
    DoubleOut squares,
) noexcept nogil:
    """Samples are taken relative to the centre, so that a flat area's variance is exactly 0."""
    cdef const double* centre = lines[0] + at
    cdef const double* upper = lines[sample.row] + at + sample.col * step
    cdef const double* lower = lines[sample.row + 1] + at + sample.col * step
    cdef double w0 = sample.weights[0], w1 = sample.weights[1], w2 = sample.weights[2], w3 = sample.weights[3]
    cdef double value
    cdef Py_ssize_t col
    for col in range(size):
        value = w0 * (upper[col] - centre[col]) + w1 * (upper[col + step] - centre[col])
        value += w2 * (lower[col] - centre[col]) + w3 * (lower[col + step] - centre[col])
        sums[col] += value
        squares[col] += value * value


cdef inline uint32_t count_ones(uint32_t code) noexcept nogil:
    """By sums of pairs, fours and eights of bits, which vectorise where the processor's own instruction does not."""
    code -= (code >> 1) & 0x55555555U
    code = (code & 0x33333333U) + ((code >> 2) & 0x33333333U)
    code = (code + (code >> 4)) & 0x0F0F0F0FU
    code += code >> 8
    return (code + (code >> 16)) & 63U


cdef inline uint32_t rotate_bits(uint32_t code, uint32_t points) noexcept nogil:
    """Each sample's bit moved to the next sample's place."""
    return ((code << 1) | (code >> (points - 1U))) & (0xFFFFFFFFU >> (32U - points))


cdef void number_codes(
    LbpMethod method, uint32_t points, Py_ssize_t size, Uint32Out codes, Uint32Out spare
) noexcept nogil:
    cdef uint32_t starts, ones, place, number, _turn
    cdef Py_ssize_t col
    if method == LBP_ROR:
        memcpy(spare, codes, 4 * size)
        for _turn in range(points - 1):
            for col in range(size):
                spare[col] = rotate_bits(spare[col], points)
                codes[col] = min(codes[col], spare[col])
    elif method == LBP_UNIFORM:  # a pattern is uniform if at most one run of ones starts in it
        for col in range(size):
            starts = codes[col] & ~rotate_bits(codes[col], points)
            codes[col] = points + 1U if starts & (starts - 1U) else count_ones(codes[col])
    elif method == LBP_NRI_UNIFORM:
        for col in range(size):
            starts = codes[col] & ~rotate_bits(codes[col], points)
            ones = count_ones(codes[col])
            place = points - count_ones(starts - 1U) if starts > 1U else 0U
            number = 1U + (ones - 1U) * points + place if ones else 0U
            codes[col] = points * (points - 1U) + 2U if starts & (starts - 1U) else number
