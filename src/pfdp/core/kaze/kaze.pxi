# KAZE, level by level. Only three levels are in memory at a time, and each point is described as soon as
# no later level can replace it.
# Uses: scratch, views, team, rows, fed, diffusion, hessian, extrema, descriptor.

from libc.stdlib cimport qsort


cdef enum:  # of a thread's piece; set by trial
    KAZE_PIECE_POINTS = 32
    KAZE_PIECE_ROWS = 64


cdef struct KazeFeatures:
    Point* points
    float* descriptors
    Py_ssize_t count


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


cdef struct DescriptorJob:
    const KazeOptions* options
    Plane gradient
    Point* points
    float* descriptors


cdef int describe_points(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const DescriptorJob* job = <DescriptorJob*>argument
    cdef int length = job.options.length
    cdef Py_ssize_t index
    for index in range(start, stop):
        describe_point(
            job.gradient, job.options.upright, length, &job.points[index], job.descriptors + index * length
        )
    return 0


cdef int make_room(KazeFeatures* features, Py_ssize_t more, int length) noexcept nogil:
    cdef Py_ssize_t count = features.count + more + 1
    cdef void* points = realloc(features.points, count * sizeof(Point))
    if points != NULL:
        features.points = <Point*>points
    cdef void* descriptors = realloc(features.descriptors, 4 * (count * length + 1))
    if descriptors != NULL:
        features.descriptors = <float*>descriptors
    return -1 if points == NULL or descriptors == NULL else 0


cdef int describe_from(
    WorkQueue* queue, const KazeOptions* options, Plane gradient, Py_ssize_t first, KazeFeatures* features
) noexcept nogil:
    cdef DescriptorJob job = DescriptorJob(
        options, gradient, features.points + first, features.descriptors + first * options.length
    )
    return parallel_for(queue, describe_points, &job, features.count - first, KAZE_PIECE_POINTS)


cdef int stronger_first(const void* first, const void* second) noexcept nogil:
    cdef float a = (<const float*>first)[0], b = (<const float*>second)[0]
    return (a < b) - (a > b)


cdef int drop_weak(Py_ssize_t most, Py_ssize_t first, KazeFeatures* features) noexcept nogil:
    """Of the points from `first` on, drop those that cannot be among the `most` strongest."""
    cdef Py_ssize_t index, count = first
    cdef Scratch scratch = Scratch(NULL, False)
    cdef float* responses = <float*>take(&scratch, 4 * features.count)
    if not scratch.failed:
        for index in range(features.count):
            responses[index] = features.points[index].response
        qsort(responses, features.count, 4, stronger_first)
        for index in range(first, features.count):
            if features.points[index].response >= responses[most - 1]:
                features.points[count] = features.points[index]
                count += 1
        features.count = count
    return release(&scratch)


cdef int finish_level(
    WorkQueue* queue, const KazeOptions* options, Plane gradient, const Candidate* kept, Py_ssize_t count,
    const View* mask,
    KazeFeatures* features,
) noexcept nogil:
    cdef Py_ssize_t index, row, col, first = features.count
    cdef Point point
    if make_room(features, count, options.length):
        return -1
    for index in range(count):
        point = kept[index].point
        row, col = <Py_ssize_t>(point.y + <float>0.5), <Py_ssize_t>(point.x + <float>0.5)
        if point.level >= 0 and point.size > 0:
            if mask == NULL or mask.data[row * mask.row_stride + col * mask.col_stride]:
                features.points[features.count] = point
                features.count += 1
    if features.count > options.most and drop_weak(options.most, first, features):
        return -1
    return describe_from(queue, options, gradient, first, features)


cdef inline double sigma_of(const KazeOptions* options, int level) noexcept nogil:
    return sqrt(2 * options.flow.times[level])


cdef int advance_to_level(WorkQueue* queue, const KazeOptions* options, int level, Cycle* cycle) noexcept nogil:
    """Leave in `cycle.smooth` what `level` is derived from: the level before it, smoothed."""
    cdef const double* times = options.flow.times
    if level == 1:
        return 0
    if level > 1 and run_cycle(queue, times[level - 1] - times[level - 2], cycle):
        return -1
    return smooth_cycle(queue, cycle)


cdef int detect_points(
    WorkQueue* queue, const KazeOptions* options, Cycle* cycle, KazeLevel* levels, const View* mask, PeakSearch* search,
    Candidates* kept, KazeFeatures* features,
) noexcept nogil:
    """`levels` has three places, which the levels take in turn."""
    cdef int level, last = options.flow.count - 1, side
    cdef Py_ssize_t previous = 0, current  # where the points of the last two levels start in `kept`
    cdef Plane gradient
    for level in range(last + 1):
        levels[level % 3].step = <Py_ssize_t>rintf(sigma_of(options, level))
        if advance_to_level(queue, options, level, cycle):
            return -1
        if derive_level(queue, cycle.smooth, levels[level % 3], 0 < level < last, True):
            return -1
        if level < 2:
            continue
        for side in range(3):
            search.responses[side] = levels[(level - 2 + side) % 3].response
        search.level = level - 1
        search.sigma = sigma_of(options, level - 1)
        current = kept.count
        if parallel_for(queue, search_rows, search, cycle.smooth.rows, KAZE_PIECE_ROWS):
            return -1
        if thin_neighbours(search, levels[(level - 1) % 3].step, options.weak_limit, previous, kept):
            return -1
        gradient = levels[(level - 2) % 3].gradient
        if finish_level(queue, options, gradient, kept.items + previous, current - previous, mask, features):
            return -1
        previous = current
    gradient = levels[(last - 1) % 3].gradient
    return finish_level(queue, options, gradient, kept.items + previous, kept.count - previous, mask, features)


cdef int describe_given(
    WorkQueue* queue, const KazeOptions* options, Cycle* cycle, KazeLevel place, KazeFeatures* features
) noexcept nogil:
    cdef Py_ssize_t first
    cdef int level = 0
    if make_room(features, options.given_count, options.length):
        return -1
    memcpy(features.points, options.given, options.given_count * sizeof(Point))
    while features.count < options.given_count:
        first = features.count
        place.step = <Py_ssize_t>rintf(sigma_of(options, level))
        while features.count < options.given_count and options.given[features.count].level == level:
            features.count += 1
        if advance_to_level(queue, options, level, cycle):
            return -1
        if features.count > first:
            if derive_level(queue, cycle.smooth, place, True, False):
                return -1
            if describe_from(queue, options, place.gradient, first, features):
                return -1
        level += 1
    return 0


cdef int kaze_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    cdef const KazeOptions* options = <const KazeOptions*>argument
    cdef Py_ssize_t rows = item.image.rows, cols = item.image.cols, row
    cdef int index, places = 3 if options.given == NULL else 1
    cdef Plane planes[12]  # three for the diffusion, and three for each place
    cdef KazeLevel levels[3]
    cdef Cycle cycle
    cdef PeakSearch search
    cdef Candidates kept = Candidates(NULL, 0, 0)
    cdef KazeFeatures* features = &options.results[item.index]
    cdef Scratch scratch = Scratch(NULL, False)
    take_planes(&scratch, rows + 1, cols, 3 + 3 * places, planes)
    search.by_row = <Candidates*>take_zeros(&scratch, rows * sizeof(Candidates))
    if scratch.failed:
        return release(&scratch)
    for index in range(3 + 3 * places):
        planes[index].rows = rows
    for index in range(places):  # a gradient takes the room of two planes
        levels[index].response = planes[3 + 3 * index]
        levels[index].gradient = Plane(planes[4 + 3 * index].data, rows + 1, 2 * cols + 2, 2 * planes[0].pitch)
    search.sublevels = options.sublevels
    search.threshold = options.threshold
    if start_cycle(queue, &options.flow, item, True, planes, &cycle):
        scratch.failed = True
    elif options.given == NULL:
        scratch.failed = detect_points(queue, options, &cycle, levels, item.mask, &search, &kept, features)
    else:
        scratch.failed = describe_given(queue, options, &cycle, levels[0], features)
    for row in range(rows):
        free(search.by_row[row].items)
    free(kept.items)
    return release(&scratch)


def kaze(
    Team team, images, masks, tuple flow, int sublevels, int length, bint upright, float threshold,
    float weak_limit, Py_ssize_t most, given,
):
    """For each image, the bytes of its points and of their descriptors."""
    cdef Py_ssize_t index, count = len(images)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef KazeOptions options = KazeOptions(
        flow_of(flow), sublevels, length, upright, threshold, weak_limit, most, <Point*>address_of(given),
        0 if given is None else len(given), <KazeFeatures*>take_zeros(&scratch, count * sizeof(KazeFeatures)),
    )
    cdef KazeFeatures found
    check_status(-scratch.failed)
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
            free(options.results[index].points)
            free(options.results[index].descriptors)
        release(&scratch)
