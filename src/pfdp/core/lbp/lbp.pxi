# Local binary patterns over an image, as codes or as histograms.
# Uses: scratch, views, team, rows, tally, lbp_codes.

from libc.math cimport rint


cdef enum:
    LBP_STRETCH = 512  # values of a row done at a time, so that what the samples read stays in the fastest cache
    LBP_MAX_POINTS = 32  # the bits of a code; as in pfdp.kernels.lbp
    # The rows of a thread's piece: a base, and more for each row of the radius, since pieces overlap by that many.
    LBP_PIECE_ROWS = 64
    LBP_PIECE_PER_OVERLAP = 16


cdef extern from *:
    """
    #define LBP_FLOAT_NOISE 2.4e-7  /* twice float32's epsilon: the rounding that such an image's values may carry */
    #define LBP_PLACES 1e5          /* to a pixel: scikit-image rounds so, and samples on an axis fall on a pixel */
    """
    const double LBP_FLOAT_NOISE, LBP_PLACES


cdef struct Pattern:
    const double* offsets  # row and column of each sample, from the lowest bit
    int points
    LbpMethod method
    Border border


cdef struct Histograms:
    int64_t* counts  # by channel, cell row, cell column and bin
    Py_ssize_t bins, down, across


cdef struct LbpJob:
    View image
    const View* mask
    const View* out  # NULL for histograms
    Pattern pattern
    Histograms histograms
    Py_ssize_t reach
    Sample samples[LBP_MAX_POINTS]


cdef void fill_lbp_ring(int points, double radius, bint square, double* offsets) noexcept nogil:
    """Row and column of each sample. Rounding the unit circle to whole pixels gives the square."""
    cdef double angle, places = 1 if square else LBP_PLACES
    cdef int point
    for point in range(points):
        angle = 2 * M_PI * point / points
        offsets[2 * point] = rint(radius * -sin(angle) * places) / places
        offsets[2 * point + 1] = rint(radius * cos(angle) * places) / places


cdef int64_t count_lbp_bins(int method, int points) noexcept nogil:
    if method == LBP_UNIFORM:
        return points + 2  # from no ones to all ones, and the patterns that are not uniform
    if method == LBP_NRI_UNIFORM:
        return points * (points - 1) + 3  # each length of run at each place; no ones, all ones, and the rest
    return <int64_t>1 << points


cdef void code_row(
    const LbpJob* job, Real** lines, Py_ssize_t size, uint32_t* codes, float* variances
) noexcept nogil:
    """`size` is in whole vectors."""
    cdef uint32_t spare[LBP_STRETCH]
    cdef double sums[2][LBP_STRETCH]
    cdef Py_ssize_t at = 0, count, col, step = job.image.channels
    cdef int point, points = job.pattern.points
    cdef double noise = LBP_FLOAT_NOISE if job.image.itemsize == 4 else 0
    cdef double share = 1. / points
    while at < size:
        count = min(size - at, <Py_ssize_t>LBP_STRETCH) // FLOATS * FLOATS
        if job.pattern.method != LBP_VAR:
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


cdef void count_codes(const LbpJob* job, Py_ssize_t row, bint last, uint32_t* codes, Tally* tallies) noexcept nogil:
    """Count a row into one tally for each channel and cell column, which are emptied at the foot of a cell."""
    cdef Histograms plan = job.histograms
    cdef Py_ssize_t cols = job.image.cols, channels = job.image.channels, col, channel, cell, left, right
    cdef Py_ssize_t cell_row = ((row + 1) * plan.down - 1) // job.image.rows, step
    cdef uint32_t uncounted = plan.bins
    cdef const uint8_t* mask
    cdef Tally tally
    if job.mask != NULL:
        mask = job.mask.data + row * job.mask.row_stride
        step = job.mask.col_stride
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


cdef int lbp_band(const LbpJob* job, Py_ssize_t start, Py_ssize_t stop, Real gain) noexcept nogil:
    """`gain` is 1, in the type that the rows are worked in."""
    cdef Py_ssize_t reach = job.reach, channels = job.image.channels, size = job.image.cols * channels
    cdef Py_ssize_t margin = round_up((reach + 1) * channels, 16)
    cdef Py_ssize_t pitch = pitch_for(round_up(size, 16) + 2 * margin)
    cdef Py_ssize_t kept = min(2 * reach + 1, job.image.rows)  # rows in the ring
    cdef Py_ssize_t done = max(start - reach, 0)  # the next row to read into it
    cdef Py_ssize_t row, near, source, cell
    cdef Py_ssize_t cells = job.histograms.across * channels
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Real* ring = <Real*>take_zeros(&scratch, (kept + 1) * pitch * sizeof(Real)) + margin  # the last stays zero
    cdef Real** lines = <Real**>take(&scratch, (2 * reach + 2) * sizeof(Real*)) + reach
    cdef uint32_t* codes = <uint32_t*>take(&scratch, 4 * pitch)
    cdef Tally* tallies = <Tally*>take(&scratch, cells * sizeof(Tally))
    cdef Real* line
    if not scratch.failed:
        for cell in range(cells):
            tallies[cell] = take_tally(&scratch, job.histograms.bins)
    if scratch.failed:
        return release(&scratch)
    for near in range(-reach, reach + 2):
        lines[near] = ring + kept * pitch
    for row in range(start, stop):
        while done <= min(row + reach, job.image.rows - 1):
            line = ring + <uint32_t>done % <uint32_t>kept * pitch
            read_row(&job.image, done, gain, line)
            extend_row(line, job.image.cols, channels, reach, job.pattern.border)
            done += 1
        for near in range(-reach, reach + 1):
            source = border_index(row + near, job.image.rows, job.pattern.border)
            lines[near] = ring + (<uint32_t>source % <uint32_t>kept if source >= 0 else kept) * pitch
        code_row(job, lines, round_up(size, FLOATS), codes, <float*>codes)
        if job.out != NULL:
            write_codes(codes, size, job.out.itemsize, job.out.data + row * job.out.row_stride)
        else:
            count_codes(job, row, row + 1 == stop, codes, tallies)
    return release(&scratch)


cdef int lbp_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const LbpJob* job = <LbpJob*>argument
    cdef Py_ssize_t skipped = job.reach if job.out == NULL else 0
    if job.image.itemsize == 1 and job.pattern.method != LBP_VAR:
        return lbp_band(job, start + skipped, stop + skipped, <float>1)
    return lbp_band(job, start + skipped, stop + skipped, <double>1)


cdef int run_lbp(
    WorkQueue* queue, const View* image, const View* mask, Pattern pattern, Histograms histograms, const View* out
) noexcept nogil:
    cdef LbpJob job
    cdef int index
    job.image = image[0]
    job.mask = mask
    job.out = out
    job.pattern = pattern
    job.histograms = histograms
    job.reach = 0
    for index in range(pattern.points):
        job.samples[index] = place_sample(pattern.offsets[2 * index], pattern.offsets[2 * index + 1])
    for index in range(2 * pattern.points):
        job.reach = max(job.reach, <Py_ssize_t>ceil(fabs(pattern.offsets[index])))
    # Histograms leave out every pixel with a sample beyond the border.
    cdef Py_ssize_t rows = image.rows - 2 * job.reach if out == NULL else image.rows
    return parallel_for(queue, lbp_rows, &job, rows, LBP_PIECE_ROWS + LBP_PIECE_PER_OVERLAP * job.reach)


cdef api int lbp_codes(
    WorkQueue* queue, const View* image, const double* offsets, int points, int method, int border, const View* out
) noexcept nogil:
    """`out` has contiguous rows, of float32 for the variance or else of unsigned integers. `queue` may be NULL."""
    cdef Pattern pattern = Pattern(offsets, points, <LbpMethod>method, <Border>border)
    return run_lbp(queue, image, NULL, pattern, Histograms(NULL, 0, 0, 0), out)


cdef struct LbpOptions:
    Pattern pattern
    Histograms histograms
    Py_ssize_t stride  # in counts, from one image's histograms to the next's


cdef int lbp_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    cdef LbpOptions options = (<const LbpOptions*>argument)[0]
    options.histograms.counts += item.index * options.stride
    return run_lbp(queue, item.image, item.mask, options.pattern, options.histograms, item.out)


def lbp_ring(double radius, bint square, offsets):
    fill_lbp_ring(len(offsets), radius, square, <double*>address_of(offsets))


def lbp_bins(int method, int points):
    return count_lbp_bins(method, points)


def lbp(Team team, images, offsets, int method, int border, outs):
    cdef Pattern pattern = Pattern(<double*>address_of(offsets), len(offsets), <LbpMethod>method, <Border>border)
    cdef LbpOptions options = LbpOptions(pattern, Histograms(NULL, 0, 0, 0), 0)
    run_kernel(team, lbp_item, &options, images, None, outs)


def lbp_histogram(Team team, images, masks, offsets, int method, Py_ssize_t bins, tuple grid, counts):
    """`counts` is int64, with a row for each image."""
    cdef Pattern pattern = Pattern(<double*>address_of(offsets), len(offsets), <LbpMethod>method, BORDER_MIRROR)
    cdef View table = view_of(counts)
    cdef LbpOptions options = LbpOptions(
        pattern, Histograms(<int64_t*>table.data, bins, grid[0], grid[1]), table.row_stride // 8
    )
    run_kernel(team, lbp_item, &options, images, masks, None)
