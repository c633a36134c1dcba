# Joins the runs of matching windows that touch, at a side or a corner, and measures each region that they form.
# Uses: scratch, team, match, runs.

cdef struct Component:
    int32_t parent  # the earlier one that it has joined, or itself
    int32_t top, left, bottom, right  # of the windows' places, half open
    int32_t area
    int64_t twice_col_sum, row_sum


cdef struct MatchedRegion:  # as in pfdp.kernels.regions
    int32_t template, area
    int32_t top, left, bottom, right
    double x, y


cdef struct ComponentJob:
    RunsJob runs
    Py_ssize_t least_area, first_template
    Growing* regions  # for each of the templates


cdef inline int32_t root_of(Component* components, int32_t index) noexcept nogil:
    while components[index].parent != index:
        components[index].parent = components[components[index].parent].parent
        index = components[index].parent
    return index


cdef inline void absorb(Component* whole, const Component* part) noexcept nogil:
    """The whole began no later than the part, so its top stays."""
    whole.left = min(whole.left, part.left)
    whole.right = max(whole.right, part.right)
    whole.bottom = max(whole.bottom, part.bottom)
    whole.area += part.area
    whole.twice_col_sum += part.twice_col_sum
    whole.row_sum += part.row_sum


cdef inline int32_t join_roots(Component* components, int32_t one, int32_t other) noexcept nogil:
    cdef int32_t earlier = min(one, other), later = max(one, other)
    if earlier != later:
        absorb(&components[earlier], &components[later])
        components[later].parent = earlier
    return earlier


cdef Py_ssize_t link_runs(
    const uint32_t* edges, Py_ssize_t runs, uint32_t pitch, int32_t* owners, Component* components
) noexcept nogil:
    """Returns the number of components, including those that have joined another."""
    cdef Py_ssize_t run, other, above = 0, count = 0
    cdef uint32_t start, stop, row_start = 0
    cdef int32_t owner, row = 0, left, right, length
    cdef Component piece
    for run in range(runs):
        start, stop = edges[2 * run], edges[2 * run + 1]
        while start >= row_start + pitch:
            row_start += pitch
            row += 1
        left, right, length = start - row_start, stop - row_start, stop - start
        piece = Component(
            count, row, left, row + 1, right, length, <int64_t>(left + right - 1) * length, <int64_t>row * length
        )
        while edges[2 * above + 1] + pitch < start:
            above += 1
        owner = -1
        other = above
        while edges[2 * other] + pitch <= stop:
            if owner < 0:
                owner = root_of(components, owners[other])
            else:
                owner = join_roots(components, owner, root_of(components, owners[other]))
            other += 1
        if owner < 0:
            owner = count
            components[count] = piece
            count += 1
        else:
            absorb(&components[owner], &piece)
        owners[run] = owner
    return count


cdef int list_regions(
    const ComponentJob* job, Py_ssize_t template, const Component* components, Py_ssize_t count
) noexcept nogil:
    cdef const MatchJob* match = &job.runs.match
    cdef Growing* regions = &job.regions[template]
    cdef Component each
    cdef Py_ssize_t index
    for index in range(count):
        each = components[index]
        if each.parent != index or each.area < job.least_area:
            continue
        if reserve(regions, 1, sizeof(MatchedRegion)):
            return -1
        (<MatchedRegion*>regions.items)[regions.count] = MatchedRegion(
            job.first_template + template, each.area,
            match.top + each.top, match.left + each.left,
            match.top + each.bottom + match.height - 1, match.left + each.right + match.width - 1,
            match.left + (each.twice_col_sum / <double>each.area + match.width - 1) / 2,
            match.top + each.row_sum / <double>each.area + (match.height - 1) / 2.,
        )
        regions.count += 1
    return 0


cdef int measure_template(const ComponentJob* job, Py_ssize_t template) noexcept nogil:
    cdef const Growing* bands = job.runs.edges + template
    cdef Py_ssize_t band, count = 0
    for band in range(job.runs.bands):
        count += bands[8 * band].count
    cdef Py_ssize_t runs = count // 2
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint32_t* edges = <uint32_t*>take(&scratch, 4 * count)
    cdef int32_t* owners = <int32_t*>take(&scratch, 4 * runs)
    cdef Component* components = <Component*>take(&scratch, runs * sizeof(Component))
    if scratch.failed:
        return release(&scratch)
    count = 0
    for band in range(job.runs.bands):
        memcpy(edges + count, bands[8 * band].items, 4 * bands[8 * band].count)
        count += bands[8 * band].count
    count = link_runs(edges, runs, job.runs.pitch, owners, components)
    scratch.failed = list_regions(job, template, components, count)
    return release(&scratch)


cdef int measure_templates(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t template
    for template in range(start, stop):
        if measure_template(<ComponentJob*>argument, template):
            return -1
    return 0


cdef int measure_eight(WorkQueue* queue, ComponentJob* job) noexcept nogil:
    cdef Py_ssize_t index
    cdef Scratch scratch = Scratch(NULL, False)
    job.runs.edges = <Growing*>take_zeros(&scratch, 8 * job.runs.bands * sizeof(Growing))
    if scratch.failed:
        return release(&scratch)
    scratch.failed = (
        parallel_for(queue, find_runs, &job.runs, job.runs.bands, 1)
        or parallel_for(queue, measure_templates, job, job.runs.match.templates, 1)
    )
    for index in range(8 * job.runs.bands):
        free(job.runs.edges[index].items)
    return release(&scratch)


cdef int regions_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    cdef const ComponentJob* options = <const ComponentJob*>argument
    cdef MatchJob match = options.runs.match
    cdef Py_ssize_t first, templates = match.templates
    cdef ComponentJob job
    match.item = item
    for first in range(0, templates, 8):
        match.templates = min(templates - first, 8)
        job = ComponentJob(
            plan_runs(match), options.least_area, first, options.regions + item.index * templates + first
        )
        if measure_eight(queue, &job):
            return -1
        match.low += 8 * item.image.channels
        match.high += 8 * item.image.channels
    return 0


def match_regions(Team team, images, masks, tuple box, low, high, tuple window, Py_ssize_t least_area):
    """For each image and then each template, the bytes of its regions."""
    cdef Py_ssize_t index, count = len(images) * len(low)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef ComponentJob options
    options.runs.match = match_options(box, low, high, window)
    options.least_area = least_area
    options.regions = <Growing*>take_zeros(&scratch, count * sizeof(Growing))
    check_status(-scratch.failed)
    try:
        run_kernel(team, regions_item, &options, images, masks, None)
        return [
            (<char*>options.regions[index].items)[:options.regions[index].count * sizeof(MatchedRegion)]
            for index in range(count)
        ]
    finally:
        for index in range(count):
            free(options.regions[index].items)
        release(&scratch)
