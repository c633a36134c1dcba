# Sliding-window range matching. Each pixel becomes a byte with one bit for each of eight templates;
# the window is then an AND along the row and a run count down the column, on all eight bits at once.

cdef enum:
    STRIP_BYTES = 6144  # of each plane, so that all of a strip stays in the first-level cache
    GROUPS_AT_ONCE = 32  # bounds the run counters' memory; the image is read once for this many bytes


# Whether a byte is in range, for eight templates, as look-ups on its two halves. A bound is decided
# by the upper half unless that ties with the bound's, and the range is where exactly one bound is passed.
cdef struct RangeTables:
    Bytes decided, ties_low, reaches_low, ties_high, exceeds_high


cdef void fill_tables(
    const uint8_t* low, const uint8_t* high, int templates, Py_ssize_t channels, RangeTables* tables
) noexcept nogil:
    cdef Bytes half = load_blocks(b"\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17", 0), bit, start, stop
    cdef int template
    memset(tables, 0, sizeof(RangeTables))
    for template in range(templates):
        bit, start, stop = splat(1 << template), splat(low[0]), splat(high[0])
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
    cdef Py_ssize_t row, step, stride = ((image.cols * image.col_stride - 1) << 8) // (steps - 1)
    for step in range(steps):
        offsets[step] = (step * stride) >> 8
    for row in range(1, rows):
        for step in range(steps):
            offsets[row * steps + step] = offsets[step] + row * image.row_stride


cdef inline void keep_in_range(
    const uint8_t* plane, RangeTables tables, bint first, Py_ssize_t size, const uint8_t* upcoming,
    const Py_ssize_t* offsets, uint8_t* bits,
) noexcept nogil:
    cdef Bytes upper, lower, inside
    cdef Py_ssize_t at
    for at in range(0, size, LANES):
        prefetch(upcoming + offsets[0])
        offsets += 1
        upper = load(plane + at) >> 4
        lower = load(plane + at) & 15
        inside = (
            shuffle(tables.decided, upper)
            ^ (shuffle(tables.ties_low, upper) & shuffle(tables.reaches_low, lower))
            ^ (shuffle(tables.ties_high, upper) & shuffle(tables.exceeds_high, lower))
        )
        store(bits + at, inside if first else inside & load(bits + at))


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


cdef void count_bits(uint8_t* bits, Py_ssize_t size, int templates, int64_t* counts) noexcept nogil:
    """Add up each bit position. Adders shrink eight vectors to one before its bits are taken apart."""
    cdef Bytes eights[8]
    cdef Bytes ones, twos, fours, carry
    cdef Py_ssize_t at, start
    cdef int bit
    for at in range(size, round_up(size, 8 * LANES), LANES):
        store(bits + at, splat(0))
    for start in range(0, size, 31 * 8 * LANES):  # a byte holds 31 eights and a remainder
        ones = twos = fours = splat(0)
        for bit in range(8):
            eights[bit] = splat(0)
        for at in range(start, min(start + 31 * 8 * LANES, size), 8 * LANES):
            carry = add_four(bits + at, &ones, &twos)
            carry = add_bits(carry, add_four(bits + at + 4 * LANES, &ones, &twos), &fours)
            for bit in range(8):
                eights[bit] += (carry >> bit) & 1
        for bit in range(8):
            if bit < templates:
                carry = eights[bit] + eights[bit] + ((fours >> bit) & 1)
                carry = carry + carry + ((twos >> bit) & 1)
                counts[bit] += sum_bytes(carry + carry + ((ones >> bit) & 1))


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
            source, target = bits + row * pitch, out + bit * found.channel_stride + row * found.row_stride
            for col in range(cols):
                target[col] = (source[col] & chosen) != 0


cdef api int match_windows(
    const View* image, const View* mask, const uint8_t* low, const uint8_t* high, Py_ssize_t templates,
    Py_ssize_t height, Py_ssize_t width, const uint8_t* next_image, int64_t* counts, const View* found,
) noexcept nogil:
    """Add each template's matches to `counts`, and mark them in `found`, which has a channel for each.

    `mask`, `counts` and `found` may be NULL. The window must fit, and `found` has contiguous rows.
    `next_image` is only a hint for the cache: the pixels that the caller will match next, or NULL.
    """
    cdef Py_ssize_t channels = image.channels, pitch = round_up(image.cols, LANES)
    # Strips are equal, so that the last can fetch all of the next image's first.
    cdef Py_ssize_t strips = (image.rows - 1) // max(STRIP_BYTES // pitch, 1) + 1
    cdef Py_ssize_t strip = (image.rows - 1) // strips + 1, plane_size = strip * pitch
    cdef Py_ssize_t first, top, rows, size, skipped, shift, group, channel, template, row
    cdef Py_ssize_t groups = min((templates + 7) // 8, <Py_ssize_t>GROUPS_AT_ONCE)
    cdef int digits = counter_digits(height), members
    cdef Py_ssize_t counters_size = (digits + 1) * pitch, bits_size = plane_size + width + 8 * LANES
    cdef Py_ssize_t steps = (channels + 1) * pitch // LANES
    cdef Splitter pixels, mask_pixels
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* planes = <uint8_t*>take(&scratch, (channels + 1) * plane_size)
    cdef uint8_t* bits = <uint8_t*>take(&scratch, bits_size)
    cdef uint8_t* fits = <uint8_t*>take(&scratch, pitch)
    cdef uint8_t* counters = <uint8_t*>take(&scratch, groups * counters_size)
    cdef RangeTables* tables = <RangeTables*>take(&scratch, groups * channels * sizeof(RangeTables))
    cdef Py_ssize_t* offsets = <Py_ssize_t*>take(&scratch, strip * steps * sizeof(Py_ssize_t))
    cdef const uint8_t* upcoming
    cdef Py_ssize_t* later
    cdef uint8_t* counter
    if scratch.failed:
        return release(&scratch)
    plan_prefetch(image, strip, steps, offsets)
    prepare_splitter(image, &pixels)
    if mask != NULL:
        prepare_splitter(mask, &mask_pixels)
    # Windows that start further right would read the padding and the next row.
    memset(fits, 0, pitch)
    memset(fits, 255, image.cols - width + 1)

    first = 0
    while first < templates:
        groups = min((templates - first + 7) // 8, <Py_ssize_t>GROUPS_AT_ONCE)
        memset(counters, 0, groups * counters_size)
        for group in range(groups):
            template = first + 8 * group
            for channel in range(channels):
                fill_tables(low + template * channels + channel, high + template * channels + channel,
                            min(templates - template, 8), channels, &tables[group * channels + channel])
        top = 0
        while top < image.rows:
            rows = min(strip, image.rows - top)
            size = rows * pitch
            split_rows(&pixels, top, rows, pitch, plane_size, planes)
            if mask != NULL:
                split_rows(&mask_pixels, top, rows, pitch, plane_size, planes + channels * plane_size)
            upcoming = image.data + (top + rows) * image.row_stride
            if top + rows == image.rows:
                upcoming = next_image if next_image != NULL else image.data
            for group in range(groups):
                template = first + 8 * group
                members = min(templates - template, 8)
                keep_in_range(planes, tables[group * channels], True, size, upcoming, offsets, bits)
                for channel in range(1, channels):
                    keep_in_range(planes + channel * plane_size, tables[group * channels + channel], False,
                                  size, upcoming, offsets + channel * (size // LANES), bits)
                if mask != NULL:
                    keep_in_mask(planes + channels * plane_size, size, bits)
                shift = and_along(width, size, bits)
                later, counter = offsets + channels * (size // LANES), counters + group * counters_size
                if digits == 0:
                    and_down(fits, shift, height, 0, rows, pitch, upcoming, later, counter, bits)
                else:
                    and_down(fits, shift, height, digits, rows, pitch, upcoming, later, counter, bits)
                if counts != NULL:
                    count_bits(bits, size, members, counts + template)
                if found != NULL:
                    skipped = max(height - 1 - top, 0)  # a run that ends in these rows is too short
                    row = top + skipped - (height - 1)
                    spread_bits(
                        bits + skipped * pitch, rows - skipped, image.cols - width + 1, pitch, members, found,
                        found.data + template * found.channel_stride + row * found.row_stride,
                    )
            top += rows
        first += 8 * groups
    return release(&scratch)


def match(
    images, masks, Py_ssize_t start, Py_ssize_t stop, tuple box, low, high, tuple window, counts, found,
):
    """Match within `box` of images `start` to `stop`, into the same items of `counts` or `found`."""
    cdef Py_ssize_t index, top, left, bottom, right, height, width
    top, left, bottom, right = box
    height, width = window
    cdef View lows = view_of(low), highs = view_of(high)
    cdef int64_t* totals = <int64_t*>address_of(counts)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef View* image
    cdef View* mask
    cdef View* out
    cdef bint turn
    try:
        image, mask = views_of(&scratch, images, start, stop), views_of(&scratch, masks, start, stop)
        out = views_of(&scratch, found, start, stop)
        with nogil:
            for index in range(stop - start):
                crop(&image[index], top, left, bottom, right)
            for index in range(stop - start):
                # A count is the same either way round, so it runs along the axis that is closer in memory.
                turn = out == NULL and llabs(image[index].row_stride) < llabs(image[index].col_stride)
                if turn:
                    transpose(&image[index])
                if mask != NULL:
                    crop(&mask[index], top, left, bottom, right)
                    if turn:
                        transpose(&mask[index])
                if out != NULL:
                    crop(&out[index], top, left, bottom, right)
                scratch.failed |= match_windows(
                    &image[index], mask + index if mask != NULL else NULL, lows.data, highs.data, lows.rows,
                    width if turn else height, height if turn else width,
                    image[index + 1].data if start + index + 1 < stop else NULL,
                    totals + (start + index) * lows.rows if totals != NULL else NULL,
                    out + index if out != NULL else NULL,
                ) < 0
    finally:
        check(release(&scratch))
