# Exact nearest neighbours, with the ratio and mutual tests. The rounded distances settle nearly every case,
# and the few that lie within their slack are measured again in double precision.
# Uses: scratch, views, team, rows, rounded, shortlist.

from libc.math cimport INFINITY


cdef enum:
    NEIGHBOURS_PIECE = 256  # descriptors


cdef struct NeighbourTests:
    double ratio  # or 0 for no such test
    bint mutual


cdef struct NeighbourJob:
    ShortlistJob lists
    NeighbourTests tests
    double slack  # how far a rounded distance may be from the true one
    int32_t* partners


cdef struct Nearest:
    Py_ssize_t index
    double best, runner_up  # squared


cdef inline double at_least(const NeighbourJob* job, int32_t square) noexcept nogil:
    """The least true distance that a shortlisted one may stand for."""
    if square >= ROUNDED_NONE:
        return INFINITY
    return sqrt(square & ~SHORTLIST_INDEX_BITS) - job.slack


cdef inline double at_most(const NeighbourJob* job, int32_t square) noexcept nogil:
    if square >= ROUNDED_NONE:
        return INFINITY
    return sqrt(square | SHORTLIST_INDEX_BITS) + job.slack


cdef Nearest nearest_exactly(
    const NeighbourJob* job, const Rounded* own, Py_ssize_t index, const Rounded* others, int32_t runner_up,
    double* rows,
) noexcept nogil:
    """Of equally near ones, the first. `rows` has room for two descriptors, and zeros after the end of each."""
    cdef Nearest nearest = Nearest(0, INFINITY, INFINITY)
    cdef Py_ssize_t other, length = own.length
    cdef double distance, reach = at_most(job, runner_up) + job.slack
    read_row(&own.given, index, <double>1, rows)
    for other in range(others.given.rows):
        if rounded_distance(own.values + index * length, others.values + other * length, length) > reach * reach:
            continue
        read_row(&others.given, other, <double>1, rows + length)
        distance = squared_distance(rows, rows + length, length)
        if distance < nearest.best:
            nearest = Nearest(other, distance, nearest.best)
        else:
            nearest.runner_up = min(nearest.runner_up, distance)
        if nearest.runner_up == 0:
            break
    return nearest


cdef Py_ssize_t partner_of(const NeighbourJob* job, Py_ssize_t index, double* rows) noexcept nogil:
    """The nearest in the second set, or -1 if it fails the ratio test."""
    cdef Shortlist listed = job.lists.of_first[index]
    cdef double ratio = job.tests.ratio
    if at_most(job, listed.best) < (ratio or 1) * at_least(job, listed.runner_up):
        return listed.index
    if ratio and at_least(job, listed.best) >= ratio * at_most(job, listed.runner_up):
        return -1
    cdef Nearest nearest = nearest_exactly(job, &job.lists.first, index, &job.lists.second, listed.runner_up, rows)
    if ratio and sqrt(nearest.best) >= ratio * sqrt(nearest.runner_up):
        return -1
    return nearest.index


cdef bint is_mutual(const NeighbourJob* job, Py_ssize_t index, Py_ssize_t partner, double* rows) noexcept nogil:
    cdef const Rounded* first = &job.lists.first
    cdef const Rounded* second = &job.lists.second
    cdef Shortlist listed = job.lists.of_second[partner]
    cdef Py_ssize_t length = first.length
    cdef int32_t square = rounded_distance(first.values + index * length, second.values + partner * length, length)
    if at_least(job, square) > at_most(job, listed.best):
        return False
    if at_most(job, square) < at_least(job, listed.runner_up):
        return True
    return nearest_exactly(job, second, partner, first, listed.runner_up, rows).index == index


cdef int choose_partners(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const NeighbourJob* job = <NeighbourJob*>argument
    cdef Py_ssize_t index, partner
    cdef Scratch scratch = Scratch(NULL, False)
    cdef double* rows = <double*>take_zeros(&scratch, 2 * 8 * job.lists.first.length)
    if scratch.failed:
        return release(&scratch)
    for index in range(start, stop):
        partner = partner_of(job, index, rows)
        if partner >= 0 and job.tests.mutual and not is_mutual(job, index, partner, rows):
            partner = -1
        job.partners[index] = partner
    return release(&scratch)


cdef int find_partners(
    WorkQueue* queue, View first, View second, NeighbourTests tests, int32_t* partners
) noexcept nogil:
    """For each row of `first`, its partner's row in `second`, or -1."""
    cdef NeighbourJob job
    cdef Scratch scratch = Scratch(NULL, False)
    if first.rows == 0 or second.rows == 0:
        memset(partners, 255, 4 * first.rows)
        return 0
    job.lists.first_owners = NULL
    job.tests = tests
    job.slack = sqrt(first.cols) * 1.001  # each of two descriptors is off by up to a half in each value
    job.partners = partners
    scratch.failed = (
        make_shortlists(queue, &scratch, first, second, &job.lists)
        or parallel_for(queue, choose_partners, &job, first.rows, NEIGHBOURS_PIECE)
    )
    return release(&scratch)


cdef int neighbours_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    return find_partners(queue, item.image[0], item.mask[0], (<NeighbourTests*>options)[0], <int32_t*>item.out.data)


def match_descriptors(Team team, firsts, seconds, double ratio, bint mutual, partners):
    """Each second set travels in the place of a mask."""
    cdef NeighbourTests tests = NeighbourTests(ratio, mutual)
    run_kernel(team, neighbours_item, &tests, firsts, seconds, partners)
