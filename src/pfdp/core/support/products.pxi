# Sums of products of 16-bit numbers, a tile at a time in registers: the one inner loop of every correlation.
# A few "places" each give one pair of numbers at a step, and each is multiplied with a pair in every "lane".
# For the finder the places are windows and the lanes templates; for a patch it is the other way round.
# Uses: nothing.

cdef enum:
    PRODUCT_PLACES = 4  # so that each vector that is loaded is used four times
    PRODUCT_LANES = 2 * FLOATS  # two vectors


# The steps of a sum, as rows of pairs. Distances are in 16-bit numbers. At a place, a row's pairs lie together.
cdef struct Walk:
    Py_ssize_t rows, pairs
    Py_ssize_t place_line  # from one row to the next
    Py_ssize_t lane_step, lane_line  # from one pair to the next, and from one row to the next


cdef inline void sum_products(
    const int16_t** places, int count, const int16_t* lanes, int vectors, Walk walk, int32_t* out
) noexcept nogil:
    """`out` gets `PRODUCT_LANES` sums for each of `count` places, of which one or two `vectors` are filled."""
    cdef Sums sums[PRODUCT_PLACES][2]
    cdef Py_ssize_t row, pair, place, vector, at
    cdef const int16_t* others
    cdef Bytes values
    for place in range(count):
        for vector in range(vectors):
            sums[place][vector] = same_sums(0)
    for row in range(walk.rows):
        others = lanes + row * walk.lane_line
        for pair in range(walk.pairs):
            at = row * walk.place_line + 2 * pair
            for place in range(count):
                values = same_pairs(places[place] + at)
                for vector in range(vectors):
                    sums[place][vector] += pair_products(values, load(others + vector * 2 * FLOATS))
            others += walk.lane_step
    for place in range(count):
        for vector in range(vectors):
            store_sums(out + place * PRODUCT_LANES + vector * FLOATS, sums[place][vector])
