# Sliding-window range matching. Each pixel becomes a byte with one bit for each of eight templates;
# the window is then an AND along the row and a run count down the column, on all eight bits at once.
# Uses: scratch, views, team, planes, match_bits.

cdef enum:
    MATCH_STRIP_BYTES = 6144  # of each plane, so that all of a strip stays in the first-level cache
    MATCH_GROUPS_AT_ONCE = 32  # bounds the run counters' memory; the image is read once for this many bytes
    # The rows of a thread's piece: a base, and more for each row of the window, since pieces overlap by that many.
    MATCH_PIECE_ROWS = 128
    MATCH_PIECE_PER_OVERLAP = 16


cdef int scan_windows(
    const View* image, const View* mask, const uint8_t* low, const uint8_t* high, Py_ssize_t templates,
    Py_ssize_t height, Py_ssize_t width, const uint8_t* next_image, int64_t* counts, const View* found, bint packed,
) noexcept nogil:
    """`match_windows`. If `packed`, `found` has a channel for each eight templates, with a bit for each."""
    cdef Py_ssize_t channels = image.channels, pitch = round_up(image.cols, LANES)
    # Strips are equal, so that the last can fetch all of the next image's first.
    cdef Py_ssize_t strips = (image.rows - 1) // max(MATCH_STRIP_BYTES // pitch, 1) + 1
    cdef Py_ssize_t strip = (image.rows - 1) // strips + 1, plane_size = strip * pitch
    cdef Py_ssize_t first, top, rows, size, skipped, shift, group, channel, template, row
    cdef Py_ssize_t groups = min((templates + 7) // 8, <Py_ssize_t>MATCH_GROUPS_AT_ONCE)
    cdef int digits = counter_digits(height)
    cdef int members  # of a group: up to eight templates
    cdef Py_ssize_t counters_size = (digits + 1) * pitch
    cdef Py_ssize_t bits_size = plane_size + width + 8 * LANES
    cdef Py_ssize_t steps = (channels + 1) * pitch // LANES
    cdef Splitter pixels, mask_pixels
    cdef View source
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
    prepare_splitter(image, 0, &pixels)
    if mask != NULL:
        prepare_splitter(mask, 0, &mask_pixels)
    # Windows that start further right would read the padding and the next row.
    memset(fits, 0, pitch)
    memset(fits, 255, image.cols - width + 1)

    first = 0
    while first < templates:
        groups = min((templates - first + 7) // 8, <Py_ssize_t>MATCH_GROUPS_AT_ONCE)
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
            source = planar_rows(&pixels, top, rows, pitch, plane_size, planes)
            if mask != NULL:
                split_rows(&mask_pixels, top, rows, pitch, plane_size, planes + channels * plane_size)
            upcoming = image.data + (top + rows) * image.row_stride
            if top + rows == image.rows:
                upcoming = next_image if next_image != NULL else image.data
            for group in range(groups):
                template = first + 8 * group
                members = min(templates - template, 8)
                keep_in_range(source.data, source.row_stride, &tables[group * channels], members == 1, True, rows,
                              pitch, upcoming, offsets, bits)
                for channel in range(1, channels):
                    keep_in_range(source.data + channel * source.channel_stride, source.row_stride,
                                  &tables[group * channels + channel], members == 1, False, rows, pitch, upcoming,
                                  offsets + channel * (size // LANES), bits)
                if mask != NULL:
                    keep_in_mask(planes + channels * plane_size, size, bits)
                shift = and_along(width, size, bits)
                later = offsets + channels * (size // LANES)
                counter = counters + group * counters_size
                # Constant arguments, here and in the count, give the usual cases their own loops.
                if height == 1 and width == 1:
                    drop_padding(fits, rows, pitch, bits)
                elif digits == 0:
                    and_down(fits, shift, height, 0, rows, pitch, upcoming, later, counter, bits)
                else:
                    and_down(fits, shift, height, digits, rows, pitch, upcoming, later, counter, bits)
                if counts != NULL and members == 1:
                    count_bits(bits, size, 1, 1, counts + template)
                elif counts != NULL:
                    count_bits(bits, size, 8, members, counts + template)
                if found != NULL:
                    skipped = max(height - 1 - top, 0)  # a run that ends in these rows is too short
                    row = top + skipped - (height - 1)
                    if packed:
                        copy_bits(
                            bits + skipped * pitch, rows - skipped, image.cols - width + 1, pitch, found,
                            found.data + template // 8 * found.channel_stride + row * found.row_stride,
                        )
                    else:
                        spread_bits(
                            bits + skipped * pitch, rows - skipped, image.cols - width + 1, pitch, members, found,
                            found.data + template * found.channel_stride + row * found.row_stride,
                        )
            top += rows
        first += 8 * groups
    return release(&scratch)


cdef api int match_windows(
    const View* image, const View* mask, const uint8_t* low, const uint8_t* high, Py_ssize_t templates,
    Py_ssize_t height, Py_ssize_t width, const uint8_t* next_image, int64_t* counts, const View* found,
) noexcept nogil:
    """Add each template's matches to `counts`, and mark them in `found`, which has a channel for each.

    `mask`, `counts` and `found` may be NULL. The window must fit, and `found` has contiguous rows.
    `next_image` is only a hint for the cache: the pixels that the caller will match next, or NULL.
    """
    return scan_windows(image, mask, low, high, templates, height, width, next_image, counts, found, False)


cdef struct MatchJob:
    const uint8_t* low
    const uint8_t* high
    Py_ssize_t templates, height, width, top, left, bottom, right
    int64_t* counts
    Item item


cdef int match_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Match the windows whose top rows are `start` to `stop` of the region."""
    cdef const MatchJob* job = <MatchJob*>argument
    cdef Item item = job.item
    cdef View views[3]  # the image, the mask and the map
    cdef View* sources[3]
    cdef Py_ssize_t index, height = job.height, width = job.width
    cdef const uint8_t* next_image = NULL
    cdef Scratch scratch = Scratch(NULL, False)
    cdef int64_t* counts = <int64_t*>take_zeros(&scratch, 8 * job.templates) if job.counts != NULL else NULL
    # The result is the same either way round, so it runs along the axis that is closer in memory.
    cdef bint turn = llabs(item.image.row_stride) < llabs(item.image.col_stride)
    if item.out != NULL:
        turn = item.out.col_stride != 1
    sources[0], sources[1], sources[2] = item.image, item.mask, item.out
    for index in range(3):
        if sources[index] != NULL:
            views[index] = sources[index][0]
            sources[index] = &views[index]
            crop(&views[index], job.top + start, job.left, job.top + stop + height - 1, job.right)
            if turn:
                transpose(&views[index])
    if turn:
        height, width = width, height
    if item.index + 1 < item.count:
        next_image = item.image[1].data + job.top * item.image[1].row_stride + job.left * item.image[1].col_stride
    scratch.failed = scratch.failed or match_windows(
        sources[0], sources[1], job.low, job.high, job.templates, height, width, next_image, counts, sources[2]
    )
    if counts != NULL:
        for index in range(job.templates):
            add_count(job.counts + item.index * job.templates + index, counts[index])
    return release(&scratch)


cdef int match_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef MatchJob job = (<const MatchJob*>options)[0]
    job.item = item
    cdef Py_ssize_t starts = min(job.bottom, item.image.rows) - job.top - job.height + 1
    return parallel_for(queue, match_rows, &job, starts, MATCH_PIECE_ROWS + MATCH_PIECE_PER_OVERLAP * job.height)


cdef MatchJob match_options(tuple box, low, high, tuple window) except *:
    cdef MatchJob options
    options.top, options.left, options.bottom, options.right = box
    options.height, options.width = window
    options.low = <uint8_t*>address_of(low)
    options.high = <uint8_t*>address_of(high)
    options.templates = len(low)
    return options


def match(Team team, images, masks, tuple box, low, high, tuple window, counts, found):
    """Match within `box` of each image, into `counts` or `found`."""
    cdef MatchJob options = match_options(box, low, high, window)
    options.counts = <int64_t*>address_of(counts)
    run_kernel(team, match_item, &options, images, masks, found)
