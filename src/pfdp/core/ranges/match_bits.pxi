# The matcher's passes over one strip, on bytes that hold one bit for each of eight templates.
# Uses: views.

# Whether a byte is in range, for eight templates, as look-ups on its two halves. A bound is decided
# by the upper half unless that ties with the bound's, and the range is where exactly one bound is passed.
cdef struct RangeTables:
    Bytes decided, ties_low, reaches_low, ties_high, exceeds_high
    Bytes low, span  # of the first template: alone, it needs only one comparison


cdef void fill_tables(
    const uint8_t* low, const uint8_t* high, int templates, Py_ssize_t channels, RangeTables* tables
) noexcept nogil:
    cdef Bytes half = load_blocks(b"\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17", 0)  # 0 to 15
    cdef Bytes bit, start, stop
    cdef int template
    memset(tables, 0, sizeof(RangeTables))
    tables.low = splat(low[0])
    tables.span = splat(high[0] - low[0])
    for template in range(templates):
        bit = splat(1 << template)
        start, stop = splat(low[0]), splat(high[0])
        # A range that wraps is the complement of the one between its bounds.
        tables.decided |= bit & (above(half, start >> 4) ^ above(half, stop >> 4) ^ above(start, stop))
        tables.ties_low |= bit & equal(half, start >> 4)
        tables.reaches_low |= bit & ~above(start & 15, half)
        tables.ties_high |= bit & equal(half, stop >> 4)
        tables.exceeds_high |= bit & above(half, stop & 15)
        low += channels
        high += channels


cdef void plan_prefetch(
    const View* image, Py_ssize_t rows, Py_ssize_t steps, Py_ssize_t* offsets
) noexcept nogil:
    """Evenly spaced addresses over a strip, in order. The passes that only compute each request their share
    of the next strip, so memory is busy all the time; a burst of requests would stall."""
    cdef Py_ssize_t row, step
    cdef Py_ssize_t stride = ((image.cols * image.col_stride - 1) << 8) // (steps - 1)  # in 256ths of a byte
    for step in range(steps):
        offsets[step] = (step * stride) >> 8
    for row in range(1, rows):
        for step in range(steps):
            offsets[row * steps + step] = offsets[step] + row * image.row_stride


cdef inline void keep_in_range(
    const uint8_t* plane, Py_ssize_t stride, const RangeTables* ranges, bint alone, bint first, Py_ssize_t rows,
    Py_ssize_t pitch, const uint8_t* upcoming, const Py_ssize_t* offsets, uint8_t* bits,
) noexcept nogil:
    """The plane's rows are `stride` apart."""
    cdef RangeTables tables = ranges[0]
    cdef Bytes upper, lower, inside
    cdef Py_ssize_t _row, at
    if stride == pitch:  # with no gaps, the strip is one long row
        pitch *= rows
        rows = 1
    for _row in range(rows):
        for at in range(0, pitch, LANES):
            prefetch(upcoming + offsets[0])
            offsets += 1
            if alone:
                inside = ~above(load(plane + at) - tables.low, tables.span)
            else:
                upper = load(plane + at) >> 4
                lower = load(plane + at) & 15
                inside = (
                    shuffle(tables.decided, upper)
                    ^ (shuffle(tables.ties_low, upper) & shuffle(tables.reaches_low, lower))
                    ^ (shuffle(tables.ties_high, upper) & shuffle(tables.exceeds_high, lower))
                )
            store(bits + at, inside if first else inside & load(bits + at))
        plane += stride
        bits += pitch


cdef void keep_in_mask(const uint8_t* mask, Py_ssize_t size, uint8_t* bits) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(0, size, LANES):
        store(bits + at, load(bits + at) & ~equal(load(mask + at), splat(0)))


cdef Py_ssize_t and_along(Py_ssize_t width, Py_ssize_t size, uint8_t* bits) noexcept nogil:
    """Double the span that each byte stands for, until one more AND, at the returned shift, makes `width`."""
    cdef Py_ssize_t at, span = 1
    while 2 * span < width:
        for at in range(0, size, LANES):
            store(bits + at, load(bits + at) & load(bits + at + span))
        span *= 2
    return width - span


cdef void drop_padding(const uint8_t* fits, Py_ssize_t rows, Py_ssize_t pitch, uint8_t* bits) noexcept nogil:
    """All that a window of one pixel needs."""
    cdef Py_ssize_t row, at
    for row in range(rows):
        at = (row + 1) * pitch - LANES
        store(bits + at, load(bits + at) & load(fits + pitch - LANES))


cdef inline int counter_digits(Py_ssize_t height) noexcept nogil:
    cdef int digits = 0
    while (<Py_ssize_t>1 << digits) < height - 1:
        digits += 1
    return digits


cdef inline void and_down(
    const uint8_t* fits, Py_ssize_t shift, Py_ssize_t height, int digits, Py_ssize_t rows, Py_ssize_t pitch,
    const uint8_t* upcoming, const Py_ssize_t* offsets, uint8_t* counters, uint8_t* bits,
) noexcept nogil:
    """Finish the AND along each row, and keep the bits that end a run of `height` rows.

    Every column and template has a binary counter, stored a digit to a byte, of the unbroken rows above.
    It starts `height - 1` short of overflowing, and its overflow sticks in a flag until the run breaks.
    To start from zeros, digits are stored XOR their starting value.
    """
    cdef Bytes starts[64]
    cdef Bytes inside, carry, value, always = splat(255 if height == 1 else 0)
    cdef Py_ssize_t _row, col
    cdef uint8_t* counter
    cdef int digit
    for digit in range(digits):
        starts[digit] = splat(-(((1 - height) >> digit) & 1))
    for _row in range(rows):
        counter = counters
        for col in range(0, pitch, LANES):
            prefetch(upcoming + offsets[0])
            offsets += 1
            carry = inside = load(bits + col) & load(bits + col + shift) & load(fits + col)
            for digit in range(digits):
                value = load(counter)
                store(counter, (value ^ carry) & inside)
                carry &= value ^ starts[digit]
                counter += LANES
            value = (load(counter) | always) & inside
            store(counter, value | carry)
            store(bits + col, value)
            counter += LANES
        bits += pitch


cdef inline Bytes add_bits(Bytes a, Bytes b, Bytes* total) noexcept nogil:
    """A full adder on every bit: `total` keeps the sum's low digit, and the carry is returned."""
    cdef Bytes odd = a ^ b, carry = (a & b) | (odd & total[0])
    total[0] ^= odd
    return carry


cdef inline Bytes add_four(const uint8_t* bits, Bytes* ones, Bytes* twos) noexcept nogil:
    cdef Bytes carry = add_bits(load(bits), load(bits + LANES), ones)
    return add_bits(carry, add_bits(load(bits + 2 * LANES), load(bits + 3 * LANES), ones), twos)


cdef inline void count_bits(uint8_t* bits, Py_ssize_t size, int most, int templates, int64_t* counts) noexcept nogil:
    """Add up each of `most` bit positions. Adders shrink eight vectors to one before its bits are taken apart."""
    cdef Bytes eights[8]
    cdef Bytes ones, twos, fours, carry
    cdef Py_ssize_t at, start
    cdef int bit
    for at in range(size, round_up(size, 8 * LANES), LANES):
        store(bits + at, splat(0))
    for start in range(0, size, 31 * 8 * LANES):  # a byte holds 31 eights and a remainder
        ones = twos = fours = splat(0)
        for bit in range(most):
            eights[bit] = splat(0)
        for at in range(start, min(start + 31 * 8 * LANES, size), 8 * LANES):
            carry = add_four(bits + at, &ones, &twos)
            carry = add_bits(carry, add_four(bits + at + 4 * LANES, &ones, &twos), &fours)
            for bit in range(most):
                eights[bit] += (carry >> bit) & 1
        for bit in range(most):
            if bit < templates:
                carry = eights[bit] + eights[bit] + ((fours >> bit) & 1)
                carry = carry + carry + ((twos >> bit) & 1)
                counts[bit] += sum_bytes(carry + carry + ((ones >> bit) & 1))


cdef void copy_bits(
    const uint8_t* bits, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t pitch, const View* found, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows):
        memcpy(out + row * found.row_stride, bits + row * pitch, cols)


cdef void spread_bits(
    const uint8_t* bits, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t pitch, int templates, const View* found,
    uint8_t* out,
) noexcept nogil:
    cdef Py_ssize_t row, col
    cdef const uint8_t* source
    cdef uint8_t* target
    cdef uint8_t chosen
    cdef int bit
    for bit in range(templates):
        chosen = 1 << bit
        for row in range(rows):
            source = bits + row * pitch
            target = out + bit * found.channel_stride + row * found.row_stride
            for col in range(cols):
                target[col] = (source[col] & chosen) != 0
