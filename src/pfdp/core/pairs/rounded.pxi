# Descriptors rounded to 16-bit integers, whose distances are quick to find and lie within a known slack of the truth.
# Uses: scratch, views, rows, products.

cdef enum:
    ROUNDED_REACH = 16000  # the longest vector. Squared distances then stay under ROUNDED_NONE.
    ROUNDED_NONE = 0x3FFFFF00  # the squared length of a descriptor that is only padding; two of them fit 32 bits
    ROUNDED_CENTRE_SAMPLES = 32


cdef struct Rounded:
    View given  # a descriptor in each row
    Py_ssize_t length  # of a rounded one, in whole eights
    int16_t* values  # in whole tiles
    int32_t* squares  # of their lengths


cdef inline double squared_distance(const double* first, const double* second, Py_ssize_t length) noexcept nogil:
    """Eight running sums, in one order on every build."""
    cdef double sums[8]
    cdef double difference
    cdef Py_ssize_t at, lane
    for lane in range(8):
        sums[lane] = 0
    for at in range(0, length, 8):
        for lane in range(8):
            difference = first[at + lane] - second[at + lane]
            sums[lane] += difference * difference
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))


cdef inline int32_t rounded_distance(const int16_t* first, const int16_t* second, Py_ssize_t length) noexcept nogil:
    """Squared."""
    cdef int32_t total = 0
    cdef int16_t difference
    cdef Py_ssize_t at
    for at in range(length):
        difference = first[at] - second[at]
        total += difference * difference
    return total


cdef double farthest_square(const Rounded* set, const double* centre, double* row) noexcept nogil:
    cdef double farthest = 0
    cdef Py_ssize_t index
    for index in range(set.given.rows):
        read_row(&set.given, index, <double>1, row)
        farthest = max(farthest, squared_distance(row, centre, set.length))
    return farthest


cdef inline int32_t round_row(
    const double* row, const double* centre, double scale, Py_ssize_t length, Int16Out out
) noexcept nogil:
    """Returns its squared length. The lift keeps every value positive, so that cutting it off rounds it."""
    cdef int32_t square = 0, lift = 2 * ROUNDED_REACH
    cdef Py_ssize_t at
    for at in range(length):
        out[at] = <int32_t>((row[at] - centre[at]) * scale + (lift + 0.5)) - lift
    for at in range(length):
        square += out[at] * out[at]
    return square


cdef void round_set(Rounded* set, const double* centre, double scale, double* row) noexcept nogil:
    cdef Py_ssize_t index, count = set.given.rows
    for index in range(count):
        read_row(&set.given, index, <double>1, row)
        set.squares[index] = round_row(row, centre, scale, set.length, set.values + index * set.length)
    for index in range(count, round_up(count, PRODUCT_LANES)):
        memset(set.values + index * set.length, 0, 2 * set.length)
        set.squares[index] = ROUNDED_NONE


cdef Rounded take_rounded(Scratch* scratch, View given) noexcept nogil:
    cdef Py_ssize_t length = round_up(given.cols, 8), count = round_up(given.rows, PRODUCT_LANES)
    return Rounded(given, length, <int16_t*>take(scratch, 2 * count * length), <int32_t*>take(scratch, 4 * count))


cdef int round_both(Rounded* first, Rounded* second) noexcept nogil:
    """Around a rough centre, which leaves distances alone and spends the bits on the differences."""
    cdef Py_ssize_t index, at, samples = min(first.given.rows, <Py_ssize_t>ROUNDED_CENTRE_SAMPLES)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef double* centre = <double*>take_zeros(&scratch, 8 * first.length)
    cdef double* row = <double*>take_zeros(&scratch, 8 * first.length)
    if scratch.failed:
        return release(&scratch)
    for index in range(samples):
        read_row(&first.given, index * first.given.rows // samples, <double>1 / samples, row)
        for at in range(first.length):
            centre[at] += row[at]
    cdef double farthest = sqrt(max(farthest_square(first, centre, row), farthest_square(second, centre, row)))
    cdef double scale = <int>ROUNDED_REACH / farthest if farthest > 0 else 0
    round_set(first, centre, scale, row)
    round_set(second, centre, scale, row)
    return release(&scratch)
