# KAZE, level by level. Only three levels are in memory at a time, and each point is described as soon as
# no later level can replace it.

from libc.stdlib cimport qsort


cdef struct Features:
    Point* points
    float* descriptors
    Py_ssize_t count


cdef struct Kaze:
    Flow flow
    int sublevels, length
    bint upright
    float threshold, firm  # see `rival_of`
    Py_ssize_t most
    const Point* given  # sorted by level; NULL to detect
    Py_ssize_t given_count
    Features* results  # for each image


cdef struct Description:
    const Kaze* options
    Plane gradient
    Point* points
    float* descriptors


cdef int describe_points(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const Description* job = <Description*>argument
    cdef int length = job.options.length
    cdef Py_ssize_t index
    for index in range(start, stop):
        describe_point(
            job.gradient, job.options.upright, length, &job.points[index], job.descriptors + index * length
        )
    return 0


cdef int make_room(Features* features, Py_ssize_t more, int length) noexcept nogil:
    cdef Py_ssize_t count = features.count + more + 1
    cdef void* points = realloc(features.points, count * sizeof(Point))
    if points != NULL:
        features.points = <Point*>points
    cdef void* descriptors = realloc(features.descriptors, 4 * (count * length + 1))
    if descriptors != NULL:
        features.descriptors = <float*>descriptors
    return -1 if points == NULL or descriptors == NULL else 0


cdef int describe_from(
    Crew* crew, const Kaze* options, Plane gradient, Py_ssize_t first, Features* features
) noexcept nogil:
    cdef Description job = Description(
        options, gradient, features.points + first, features.descriptors + first * options.length
    )
    return spread(crew, describe_points, &job, features.count - first, 32)


cdef int stronger_first(const void* one, const void* other) noexcept nogil:
    cdef float a = (<const float*>one)[0], b = (<const float*>other)[0]
    return (a < b) - (a > b)


cdef int drop_weak(Py_ssize_t most, Py_ssize_t first, Features* features) noexcept nogil:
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
    Crew* crew, const Kaze* options, Plane gradient, const Candidate* kept, Py_ssize_t count, const View* mask,
    Features* features,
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
    return describe_from(crew, options, gradient, first, features)


cdef inline double sigma_of(const Kaze* options, int level) noexcept nogil:
    return sqrt(2 * options.flow.times[level])


cdef int advance(Crew* crew, const Kaze* options, int level, Cycle* cycle) noexcept nogil:
    """Leave in `cycle.smooth` what `level` is derived from: the level before it, smoothed."""
    cdef const double* times = options.flow.times
    if level == 1:
        return 0
    if level > 1 and run_cycle(crew, times[level - 1] - times[level - 2], cycle):
        return -1
    return smooth_cycle(crew, cycle)


cdef int detect(
    Crew* crew, const Kaze* options, Cycle* cycle, Level* levels, const View* mask, Search* search,
    Candidates* kept, Features* features,
) noexcept nogil:
    """`levels` has three places, which the levels take in turn."""
    cdef int level, last = options.flow.count - 1, side
    cdef Py_ssize_t previous = 0, current
    for level in range(last + 1):
        levels[level % 3].step = <Py_ssize_t>rintf(sigma_of(options, level))
        if advance(crew, options, level, cycle):
            return -1
        if derive(crew, cycle.smooth, levels[level % 3], 0 < level < last, True):
            return -1
        if level < 2:
            continue
        for side in range(3):
            search.responses[side] = levels[(level - 2 + side) % 3].response
        search.level, search.sigma, current = level - 1, sigma_of(options, level - 1), kept.count
        if (
            spread(crew, search_rows, search, cycle.smooth.rows, 64)
            or thin(search, levels[(level - 1) % 3].step, options.firm, previous, kept)
            or finish_level(
                crew, options, levels[(level - 2) % 3].gradient, kept.items + previous, current - previous, mask,
                features,
            )
        ):
            return -1
        previous = current
    return finish_level(
        crew, options, levels[(last - 1) % 3].gradient, kept.items + previous, kept.count - previous, mask, features
    )


cdef int describe_given(
    Crew* crew, const Kaze* options, Cycle* cycle, Level place, Features* features
) noexcept nogil:
    cdef Py_ssize_t first
    cdef int level = 0
    if make_room(features, options.given_count, options.length):
        return -1
    memcpy(features.points, options.given, options.given_count * sizeof(Point))
    while features.count < options.given_count:
        first, place.step = features.count, <Py_ssize_t>rintf(sigma_of(options, level))
        while features.count < options.given_count and options.given[features.count].level == level:
            features.count += 1
        if advance(crew, options, level, cycle):
            return -1
        if features.count > first:
            if derive(crew, cycle.smooth, place, True, False):
                return -1
            if describe_from(crew, options, place.gradient, first, features):
                return -1
        level += 1
    return 0


cdef int kaze_item(Crew* crew, const void* argument, Item item) noexcept nogil:
    cdef const Kaze* options = <const Kaze*>argument
    cdef Py_ssize_t rows = item.image.rows, cols = item.image.cols, row
    cdef int index, places = 3 if options.given == NULL else 1
    cdef Plane planes[12]
    cdef Level levels[3]
    cdef Cycle cycle
    cdef Search search
    cdef Candidates kept = Candidates(NULL, 0, 0)
    cdef Features* features = &options.results[item.index]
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
    search.sublevels, search.threshold = options.sublevels, options.threshold
    scratch.failed = start_cycle(crew, &options.flow, item, True, planes, &cycle) or (
        detect(crew, options, &cycle, levels, item.mask, &search, &kept, features) if options.given == NULL
        else describe_given(crew, options, &cycle, levels[0], features)
    )
    for row in range(rows):
        free(search.by_row[row].items)
    free(kept.items)
    return release(&scratch)


def kaze(
    Team team, images, masks, tuple flow, int sublevels, int length, bint upright, float threshold, float firm,
    Py_ssize_t most, given,
):
    """For each image, the bytes of its points and of their descriptors."""
    cdef Py_ssize_t index, count = len(images)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Kaze options = Kaze(
        flow_of(flow), sublevels, length, upright, threshold, firm, most, <Point*>address_of(given),
        0 if given is None else len(given), <Features*>take_zeros(&scratch, count * sizeof(Features)),
    )
    cdef Features found
    check(-scratch.failed)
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
