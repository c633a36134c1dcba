# Applies one filter of the resize to whole vectors of bytes.
# Uses: resize_taps.

cdef enum:
    SUMS_AT_ONCE = 3  # vectors, which share each weight and offset that is loaded; their sums fill the registers


cdef inline void weigh_finely(
    const Filter* filter, const uint8_t* base, const Py_ssize_t* offsets, int vectors, Py_ssize_t apart, uint8_t* out
) noexcept nogil:
    cdef Sums sums[SUMS_AT_ONCE][4]
    cdef Bytes first, second, mixed, pair
    cdef Py_ssize_t tap, vector, half, part
    for vector in range(vectors):
        for part in range(4):
            sums[vector][part] = same_sums(1 << (filter.shift - 1))
    for tap in range(0, filter.count, 2):
        pair = same_pairs(filter.weights + tap)
        for vector in range(vectors):
            first = load(base + offsets[tap] + vector * apart)
            second = load(base + offsets[tap + 1] + vector * apart)
            for half in range(2):
                mixed = interleave(first, second, half)
                sums[vector][2 * half] += pair_products(interleave(mixed, splat(0), 0), pair)
                sums[vector][2 * half + 1] += pair_products(interleave(mixed, splat(0), 1), pair)
    for vector in range(vectors):
        store(out + vector * LANES, narrow_shorts(
            narrow_sums(shift_down(sums[vector][0], filter.shift), shift_down(sums[vector][1], filter.shift)),
            narrow_sums(shift_down(sums[vector][2], filter.shift), shift_down(sums[vector][3], filter.shift)),
        ))


cdef inline void weigh_coarsely(
    const Filter* filter, const uint8_t* base, const Py_ssize_t* offsets, int vectors, Py_ssize_t apart, uint8_t* out
) noexcept nogil:
    cdef Shorts sums[SUMS_AT_ONCE][2]
    cdef Shorts gain = same_shorts(filter.gain)
    cdef Bytes first, second, pair
    cdef Py_ssize_t tap, vector, half, pairs = filter.count // 2
    cdef int shift = TAPS_COARSE_SHIFT
    for vector in range(vectors):
        sums[vector][0] = sums[vector][1] = same_shorts(1 << (shift - 1))
    for tap in range(pairs):
        pair = same_pairs(filter.weights + 2 * tap)
        for vector in range(vectors):
            first = load(base + offsets[tap] + vector * apart)
            second = load(base + offsets[pairs + tap] + vector * apart)
            for half in range(2):
                sums[vector][half] += scale_shorts(byte_pair_products(interleave(first, second, half), pair), gain)
    for vector in range(vectors):
        store(out + vector * LANES, narrow_shorts(sums[vector][0] >> shift, sums[vector][1] >> shift))


cdef inline void apply_filter(
    const Filter* filter, const uint8_t* base, const Py_ssize_t* offsets, int vectors, Py_ssize_t apart, uint8_t* out
) noexcept nogil:
    """The rounded, weighted sum of the vectors that lie at `offsets` from `base`, and from bases `apart` after it."""
    if filter.gain:
        weigh_coarsely(filter, base, offsets, vectors, apart, out)
    else:
        weigh_finely(filter, base, offsets, vectors, apart, out)
