# The separable Gaussian filter, which KAZE, the diffusion and Frangi share.
# Uses: scratch, views, team, rows.

cdef enum:
    GAUSSIAN_ROWS = 8  # output rows made together, so that the rows that they share are read from the fastest cache
    GAUSSIAN_SIGMAS = 4  # where the kernel is cut, as in SciPy
    # The rows of a thread's piece: a base, and more for each row of the radius, since pieces overlap by that many.
    GAUSSIAN_PIECE_ROWS = 64
    GAUSSIAN_PIECE_PER_OVERLAP = 32


cdef struct BlurJob:
    View image
    float gain
    double sigma
    Py_ssize_t radius
    Border border
    float* out
    Py_ssize_t pitch


cdef inline void convolve_vectors(
    float** lines, Py_ssize_t at, Py_ssize_t step, const float* weights, Py_ssize_t radius, float* out
) noexcept nogil:
    """Four vectors of a symmetric filter: along `lines[0]` with taps `step` apart, or across lines if that is 0."""
    cdef Floats sums[4]
    cdef const float* before
    cdef const float* after
    cdef Py_ssize_t tap, part
    for part in range(4):
        sums[part] = weights[0] * floats(lines[0] + at + part * FLOATS)
    for tap in range(1, radius + 1):
        before = lines[0] + at - tap * step if step else lines[-tap] + at
        after = lines[0] + at + tap * step if step else lines[tap] + at
        for part in range(4):
            sums[part] += weights[tap] * (floats(before + part * FLOATS) + floats(after + part * FLOATS))
    for part in range(4):
        store_floats(out + part * FLOATS, sums[part])


cdef void fill_gaussian(double sigma, Py_ssize_t radius, float* weights) noexcept nogil:
    cdef double total = 1
    cdef Py_ssize_t tap
    for tap in range(1, radius + 1):
        total += 2 * exp(-0.5 * tap * tap / (sigma * sigma))
    weights[0] = 1 / total
    for tap in range(1, radius + 1):
        weights[tap] = exp(-0.5 * tap * tap / (sigma * sigma)) / total


cdef int blur_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef BlurJob job = (<BlurJob*>argument)[0]
    cdef Py_ssize_t radius = job.radius, channels = job.image.channels, size = job.image.cols * channels
    cdef Py_ssize_t padded = round_up(size, 4 * FLOATS), margin = round_up(radius * channels, 16)
    cdef Py_ssize_t top, count, row, source, at
    cdef Py_ssize_t done = max(start - radius, 0)  # the next row to filter along its length
    cdef Py_ssize_t kept = min(2 * radius + GAUSSIAN_ROWS, job.image.rows)
    cdef float tail[4 * FLOATS]
    cdef float* target
    cdef const uint8_t* upcoming
    cdef const float* next_out
    cdef Plane ring  # rows filtered along their length, and last a row of zeros
    cdef Scratch scratch = Scratch(NULL, False)
    cdef float* line = <float*>take_zeros(&scratch, 4 * (padded + 2 * margin)) + margin
    cdef float* weights = <float*>take(&scratch, 4 * (radius + 1))
    cdef float** lines = <float**>take(&scratch, (2 * radius + GAUSSIAN_ROWS) * sizeof(float*)) + radius
    take_planes(&scratch, kept + 1, padded, 1, &ring)
    if scratch.failed:
        return release(&scratch)
    memset(row_of(ring, kept), 0, 4 * padded)
    fill_gaussian(job.sigma, radius, weights)
    cdef unsigned int mode = flush_subnormals()
    top = start
    while top < stop:
        count = min(stop - top, <Py_ssize_t>GAUSSIAN_ROWS)
        while done < min(top + count + radius, job.image.rows):
            read_row(&job.image, done, job.gain, line)
            extend_row(line, job.image.cols, channels, radius, job.border)
            target = row_of(ring, <uint32_t>done % <uint32_t>kept)
            upcoming = job.image.data + (done + 1) * job.image.row_stride
            next_out = job.out + (done - radius) * job.pitch
            for at in range(0, size, 4 * FLOATS):
                for row in range(0, 4 * FLOATS, 16):
                    prefetch(upcoming + (at + row) * job.image.itemsize)
                    prefetch(next_out + at + row)
                convolve_vectors(&line, at, max(channels, 1), weights, radius, target + at)
            done += 1
        for row in range(-radius, count + radius):
            source = border_index(top + row, job.image.rows, job.border)
            lines[row] = row_of(ring, <uint32_t>source % <uint32_t>kept if source >= 0 else kept)
        for at in range(0, size, 4 * FLOATS):
            for row in range(count):
                target = job.out + (top + row) * job.pitch + at
                convolve_vectors(lines + row, at, 0, weights, radius, target if at + 4 * FLOATS <= size else tail)
                if at + 4 * FLOATS > size:
                    memcpy(target, tail, 4 * (size - at))
        top += count
    restore_subnormals(mode)
    return release(&scratch)


cdef int blur(
    WorkQueue* queue, View image, float gain, double sigma, Py_ssize_t radius, Border border, Plane out
) noexcept nogil:
    cdef BlurJob job = BlurJob(image, gain, sigma, radius, border, out.data, out.pitch)
    return parallel_for(queue, blur_rows, &job, image.rows, GAUSSIAN_PIECE_ROWS + GAUSSIAN_PIECE_PER_OVERLAP * radius)


cdef inline Py_ssize_t radius_for(double sigma) noexcept nogil:
    return <Py_ssize_t>(<int>GAUSSIAN_SIGMAS * sigma + 0.5)


cdef api int gaussian_filter(
    WorkQueue* queue, const View* image, double sigma, int border, float* out
) noexcept nogil:
    """`out` is contiguous and of the image's shape. `queue` may be NULL."""
    cdef Plane plane = Plane(out, image.rows, image.cols, image.cols * image.channels)
    return blur(queue, image[0], 1, sigma, radius_for(sigma), <Border>border, plane)


cdef int gaussian_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef const BlurJob* chosen = <const BlurJob*>options
    return gaussian_filter(queue, item.image, chosen.sigma, chosen.border, <float*>item.out.data)


def gaussian(Team team, images, double sigma, int border, outs):
    cdef BlurJob options
    options.sigma = sigma
    options.border = <Border>border
    run_kernel(team, gaussian_item, &options, images, None, outs)
