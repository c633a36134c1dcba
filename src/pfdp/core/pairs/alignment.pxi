# Refines a rough transform with a grid of tracked spots, and judges it by how many of them then agree.
# The grid starts around the evidence for the transform, spreads as far as the images agree, and then goes down the
# pyramid to full size. Tiles are cut from the first image, which is the more distant view.
# The constants were set by trial.
# Uses: maths, views, team, resize_taps, matrices, least_squares, tile, spot.

cdef enum:
    ALIGNMENT_SPOTS = 200  # in a grid, roughly, for the best transform
    ALIGNMENT_MOST_SPOTS = 2 * ALIGNMENT_SPOTS
    ALIGNMENT_LEAST_SPACING = 6  # pixels between spots
    ALIGNMENT_PROBES = 24  # down and across a box, to find the part that the second image shows
    ALIGNMENT_ROUNDS = 6  # of spreading
    ALIGNMENT_REFITS = 5
    ALIGNMENT_FEWEST = 8  # spots for a fit
    ALIGNMENT_PIECE_SPOTS = 16


cdef extern from *:
    """
    #define ALIGNMENT_AGREEMENT 0.8  /* pixels of the current level */
    #define ALIGNMENT_SPREAD 0.5     /* of the evidence's size: how far past it the next grid reaches */
    #define ALIGNMENT_PROGRESS 1.15  /* spreading goes on while the agreeing area grows by this factor */
    """
    const double ALIGNMENT_AGREEMENT, ALIGNMENT_SPREAD, ALIGNMENT_PROGRESS


cdef struct Aligned:  # as in pfdp.matching.alignment
    Matrix matrix
    double support  # the area that agrees, in tiles, at the level where it was judged
    double share  # of the spots that were tried there, those that agree
    int64_t count
    double points[ALIGNMENT_MOST_SPOTS][4]  # those that agree, at the finest level: x, y in each image


cdef struct Alignment:
    Pyramid first, second
    Motion motion
    Py_ssize_t wanted  # spots, at most `ALIGNMENT_SPOTS`
    Matrix matrix
    Py_ssize_t level  # of the first image
    Py_ssize_t rows, cols  # of the grid
    double spacing  # in pixels of the level where it was laid
    Py_ssize_t reach  # how far a spot looks for a better tile
    Spot spots[ALIGNMENT_MOST_SPOTS]
    Link links[ALIGNMENT_MOST_SPOTS]


cdef inline Region no_region() noexcept nogil:
    return Region(1e30, 1e30, -1e30, -1e30)


cdef inline void cover(Region* box, double x, double y, double wide, double high) noexcept nogil:
    """Widen `box` to hold one of this size and centre."""
    box.top, box.bottom = min(box.top, y - high / 2), max(box.bottom, y + high / 2)
    box.left, box.right = min(box.left, x - wide / 2), max(box.right, x + wide / 2)


cdef inline double area_of_region(Region box) noexcept nogil:
    return max(<double>box.bottom - box.top, 0.) * max(<double>box.right - box.left, 0.)


cdef Region reach_from(const Alignment* job, Region evidence) noexcept nogil:
    """The box around the evidence in which the images overlap. It may be empty."""
    cdef const View* first = job.first.levels
    cdef const View* second = job.second.levels
    cdef double margin = ALIGNMENT_SPREAD * max(evidence.bottom - evidence.top, evidence.right - evidence.left)
    cdef double top = max(evidence.top - margin, 0.), left = max(evidence.left - margin, 0.)
    cdef double high = (min(evidence.bottom + margin, <double>first.rows) - top) / <int>ALIGNMENT_PROBES
    cdef double wide = (min(evidence.right + margin, <double>first.cols) - left) / <int>ALIGNMENT_PROBES
    cdef Region box = no_region()
    cdef double x, y
    cdef Mapped at
    cdef int row, col
    for row in range(ALIGNMENT_PROBES):
        for col in range(ALIGNMENT_PROBES):
            x, y = left + (col + 0.5) * wide, top + (row + 0.5) * high
            at = map_point(&job.matrix, x, y)
            if at.w > 0 and 0 <= at.x < second.cols and 0 <= at.y < second.rows:
                cover(&box, x, y, wide, high)
    return box


cdef void lay_spots(Alignment* job, Region box) noexcept nogil:
    """A grid over `box`, at the level where its tiles lie about side by side."""
    cdef double spacing = sqrt(area_of_region(box) / job.wanted)
    cdef Py_ssize_t row, col
    cdef Spot* spot
    job.level = job.rows = job.cols = job.reach = 0
    while spacing >= 1.25 * <int>TILE_SIDE and job.level + 1 < job.first.count:
        job.level += 1
        spacing /= 2
    job.spacing = max(spacing, <double><int>ALIGNMENT_LEAST_SPACING)
    cdef double scale = 1 << job.level, margin = TILE_SIDE + 2
    cdef double high = (box.bottom - box.top) / scale - margin, wide = (box.right - box.left) / scale - margin
    if high < 1 or wide < 1:
        return
    job.rows = min(<Py_ssize_t>(high / job.spacing) + 1, <Py_ssize_t>ALIGNMENT_SPOTS)
    job.cols = min(<Py_ssize_t>(wide / job.spacing) + 1, ALIGNMENT_MOST_SPOTS // job.rows)
    for row in range(job.rows):
        for col in range(job.cols):
            spot = &job.spots[row * job.cols + col]
            spot.top = <Py_ssize_t>(box.top / scale + 1 + high * (row + 0.5) / job.rows)
            spot.left = <Py_ssize_t>(box.left / scale + 1 + wide * (col + 0.5) / job.cols)


cdef void descend(Alignment* job) noexcept nogil:
    """Go to the next finer level, where each spot will take the best quarter of what its tile covered."""
    cdef Py_ssize_t index
    job.level -= 1
    job.reach = TILE_SIDE // 2
    for index in range(job.rows * job.cols):
        job.spots[index].top = 2 * job.spots[index].top + job.reach
        job.spots[index].left = 2 * job.spots[index].left + job.reach


cdef int track_spots(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef Alignment* job = <Alignment*>argument
    cdef const View* image = job.first.levels + job.level
    cdef Py_ssize_t index
    for index in range(start, stop):
        choose_tile(image, job.reach, &job.spots[index])
        track_spot(image, job.level, job.second, &job.matrix, &job.spots[index], &job.links[index])
    return 0


cdef bint refit(Alignment* job) noexcept nogil:
    """Reweighted least squares, with Geman and McClure's weights at a width that follows the median error."""
    cdef double errors[ALIGNMENT_MOST_SPOTS]
    cdef float tracked[ALIGNMENT_MOST_SPOTS]
    cdef Py_ssize_t _refit, index, found, count = job.rows * job.cols
    cdef double width, damping
    for _refit in range(ALIGNMENT_REFITS):
        found = 0
        for index in range(count):
            errors[index] = LINK_LOST
            if job.spots[index].tracked:
                errors[index] = tracked[found] = squared_error(&job.matrix, &job.links[index])
                found += 1
        if found < ALIGNMENT_FEWEST:
            return False
        width = 6 * max(ranked(tracked, found, found // 2), <float>0.5)
        for index in range(count):
            damping = width / (width + errors[index])
            job.links[index].weight = damping * damping if errors[index] < LINK_LOST / 2 else 0
        if not fit_links(job.links, count, job.motion, &job.matrix):
            return False
    return True


cdef Py_ssize_t align_level(WorkQueue* queue, Alignment* job) noexcept nogil:
    """Track the spots and refit. Returns how many then agree, or -1 if it was interrupted."""
    cdef Py_ssize_t index, count = 0
    cdef double du, dv, tolerance = ALIGNMENT_AGREEMENT * (1 << job.level)
    cdef const Link* link
    cdef Mapped at
    if parallel_for(queue, track_spots, job, job.rows * job.cols, ALIGNMENT_PIECE_SPOTS):
        return -1
    if not refit(job):
        return 0
    for index in range(job.rows * job.cols):
        if job.spots[index].sure:
            link = &job.links[index]
            at = map_point(&job.matrix, link.x, link.y)
            du, dv = at.x - link.u, at.y - link.v
            job.spots[index].agrees = du * du + dv * dv < tolerance * tolerance * area_gain(at)
            count += job.spots[index].agrees
    return count


cdef Py_ssize_t count_supported(const Alignment* job, Region* evidence) noexcept nogil:
    """The agreeing spots of which three neighbours agree too, since chance gives scattered ones, and their box."""
    cdef Py_ssize_t row, col, index, other_row, other_col, near, count = 0
    cdef double side = TILE_SIDE << job.level
    evidence[0] = no_region()
    for row in range(job.rows):
        for col in range(job.cols):
            index = row * job.cols + col
            near = 0
            for other_row in range(max(row - 1, 0), min(row + 2, job.rows)):
                for other_col in range(max(col - 1, 0), min(col + 2, job.cols)):
                    near += job.spots[other_row * job.cols + other_col].agrees
            if job.spots[index].agrees and near > 3:
                cover(evidence, job.links[index].x, job.links[index].y, side, side)
                count += 1
    return count


cdef void keep_points(const Alignment* job, Aligned* out) noexcept nogil:
    cdef Py_ssize_t index
    out.matrix = job.matrix
    out.count = 0
    for index in range(job.rows * job.cols):
        if job.spots[index].agrees:
            memcpy(out.points[out.count], &job.links[index], 4 * sizeof(double))
            out.count += 1


cdef Py_ssize_t count_tried(const Alignment* job) noexcept nogil:
    cdef Py_ssize_t index, count = 0
    for index in range(job.rows * job.cols):
        count += job.spots[index].tried
    return count


cdef int spread(WorkQueue* queue, Alignment* job, Region evidence, Aligned* out) noexcept nogil:
    """Returns whether `out` holds the last round, or -1 if it was interrupted."""
    cdef Region box, next_box = reach_from(job, evidence)
    cdef Py_ssize_t _round, agreeing, supported
    cdef double area, before = 0, step
    for _round in range(ALIGNMENT_ROUNDS):
        box = next_box
        lay_spots(job, box)
        agreeing = align_level(queue, job)
        if agreeing < 0:
            return -1
        supported = count_supported(job, &evidence)
        step = job.spacing * (1 << job.level)
        area = supported * step * step
        if area <= before / 2:
            return False
        keep_points(job, out)
        out.support = supported * min(job.spacing * job.spacing / <int>TILE_AREA, 1.)
        out.share = agreeing / <double>count_tried(job)
        next_box = reach_from(job, evidence)
        if area < ALIGNMENT_PROGRESS * before:
            break
        if out.share > 2 / 3. and area_of_region(next_box) < ALIGNMENT_PROGRESS * area_of_region(box):
            break
        before = area
    return True


cdef int align(WorkQueue* queue, Alignment* job, Region evidence, Aligned* out) noexcept nogil:
    """A level is dropped, with those below it, where far fewer spots agree: there, noise or blur hides the detail."""
    cdef Py_ssize_t agreeing
    cdef int is_current = spread(queue, job, evidence, out)
    while is_current > 0 and job.level > 0:
        descend(job)
        agreeing = align_level(queue, job)
        if agreeing < 0:
            return -1
        if 3 * agreeing < out.count or agreeing < ALIGNMENT_FEWEST:
            break
        keep_points(job, out)
    return min(is_current, 0)
