# Antialiased bicubic resizing of uint8 images, in integers, a band of LANES output rows at a time.
# A band is resized downwards and then transposed, so that resizing across is the same loop on whole vectors,
# whatever the number of channels.
# Uses: scratch, views, team, planes, resize_taps, resize_sums.

cdef enum:
    RESIZE_STRIP_BYTES = 65536  # of the input rows that one output row weighs: a part of the second-level cache
    RESIZE_WIDEST_PIXEL = 12  # bytes from one pixel to the next, up to which a row is read with its gaps


# How the bytes of one input row are read: as one run, or as one run for each channel.
cdef struct RowLayout:
    bint packed  # the row is first copied into a ring, since it has no such runs
    Py_ssize_t runs, run_size, run_pitch
    Py_ssize_t run_start  # from a row's first value to its first run's lowest byte
    Py_ssize_t col_step, channel_step, origin  # where a value lies among the runs, laid `run_pitch` apart


cdef struct ResizeJob:
    View image, out
    Taps down, across
    RowLayout layout


cdef RowLayout row_layout(const View* image) noexcept nogil:
    cdef Py_ssize_t along = (image.cols - 1) * image.col_stride
    cdef Py_ssize_t deep = (image.channels - 1) * image.channel_stride
    cdef bint planar = llabs(deep) >= RESIZE_WIDEST_PIXEL
    cdef RowLayout layout
    if planar:
        deep = 0
    layout.runs = image.channels if planar else 1
    layout.run_size = llabs(along) + llabs(deep) + 1
    layout.run_pitch = round_up(layout.run_size, 16)
    layout.run_start = min(along, 0) + min(deep, 0)
    layout.col_step = image.col_stride
    layout.channel_step = layout.run_pitch if planar else image.channel_stride
    layout.origin = -layout.run_start
    layout.packed = llabs(image.col_stride) > RESIZE_WIDEST_PIXEL or layout.run_size < LANES
    if layout.packed:
        layout.run_size = layout.run_pitch = round_up(image.cols * image.channels, LANES)
        layout.runs = 1
        layout.col_step = image.channels
        layout.channel_step = 1
        layout.run_start = layout.origin = 0
    return layout


cdef inline void copy_pixels(
    const uint8_t* source, Py_ssize_t source_step, Py_ssize_t source_depth,
    uint8_t* out, Py_ssize_t out_step, Py_ssize_t out_depth, Py_ssize_t cols, Py_ssize_t channels,
) noexcept nogil:
    """One row. A step goes to the next pixel, and a depth to the next channel."""
    cdef Py_ssize_t col, channel
    cdef bint whole_pixels = channels == 1 or source_depth == out_depth == 1
    if whole_pixels and source_step == out_step == channels:
        copy_row(source, cols * channels, out)
    elif whole_pixels and channels == 3:
        for col in range(cols):
            memcpy(out + col * out_step, source + col * source_step, 3)
    else:
        for channel in range(channels):
            for col in range(cols):
                out[col * out_step + channel * out_depth] = source[col * source_step + channel * source_depth]


cdef void resize_down(
    const ResizeJob* job, Py_ssize_t row, const uint8_t* source, const Py_ssize_t* row_offsets,
    Py_ssize_t start, Py_ssize_t stop, uint8_t* out,
) noexcept nogil:
    """The bytes from `start` to `stop` of one run, for one output row. It fetches what the next row adds."""
    cdef Filter filter = job.down.filters[row]
    cdef Filter following = job.down.filters[min(row + 1, job.out.rows - 1)]
    cdef const Py_ssize_t* offsets = row_offsets + filter.first
    cdef Py_ssize_t at = start, line, tap
    while at + SUMS_AT_ONCE * LANES <= stop:
        for tap in range(filter.count, following.first + following.count - filter.first):
            for line in range(0, SUMS_AT_ONCE * LANES, 64):
                prefetch(source + offsets[tap] + at + line)
        apply_filter(&filter, source + at, offsets, SUMS_AT_ONCE, LANES, out + at)
        at += SUMS_AT_ONCE * LANES
    while at < stop:
        at = min(at, job.layout.run_size - LANES)  # the last vector overlaps the one before it
        apply_filter(&filter, source + at, offsets, 1, 0, out + at)
        at += LANES


cdef void resize_strips(
    const ResizeJob* job, Py_ssize_t top, Py_ssize_t bottom, const Py_ssize_t* row_offsets, Py_ssize_t pitch,
    uint8_t* out,
) noexcept nogil:
    """A band's rows at the input's width. Four output rows read each input row, so a strip at a time stays cached."""
    cdef RowLayout layout = job.layout
    cdef Py_ssize_t strips = layout.run_size * job.down.most // RESIZE_STRIP_BYTES + 1
    cdef Py_ssize_t width = round_up(layout.run_size // strips + 1, SUMS_AT_ONCE * 64)
    cdef Py_ssize_t run, strip, row
    cdef const uint8_t* source
    for run in range(layout.runs):
        source = job.image.data + layout.run_start + run * job.image.channel_stride
        for strip in range((layout.run_size + width - 1) // width):
            for row in range(top, bottom):
                resize_down(job, row, source, row_offsets, strip * width, min((strip + 1) * width, layout.run_size),
                            out + (row - top) * pitch + run * layout.run_pitch)


cdef Py_ssize_t pack_rows(
    const ResizeJob* job, Py_ssize_t row, Py_ssize_t packed, const Py_ssize_t* row_offsets, uint8_t* ring
) noexcept nogil:
    """Copy the input rows that an output row weighs, from `packed` on. Returns where the next call starts."""
    cdef View image = job.image
    cdef Py_ssize_t stop = min(job.down.filters[row].first + job.down.filters[row].count, image.rows)
    cdef Py_ssize_t index
    for index in range(max(packed, job.down.filters[row].first), stop):
        copy_pixels(image.data + index * image.row_stride, image.col_stride, image.channel_stride,
                    ring + row_offsets[index], image.channels, 1, image.cols, image.channels)
    return max(stop, packed)


cdef void resize_across(
    const ResizeJob* job, const uint8_t* columns, const Py_ssize_t* col_offsets, uint8_t* out
) noexcept nogil:
    """Each vector of `columns` and of `out` holds one byte of every row in the band."""
    cdef Py_ssize_t col, channel, channels = job.out.channels, channel_step = job.layout.channel_step * LANES
    cdef Filter filter
    for col in range(job.out.cols):
        filter = job.across.filters[col]
        if channels == SUMS_AT_ONCE:
            apply_filter(&filter, columns, col_offsets + filter.first, SUMS_AT_ONCE, channel_step, out)
        else:
            for channel in range(channels):
                apply_filter(&filter, columns + channel * channel_step, col_offsets + filter.first, 1, 0,
                             out + channel * LANES)
        out += channels * LANES


cdef inline void interleave_halves(const Bytes* vectors, Bytes* out) noexcept nogil:
    cdef int index
    for index in range(8):
        out[2 * index] = interleave(vectors[index], vectors[index + 8], 0)
        out[2 * index + 1] = interleave(vectors[index], vectors[index + 8], 1)


cdef inline void transpose_blocks(Bytes* vectors) noexcept nogil:
    """Transposes each 16x16 square of bytes among 16 vectors. Four perfect shuffles do that."""
    cdef Bytes mixed[16]
    interleave_halves(vectors, mixed)
    interleave_halves(mixed, vectors)
    interleave_halves(vectors, mixed)
    interleave_halves(mixed, vectors)


cdef void rows_to_columns(const uint8_t* rows, Py_ssize_t pitch, Py_ssize_t size, uint8_t* columns) noexcept nogil:
    cdef Bytes vectors[16]
    cdef Py_ssize_t at, index
    for at in range(0, size, 16):
        for index in range(16):
            vectors[index] = load_blocks(rows + index * pitch + at, 16 * pitch)
        transpose_blocks(vectors)
        for index in range(16):
            store(columns + (at + index) * LANES, vectors[index])


cdef void columns_to_rows(const uint8_t* columns, Py_ssize_t size, Py_ssize_t pitch, uint8_t* rows) noexcept nogil:
    cdef Bytes vectors[16]
    cdef Py_ssize_t at, index
    for at in range(0, size, 16):
        for index in range(16):
            vectors[index] = load(columns + (at + index) * LANES)
        transpose_blocks(vectors)
        for index in range(16):
            store_blocks(rows + index * pitch + at, 16 * pitch, vectors[index])


cdef int resize_bands(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const ResizeJob* job = <ResizeJob*>argument
    cdef View image = job.image, out = job.out
    cdef RowLayout layout = job.layout
    cdef Py_ssize_t in_size = layout.runs * layout.run_pitch, out_size = round_up(out.cols * out.channels, 16)
    # An odd number of cache lines, so that a band's rows do not compete for the same places in the cache.
    cdef Py_ssize_t pitch = round_up(max(in_size, out_size), 64) | 64
    cdef Py_ssize_t ring_rows = min(job.down.most, image.rows), packed_rows = 0
    cdef Py_ssize_t band, top, bottom, row, index
    cdef Scratch scratch = Scratch(NULL, False)
    # One block for all three, which the allocator can hand out again without new page faults.
    cdef uint8_t* rows = <uint8_t*>take(&scratch, LANES * (pitch + in_size + out_size))
    cdef uint8_t* columns = rows + LANES * pitch
    cdef uint8_t* resized = columns + LANES * in_size
    cdef uint8_t* ring = <uint8_t*>take(&scratch, ring_rows * in_size) if layout.packed else NULL
    cdef Py_ssize_t* row_offsets = <Py_ssize_t*>take(&scratch, (image.rows + image.cols + 2) * sizeof(Py_ssize_t))
    if scratch.failed:
        return release(&scratch)
    cdef Py_ssize_t* col_offsets = row_offsets + image.rows + 1
    for index in range(image.rows):
        row_offsets[index] = index % ring_rows * in_size if layout.packed else index * image.row_stride
    for index in range(image.cols):
        col_offsets[index] = (layout.origin + index * layout.col_step) * LANES
    row_offsets[image.rows] = row_offsets[image.rows - 1]
    col_offsets[image.cols] = col_offsets[image.cols - 1]

    for band in range(start, stop):
        top = band * LANES
        bottom = min(top + LANES, out.rows)
        if layout.packed:
            for row in range(top, bottom):
                packed_rows = pack_rows(job, row, packed_rows, row_offsets, ring)
                resize_down(job, row, ring, row_offsets, 0, layout.run_size, rows + (row - top) * pitch)
        else:
            resize_strips(job, top, bottom, row_offsets, pitch, rows)
        rows_to_columns(rows, pitch, in_size, columns)
        resize_across(job, columns, col_offsets, resized)
        columns_to_rows(resized, out_size, pitch, rows)
        for row in range(top, bottom):
            copy_pixels(rows + (row - top) * pitch, out.channels, 1, out.data + row * out.row_stride,
                        out.col_stride, out.channel_stride, out.cols, out.channels)
    return release(&scratch)


cdef ResizeJob plan_resize(Scratch* scratch, View image, Region region, View out) noexcept nogil:
    """Rows are read whole, so the image is first cut to the columns that the taps reach."""
    cdef ResizeJob job
    cdef Py_ssize_t col, left, right
    job.down = take_taps(scratch, region.top, region.bottom, image.rows, out.rows)
    job.across = take_taps(scratch, region.left, region.right, image.cols, out.cols)
    if not scratch.failed:
        left = job.across.filters[0].first
        right = 0
        for col in range(out.cols):
            right = max(right, job.across.filters[col].first + job.across.filters[col].count)
            job.across.filters[col].first -= left
        crop(&image, 0, left, image.rows, right)
    job.image = image
    job.out = out
    job.layout = row_layout(&image)
    return job


cdef inline Region whole_region(const View* image) noexcept nogil:
    return Region(0, 0, <float>image.rows, <float>image.cols)


cdef int resize_shared(WorkQueue* queue, View image, Region region, View out) noexcept nogil:
    """Fill `out`, which may have any strides, from a region of `image`."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef ResizeJob job = plan_resize(&scratch, image, region, out)
    scratch.failed = scratch.failed or parallel_for(queue, resize_bands, &job, (out.rows + LANES - 1) // LANES, 1)
    return release(&scratch)


cdef inline int resize_region(View image, Region region, View out) noexcept nogil:
    """`resize_shared` on this thread."""
    return resize_shared(NULL, image, region, out)


cdef int resize_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef Region region = (<const Region*>options)[0] if options != NULL else whole_region(item.image)
    return resize_shared(queue, item.image[0], region, item.out[0])


def resize(Team team, images, region, outs):
    """`region` is four float32 numbers, or None for the whole of each image."""
    run_kernel(team, resize_item, address_of(region), images, None, outs)
