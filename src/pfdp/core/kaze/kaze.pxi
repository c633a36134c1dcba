# KAZE, level by level. Only three levels are in memory at a time, and each point is described as soon as
# no later level can replace it. The strongest few of a small image are described last instead.
# Uses: scratch, views, team, rows, fed, diffusion, hessian, extrema, descriptor, strongest.

from cpython.pyport cimport PY_SSIZE_T_MAX


cdef enum:  # set by trial
    KAZE_PIECE_POINTS = 32  # of a thread's piece
    KAZE_PIECE_ROWS = 64
    # Points are described last where the levels hold at most this many pixels in all,
    KAZE_MOST_KEPT_PIXELS = 2000000
    KAZE_MOST_PIXELS_A_POINT = 400  # and there are at most this many for each point that is wanted


cdef extern from *:
    """
    #define KAZE_THRESHOLD 0.001f  /* the least response by default, as in OpenCV */
    #define KAZE_NOISE 1e-12f      /* the response of rounding errors on a flat or sloping area stays under this */
    """
    const float KAZE_THRESHOLD, KAZE_NOISE


cdef struct KazeOptions:
    Flow flow
    int sublevels, length
    bint upright
    float threshold  # the least response
    float weak_limit  # see `rival_of`
    Py_ssize_t most  # points to keep
    const Point* given  # sorted by level; NULL to detect
    Py_ssize_t given_count
    KazeFeatures* results  # for each image


cdef void set_selection(KazeOptions* options, float threshold, Py_ssize_t most) noexcept nogil:
    """Which points are kept. A negative `threshold` stands for none given, and so does a `most` of 0."""
    options.most = most if most else PY_SSIZE_T_MAX
    if threshold >= 0:
        options.threshold = options.weak_limit = max(threshold, KAZE_NOISE)
    else:
        # Weak points never displace those that the default finds, so the strongest N are the same N.
        options.threshold = KAZE_NOISE if most else KAZE_THRESHOLD
        options.weak_limit = KAZE_THRESHOLD


cdef struct DescriptorJob:
    const KazeOptions* options
    const DescriptorGrid* grid
    Plane gradient
    Point* points
    float* descriptors


cdef int describe_points(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const DescriptorJob* job = <DescriptorJob*>argument
    cdef int length = job.options.length
    cdef Py_ssize_t index
    for index in range(start, stop):
        describe_point(
            job.grid, job.gradient, job.options.upright, length, &job.points[index], job.descriptors + index * length
        )
    return 0


cdef int describe_range(
    WorkQueue* queue, const KazeOptions* options, Plane gradient, Py_ssize_t start, Py_ssize_t stop,
    KazeFeatures* features,
) noexcept nogil:
    cdef DescriptorGrid grid
    cdef DescriptorJob job = DescriptorJob(
        options, &grid, gradient, features.points + start, features.descriptors + start * options.length
    )
    fill_descriptor_grid(&grid)
    return parallel_for(queue, describe_points, &job, stop - start, KAZE_PIECE_POINTS)


# What a search for points works with.
cdef struct Detection:
    const KazeOptions* options
    const View* mask
    Plane responses[3]  # which the levels take in turn
    Plane* gradients  # likewise, unless there is one for each level
    int gradient_count
    PeakSearch search
    Candidates kept
    KazeFeatures* features


cdef inline bint describes_last(const Detection* job) noexcept nogil:
    return job.gradient_count > 3


cdef int finish_level(WorkQueue* queue, Detection* job, int level, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Take over a level's points from `start` to `stop` in `job.kept`."""
    cdef const KazeOptions* options = job.options
    cdef const View* mask = job.mask
    cdef KazeFeatures* features = job.features
    cdef Py_ssize_t index, row, col, first = features.count
    cdef Point point
    if make_room(features, stop - start, 0 if describes_last(job) else options.length):
        return -1
    for index in range(start, stop):
        point = job.kept.items[index].point
        row, col = <Py_ssize_t>(point.y + <float>0.5), <Py_ssize_t>(point.x + <float>0.5)
        if point.level >= 0 and point.size > 0:
            if mask == NULL or mask.data[row * mask.row_stride + col * mask.col_stride]:
                features.points[features.count] = point
                features.count += 1
    cdef float least = drop_weak(options.most, 0 if describes_last(job) else first, features)
    if least < 0:
        return -1
    if least > options.weak_limit:  # a weaker point can then neither be kept, nor displace one that is
        job.search.threshold = options.weak_limit
    if describes_last(job):
        return 0
    return describe_range(queue, options, job.gradients[level % 3], first, features.count, features)


cdef int describe_by_level(WorkQueue* queue, const Detection* job) noexcept nogil:
    cdef KazeFeatures* features = job.features
    cdef Py_ssize_t first = 0, index
    cdef int level
    if make_room(features, 0, job.options.length):
        return -1
    for index in range(1, features.count + 1):
        level = features.points[first].level
        if index == features.count or features.points[index].level != level:
            if describe_range(queue, job.options, job.gradients[level], first, index, features):
                return -1
            first = index
    return 0


cdef inline double sigma_of(const KazeOptions* options, int level) noexcept nogil:
    return sqrt(2 * options.flow.times[level])


cdef inline Py_ssize_t step_of(const KazeOptions* options, int level) noexcept nogil:
    return <Py_ssize_t>rintf(sigma_of(options, level))


cdef int advance_to_level(WorkQueue* queue, const KazeOptions* options, int level, Cycle* cycle) noexcept nogil:
    """Leave in `cycle.smooth` what `level` is derived from: the level before it, smoothed."""
    cdef const double* times = options.flow.times
    if level == 1:
        return 0
    if level > 1 and run_cycle(queue, times[level - 1] - times[level - 2], cycle):
        return -1
    return smooth_cycle(queue, cycle)


cdef int detect_points(WorkQueue* queue, Detection* job, Cycle* cycle) noexcept nogil:
    cdef const KazeOptions* options = job.options
    cdef int level, last = options.flow.count - 1, side
    cdef Py_ssize_t previous = 0, current  # where the points of the last two levels start in `job.kept`
    cdef KazeLevel place
    for level in range(last + 1):
        place = KazeLevel(step_of(options, level), job.gradients[level % job.gradient_count], job.responses[level % 3])
        if advance_to_level(queue, options, level, cycle):
            return -1
        if derive_level(queue, cycle.smooth, place, 0 < level < last, True):
            return -1
        if level < 2:
            continue
        for side in range(3):
            job.search.responses[side] = job.responses[(level - 2 + side) % 3]
        job.search.level = level - 1
        job.search.sigma = sigma_of(options, level - 1)
        current = job.kept.count
        if parallel_for(queue, search_rows, &job.search, cycle.smooth.rows, KAZE_PIECE_ROWS):
            return -1
        if thin_neighbours(&job.search, step_of(options, level - 1), options.weak_limit, previous, &job.kept):
            return -1
        if finish_level(queue, job, level - 2, previous, current):
            return -1
        previous = current
    if finish_level(queue, job, last - 1, previous, job.kept.count):
        return -1
    return describe_by_level(queue, job) if describes_last(job) else 0


cdef int describe_given(
    WorkQueue* queue, const KazeOptions* options, Cycle* cycle, Plane gradient, KazeFeatures* features
) noexcept nogil:
    cdef Py_ssize_t first
    cdef int level = 0
    if make_room(features, options.given_count, options.length):
        return -1
    memcpy(features.points, options.given, options.given_count * sizeof(Point))
    while features.count < options.given_count:
        first = features.count
        while features.count < options.given_count and options.given[features.count].level == level:
            features.count += 1
        if advance_to_level(queue, options, level, cycle):
            return -1
        if features.count > first:
            if derive_level(queue, cycle.smooth, KazeLevel(step_of(options, level), gradient, gradient), True, False):
                return -1
            if describe_range(queue, options, gradient, first, features.count, features):
                return -1
        level += 1
    return 0


cdef int count_gradients(const KazeOptions* options, const View* image) noexcept nogil:
    """On a small image, keeping each level's costs less than describing points that stronger ones then push out."""
    cdef Py_ssize_t pixels = image.rows * image.cols
    if options.given != NULL:
        return 1
    if options.most < pixels <= KAZE_MOST_KEPT_PIXELS // options.flow.count:
        if pixels <= KAZE_MOST_PIXELS_A_POINT * options.most:
            return options.flow.count
    return 3


cdef int kaze_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    cdef const KazeOptions* options = <const KazeOptions*>argument
    cdef Py_ssize_t rows = item.image.rows, cols = item.image.cols, row
    cdef int index, gradients = count_gradients(options, item.image), responses = 3 if options.given == NULL else 0
    cdef int count = 3 + responses + 2 * gradients  # three are for the diffusion, and a gradient takes the room of two
    cdef Cycle cycle
    cdef Detection job
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Plane* planes = <Plane*>take(&scratch, (count + gradients) * sizeof(Plane))
    job.search.by_row = <Candidates*>take_zeros(&scratch, rows * sizeof(Candidates))
    if not scratch.failed:
        take_planes(&scratch, rows + 1, cols, count, planes)
    if scratch.failed:
        return release(&scratch)
    for index in range(count):
        planes[index].rows = rows
    for index in range(responses):
        job.responses[index] = planes[3 + index]
    job.gradients, job.gradient_count = planes + count, gradients
    for index in range(gradients):
        job.gradients[index] = Plane(planes[3 + responses + 2 * index].data, rows + 1, 2 * cols + 2, 2 * planes.pitch)
    job.options, job.mask, job.features = options, item.mask, &options.results[item.index]
    job.kept = Candidates(NULL, 0, 0)
    job.search.sublevels = options.sublevels
    job.search.threshold = options.threshold
    if start_cycle(queue, &options.flow, item, True, planes, &cycle):
        scratch.failed = True
    elif options.given == NULL:
        scratch.failed = detect_points(queue, &job, &cycle)
    else:
        scratch.failed = describe_given(queue, options, &cycle, job.gradients[0], job.features)
    for row in range(rows):
        free(job.search.by_row[row].items)
    free(job.kept.items)
    if release(&scratch):
        return -1
    return keep_strongest(options.most, options.length, job.features) if options.given == NULL else 0


def kaze(
    Team team, images, masks, tuple flow, int sublevels, int length, bint upright, float threshold, Py_ssize_t most,
    given,
):
    """For each image, the bytes of its points and of their descriptors."""
    cdef Py_ssize_t index, count = len(images)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef KazeOptions options = KazeOptions(
        flow_of(flow), sublevels, length, upright, 0, 0, 0, <Point*>address_of(given),
        0 if given is None else len(given), <KazeFeatures*>take_zeros(&scratch, count * sizeof(KazeFeatures)),
    )
    cdef KazeFeatures found
    check_status(-scratch.failed)
    set_selection(&options, threshold, most)
    try:
        run_kernel(team, kaze_item, &options, images, masks, None)
        results = []
        for index in range(count):
            found = options.results[index]
            results.append((
                (<char*>found.points)[:found.count * sizeof(Point)],
                (<char*>found.descriptors)[:4 * found.count * length],
            ))
        return results
    finally:
        for index in range(count):
            free_features(&options.results[index])
        release(&scratch)
