# KAZE's keypoints: maxima of the response over space and scale, refined, with near neighbours thinned out.
# Uses: scratch, rows, diffusion.

from libc.stdlib cimport realloc


cdef enum:
    EXTREMA_BORDER_SIGMAS = 3  # the least distance of a point from the border, as in OpenCV
    EXTREMA_LEAST_CELL = 16  # pixels across a cell of the neighbours' grid, so that it is quick to clear


# The same fields as pfdp.kernels.keypoints.RECORD.
cdef struct Point:
    float x, y, size, angle, response
    int32_t level


cdef struct Candidate:
    Point point  # refined; its size is 0 if the fit failed, and its level is -1 once it is replaced
    int32_t row, col
    Py_ssize_t rank  # the place in OpenCV's list, which decides among several neighbours
    Py_ssize_t next  # in its cell of the grid, or -1


cdef struct Candidates:
    Candidate* items
    Py_ssize_t count, room


cdef int append_candidate(Candidates* found, Candidate candidate) noexcept nogil:
    cdef Py_ssize_t room = 2 * found.room + 4
    cdef void* grown
    if found.count == found.room:
        grown = realloc(found.items, room * sizeof(Candidate))
        if grown == NULL:
            return -1
        found.items = <Candidate*>grown
        found.room = room
    found.items[found.count] = candidate
    found.count += 1
    return 0


cdef struct PeakSearch:
    Plane responses[3]  # the levels below, at and above
    int level, sublevels
    float sigma, threshold
    Candidates* by_row


cdef void refine_candidate(const PeakSearch* search, Candidate* candidate) noexcept nogil:
    """Move to the peak of the quadratic through the 3x3x3 responses, if that is within one step."""
    cdef Py_ssize_t row = candidate.row, col = candidate.col, left = -1, down = search.responses[1].pitch
    cdef const float* under = row_of(search.responses[0], row) + col
    cdef const float* at = row_of(search.responses[1], row) + col
    cdef const float* over = row_of(search.responses[2], row) + col
    cdef double twice = 2. * at[0]
    # Central differences across, down and over scale.
    cdef double dx = (at[1] - at[left]) / 2.
    cdef double dy = (at[down] - at[-down]) / 2.
    cdef double ds = (over[0] - under[0]) / 2.
    cdef double xx = at[1] - twice + at[left]
    cdef double yy = at[down] - twice + at[-down]
    cdef double ss = over[0] - twice + under[0]
    cdef double xy = (at[down + 1] - at[down - 1]) / 4. - (at[1 - down] - at[-1 - down]) / 4.
    cdef double xs = (over[1] - over[left]) / 4. - (under[1] - under[left]) / 4.
    cdef double ys = (over[down] - over[-down]) / 4. - (under[down] - under[-down]) / 4.
    # Cofactors of the symmetric Hessian.
    cdef double a = yy * ss - ys * ys, b = xs * ys - xy * ss, c = xy * ys - xs * yy
    cdef double d = xx * ss - xs * xs, e = xy * xs - xx * ys, f = xx * yy - xy * xy
    cdef double determinant = xx * a + xy * b + xs * c
    cdef double scale = -1 / determinant if determinant else 0
    # One step of Newton's method.
    cdef double x = scale * (a * dx + b * dy + c * ds)
    cdef double y = scale * (b * dx + d * dy + e * ds)
    cdef double s = scale * (c * dx + e * dy + f * ds)
    candidate.point = Point(col + x, row + y, 0, -1, at[0], search.level)
    if fabs(x) <= 1 and fabs(y) <= 1 and fabs(s) <= 1:
        candidate.point.size = 2 * DIFFUSION_BASE_SIGMA * pow(2, (search.level + s) / search.sublevels)


cdef inline Floats highest_around(const float* at, Py_ssize_t down) noexcept nogil:
    cdef Floats top = floats(at)
    cdef int row, col
    for row in range(-1, 2):
        for col in range(-1, 2):
            top = higher(top, floats(at + row * down + col))
    return top


cdef int search_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const PeakSearch* job = <PeakSearch*>argument
    cdef Plane plane = job.responses[1]
    cdef Py_ssize_t row, col, at, lane, side
    cdef float reach = <int>EXTREMA_BORDER_SIGMAS * job.sigma
    cdef Floats centre, least = same_floats(job.threshold)
    cdef uint32_t peaks
    cdef Candidate candidate
    for row in range(max(start, 1), min(stop, plane.rows - 1)):
        if rintf(row - reach) < 0 or rintf(row + reach) >= plane.rows:
            continue
        for col in range(0, plane.cols, FLOATS):
            at = row * plane.pitch + col
            centre = floats(plane.data + at)
            peaks = lanes_above(centre, least)
            if not peaks:
                continue
            peaks &= ~lanes_above(highest_around(plane.data + at, plane.pitch), centre)
            for side in range(0, 3, 2):
                if peaks:
                    peaks &= ~lanes_above(highest_around(job.responses[side].data + at, plane.pitch), centre)
            while peaks:
                lane = col + lowest_bit(peaks)
                peaks &= peaks - 1
                if rintf(lane - reach) >= 0 and rintf(lane + reach) < plane.cols:
                    candidate.row, candidate.col = row, lane
                    refine_candidate(job, &candidate)
                    if append_candidate(&job.by_row[row], candidate):
                        return -1
    return 0


# The kept points of this level and the one before, in square cells no smaller than the distance that matters.
cdef struct NeighbourGrid:
    Py_ssize_t* heads
    Py_ssize_t side, across


cdef inline void add_to_grid(NeighbourGrid grid, Candidate* items, Py_ssize_t index) noexcept nogil:
    cdef Py_ssize_t cell = (items[index].row // grid.side + 1) * grid.across + items[index].col // grid.side + 1
    items[index].next = grid.heads[cell]
    grid.heads[cell] = index


cdef Candidate* rival_of(
    const Candidate* new, NeighbourGrid grid, Py_ssize_t distance, float weak_limit, Candidate* items
) noexcept nogil:
    """The earliest kept point within `distance`.

    A point whose response is at most `weak_limit` is no rival to one above it, and is removed.
    """
    cdef Candidate* rival = NULL
    cdef Candidate* old
    cdef Py_ssize_t row, col, index, down, along
    for row in range(new.row // grid.side, new.row // grid.side + 3):
        for col in range(new.col // grid.side, new.col // grid.side + 3):
            index = grid.heads[row * grid.across + col]
            while index >= 0:
                old = &items[index]
                index = old.next
                down, along = old.row - new.row, old.col - new.col
                if old.point.level < 0 or down * down + along * along >= distance * distance:
                    continue
                if old.point.response <= weak_limit < new.point.response:
                    old.point.level = -1
                elif rival == NULL or old.rank < rival.rank:
                    rival = old
    return rival


cdef int thin_neighbours(
    const PeakSearch* search, Py_ssize_t distance, float weak_limit, Py_ssize_t previous, Candidates* kept
) noexcept nogil:
    """Add a level's candidates in OpenCV's order: each replaces its rival if stronger, or else is dropped.

    The level before starts at `previous` in `kept`.
    """
    cdef Py_ssize_t rows = search.responses[1].rows, row, index
    cdef Py_ssize_t side = max(distance, <Py_ssize_t>EXTREMA_LEAST_CELL)
    cdef NeighbourGrid grid = NeighbourGrid(NULL, side, search.responses[1].cols // side + 3)
    cdef Py_ssize_t size = (rows // side + 3) * grid.across * sizeof(Py_ssize_t)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Candidate* new
    cdef Candidate* rival
    grid.heads = <Py_ssize_t*>take(&scratch, size)
    if scratch.failed:
        return release(&scratch)
    memset(grid.heads, 255, size)  # -1: every cell is empty
    for index in range(previous, kept.count):
        add_to_grid(grid, kept.items, index)
    for row in range(rows):
        for index in range(search.by_row[row].count):
            new = &search.by_row[row].items[index]
            rival = rival_of(new, grid, distance, weak_limit, kept.items)
            new.rank = kept.count
            if rival != NULL:
                if new.point.response <= rival.point.response:
                    continue
                new.rank = rival.rank
                rival.point.level = -1
            if append_candidate(kept, new[0]):
                scratch.failed = True
            else:
                add_to_grid(grid, kept.items, kept.count - 1)
        search.by_row[row].count = 0
    return release(&scratch)
