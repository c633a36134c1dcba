# Local binary patterns over an image, as codes or as histograms.

cdef enum:
    STRETCH = 512  # values of a row done at a time, so that what the samples read stays in the fastest cache


cdef struct Pattern:
    const double* offsets  # row and column of each sample, from the lowest bit
    int points
    Method method
    Border border


cdef struct Histograms:
    int64_t* counts  # by channel, cell row, cell column and bin
    Py_ssize_t bins, down, across


cdef struct Texture:
    View image
    const View* mask
    const View* out  # NULL for histograms
    Pattern pattern
    Histograms histograms
    Py_ssize_t reach
    Sample samples[32]


cdef void code_row(
    const Texture* job, Real** lines, Py_ssize_t size, uint32_t* codes, float* variances
) noexcept nogil:
    """`size` is in whole vectors."""
    cdef uint32_t spare[STRETCH]
    cdef double sums[2][STRETCH]
    cdef Py_ssize_t at = 0, count, col, step = job.image.channels
    cdef int point, points = job.pattern.points
    cdef double noise = 2.4e-7 if job.image.itemsize == 4 else 0, share = 1. / points
    while at < size:
        count = min(size - at, <Py_ssize_t>STRETCH) // FLOATS * FLOATS
        if job.pattern.method != VARIANCE:
            memset(codes + at, 0, 4 * count)
            for point in range(points):
                compare_sample(lines, at, step, &job.samples[point], noise, count, 1U << point, codes + at)
            number_codes(job.pattern.method, points, count, codes + at, spare)
        elif Real is double:
            memset(sums, 0, sizeof(sums))
            for point in range(points):
                add_sample(<double**>lines, at, step, &job.samples[point], count, sums[0], sums[1])
            for col in range(count):
                variances[at + col] = max((sums[1][col] - sums[0][col] * sums[0][col] * share) * share, 0.)
        at += count


cdef void write_codes(const uint32_t* codes, Py_ssize_t size, Py_ssize_t itemsize, uint8_t* out) noexcept nogil:
    cdef Py_ssize_t col
    if itemsize == 1:
        for col in range(size):
            out[col] = codes[col]
    elif itemsize == 2:
        for col in range(size):
            (<uint16_t*>out)[col] = codes[col]
    else:
        memcpy(out, codes, 4 * size)


cdef void count_codes(const Texture* job, Py_ssize_t row, bint last, uint32_t* codes, Tally* tallies) noexcept nogil:
    """Count a row into one tally for each channel and cell column, which are emptied at the foot of a cell."""
    cdef Histograms plan = job.histograms
    cdef Py_ssize_t cols = job.image.cols, channels = job.image.channels, col, channel, cell, left, right
    cdef Py_ssize_t cell_row = ((row + 1) * plan.down - 1) // job.image.rows, step
    cdef uint32_t uncounted = plan.bins
    cdef const uint8_t* mask
    cdef Tally tally
    if job.mask != NULL:
        mask, step = job.mask.data + row * job.mask.row_stride, job.mask.col_stride
        if channels == 1 and step == 1:
            for col in range(cols):
                codes[col] = codes[col] if mask[col] else uncounted
        else:
            for channel in range(channels):
                for col in range(cols):
                    codes[col * channels + channel] = codes[col * channels + channel] if mask[col * step] else uncounted
    last = last or row + 1 == (cell_row + 1) * job.image.rows // plan.down
    for cell in range(plan.across):
        left = max(cell * cols // plan.across, job.reach)
        right = min((cell + 1) * cols // plan.across, cols - job.reach)
        for channel in range(channels):
            tally = tallies[cell * channels + channel]
            tally_row(tally, codes + left * channels + channel, max(right - left, 0), channels)
            if last:
                flush_tally(tally, plan.counts + ((channel * plan.down + cell_row) * plan.across + cell) * plan.bins)


cdef int texture_band(const Texture* job, Py_ssize_t start, Py_ssize_t stop, Real one) noexcept nogil:
    cdef Py_ssize_t reach = job.reach, channels = job.image.channels, size = job.image.cols * channels
    cdef Py_ssize_t margin = round_up((reach + 1) * channels, 16), pitch = pitch_for(round_up(size, 16) + 2 * margin)
    cdef Py_ssize_t kept = min(2 * reach + 1, job.image.rows), done = max(start - reach, 0), row, near, source
    cdef Py_ssize_t cells = job.histograms.across * channels
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Real* ring = <Real*>take_zeros(&scratch, (kept + 1) * pitch * sizeof(Real)) + margin  # the last stays zero
    cdef Real** lines = <Real**>take(&scratch, (2 * reach + 2) * sizeof(Real*)) + reach
    cdef uint32_t* codes = <uint32_t*>take(&scratch, 4 * pitch)
    cdef Tally* tallies = <Tally*>take(&scratch, cells * sizeof(Tally))
    cdef Real* line
    for near in range(cells if not scratch.failed else 0):
        tallies[near] = take_tally(&scratch, job.histograms.bins)
    if scratch.failed:
        return release(&scratch)
    for near in range(-reach, reach + 2):
        lines[near] = ring + kept * pitch
    for row in range(start, stop):
        while done <= min(row + reach, job.image.rows - 1):
            line = ring + <uint32_t>done % <uint32_t>kept * pitch
            read_row(&job.image, done, one, line)
            extend_row(line, job.image.cols, channels, reach, job.pattern.border)
            done += 1
        for near in range(-reach, reach + 1):
            source = inside(row + near, job.image.rows, job.pattern.border)
            lines[near] = ring + (<uint32_t>source % <uint32_t>kept if source >= 0 else kept) * pitch
        code_row(job, lines, round_up(size, FLOATS), codes, <float*>codes)
        if job.out != NULL:
            write_codes(codes, size, job.out.itemsize, job.out.data + row * job.out.row_stride)
        else:
            count_codes(job, row, row + 1 == stop, codes, tallies)
    return release(&scratch)


cdef int texture_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const Texture* job = <Texture*>argument
    cdef Py_ssize_t skipped = job.reach if job.out == NULL else 0
    if job.image.itemsize == 1 and job.pattern.method != VARIANCE:
        return texture_band(job, start + skipped, stop + skipped, <float>1)
    return texture_band(job, start + skipped, stop + skipped, <double>1)


cdef int run_texture(
    Crew* crew, const View* image, const View* mask, Pattern pattern, Histograms histograms, const View* out
) noexcept nogil:
    cdef Texture job
    cdef int index
    job.image, job.mask, job.out, job.pattern, job.histograms, job.reach = image[0], mask, out, pattern, histograms, 0
    for index in range(pattern.points):
        job.samples[index] = place_sample(pattern.offsets[2 * index], pattern.offsets[2 * index + 1])
    for index in range(2 * pattern.points):
        job.reach = max(job.reach, <Py_ssize_t>ceil(fabs(pattern.offsets[index])))
    # Histograms leave out every pixel with a sample beyond the border.
    return spread(crew, texture_rows, &job, image.rows - (2 * job.reach if out == NULL else 0), 64 + 16 * job.reach)


cdef api int lbp_codes(
    Crew* crew, const View* image, const double* offsets, int points, int method, int border, const View* out
) noexcept nogil:
    """`out` has contiguous rows, of float32 for the variance or else of unsigned integers. `crew` may be NULL."""
    cdef Pattern pattern = Pattern(offsets, points, <Method>method, <Border>border)
    return run_texture(crew, image, NULL, pattern, Histograms(NULL, 0, 0, 0), out)


cdef struct TextureOptions:
    Pattern pattern
    Histograms histograms
    Py_ssize_t stride  # in counts, from one image's histograms to the next's


cdef int texture_item(Crew* crew, const void* argument, Item item) noexcept nogil:
    cdef TextureOptions options = (<const TextureOptions*>argument)[0]
    options.histograms.counts += item.index * options.stride
    return run_texture(crew, item.image, item.mask, options.pattern, options.histograms, item.out)


def lbp(Team team, images, offsets, int method, int border, outs):
    cdef Pattern pattern = Pattern(<double*>address_of(offsets), len(offsets), <Method>method, <Border>border)
    cdef TextureOptions options = TextureOptions(pattern, Histograms(NULL, 0, 0, 0), 0)
    run_kernel(team, texture_item, &options, images, None, outs)


def lbp_histogram(Team team, images, masks, offsets, int method, Py_ssize_t bins, tuple grid, counts):
    """`counts` is int64, with a row for each image."""
    cdef Pattern pattern = Pattern(<double*>address_of(offsets), len(offsets), <Method>method, MIRROR)
    cdef View table = view_of(counts)
    cdef TextureOptions options = TextureOptions(
        pattern, Histograms(<int64_t*>table.data, bins, grid[0], grid[1]), table.row_stride // 8
    )
    run_kernel(team, texture_item, &options, images, masks, None)
