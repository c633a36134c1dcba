# The transform that the most pairs of keypoints agree on, by seeded random sampling (RANSAC) with local refinement.
# A sample is three pairs whose keypoints turn and grow alike, which spares most trials where few pairs are right.
# Its affine map is then refitted to the pairs near it, as the wanted motion. The constants were set by trial.
# Uses: scratch, extrema, matrices, least_squares.

cdef enum:
    CONSENSUS_FEWEST_TRIALS = 20
    CONSENSUS_MOST_TRIALS = 1500
    CONSENSUS_TRIALS_PER_PAIR = 8  # few pairs have few samples
    CONSENSUS_DRAWS = 24  # for a pair that is like the first of a sample
    CONSENSUS_TURN = 35  # degrees by which like pairs may differ
    CONSENSUS_FOR_PERSPECTIVE = 10  # pairs; fewer would bend a homography to fit any of them
    CONSENSUS_REFITS = 4


cdef extern from *:
    """
    #define CONSENSUS_GROWTH 1.8    /* the factor by which the zooms of like pairs may differ */
    #define CONSENSUS_TOLERANCE 2.  /* pixels */
    #define CONSENSUS_LOOSE 5.      /* likewise for a sample's map, which knows no perspective */
    #define CONSENSUS_SURENESS 7.   /* trials go on until a better sample would have been drawn this many times */
    """
    const double CONSENSUS_GROWTH, CONSENSUS_TOLERANCE, CONSENSUS_LOOSE, CONSENSUS_SURENESS


cdef struct Pairs:
    Link* links
    float* turns  # in degrees
    float* zooms
    Py_ssize_t count
    uint64_t random


cdef inline Py_ssize_t draw_pair(Pairs* pairs) noexcept nogil:
    """From the high bits of Knuth's linear congruential generator."""
    pairs.random = pairs.random * 6364136223846793005ULL + 1442695040888963407ULL
    return (pairs.random >> 32) * <uint64_t>pairs.count >> 32


cdef inline bint zooms_agree(double one, double other) noexcept nogil:
    return one < CONSENSUS_GROWTH * other and other < CONSENSUS_GROWTH * one


cdef Py_ssize_t draw_like(Pairs* pairs, Py_ssize_t first) noexcept nogil:
    """Another pair that turns and grows as `first` does, or -1."""
    cdef Py_ssize_t _draw, other
    cdef float apart
    for _draw in range(CONSENSUS_DRAWS):
        other = draw_pair(pairs)
        apart = fabsf(pairs.turns[other] - pairs.turns[first])
        if other != first and min(apart, <float>360 - apart) < CONSENSUS_TURN:
            if zooms_agree(pairs.zooms[other], pairs.zooms[first]):
                return other
    return -1


cdef bint draw_sample(Pairs* pairs, Matrix* matrix) noexcept nogil:
    """Returns whether it gave a plausible affine map."""
    cdef Py_ssize_t first = draw_pair(pairs), second = draw_like(pairs, first)
    cdef Py_ssize_t third = draw_like(pairs, first) if second >= 0 else -1
    if third < 0:
        return False
    cdef const Link* a = &pairs.links[first]
    cdef const Link* b = &pairs.links[second]
    cdef const Link* c = &pairs.links[third]
    # Each takes the unit triangle to the sample's triangle in one image.
    cdef Matrix source = Matrix(b.x - a.x, c.x - a.x, a.x, b.y - a.y, c.y - a.y, a.y, 0, 0, 1)
    cdef Matrix target = Matrix(b.u - a.u, c.u - a.u, a.u, b.v - a.v, c.v - a.v, a.v, 0, 0, 1)
    cdef double area = source.xx * source.yy - source.xy * source.yx
    if fabs(area) < CONSENSUS_LOOSE * CONSENSUS_LOOSE:
        return False
    matrix[0] = compose(target, inverse_of(source))
    for first in range(9):
        (<double*>matrix)[first] /= area
    cdef Mapped at = map_point(matrix, a.x, a.y)
    return is_plausible(at) and zooms_agree(sqrt(area_gain(at)), pairs.zooms[second])


cdef inline Py_ssize_t count_near_affine(const Pairs* pairs, Matrix m) noexcept nogil:
    cdef Py_ssize_t index, count = 0
    cdef const Link* link
    cdef double du, dv
    for index in range(pairs.count):
        link = &pairs.links[index]
        du = m.xx * link.x + m.xy * link.y + m.x1 - link.u
        dv = m.yx * link.x + m.yy * link.y + m.y1 - link.v
        count += (du * du + dv * dv) * link.uu < CONSENSUS_LOOSE * CONSENSUS_LOOSE
    return count


cdef Py_ssize_t mark_near(Pairs* pairs, const Matrix* matrix, double tolerance) noexcept nogil:
    cdef Py_ssize_t index, count = 0
    cdef bint near
    for index in range(pairs.count):
        near = squared_error(matrix, &pairs.links[index]) < tolerance * tolerance
        pairs.links[index].weight = near
        count += near
    return count


cdef Py_ssize_t refine_sample(Pairs* pairs, Motion motion, Matrix* matrix) noexcept nogil:
    """Refit while more pairs come near, and then to those that agree closely. Returns their number."""
    cdef Py_ssize_t _refit, near, before = 0
    cdef Motion simpler = min(motion, MOTION_AFFINE)
    for _refit in range(CONSENSUS_REFITS):
        near = mark_near(pairs, matrix, CONSENSUS_LOOSE)
        if near <= before:
            break
        if not fit_links(pairs.links, pairs.count, motion if near >= CONSENSUS_FOR_PERSPECTIVE else simpler, matrix):
            return 0
        before = near
    near = mark_near(pairs, matrix, CONSENSUS_TOLERANCE)
    if not fit_links(pairs.links, pairs.count, motion if near >= CONSENSUS_FOR_PERSPECTIVE else simpler, matrix):
        return 0
    return mark_near(pairs, matrix, CONSENSUS_TOLERANCE)


cdef Py_ssize_t best_consensus(Pairs* pairs, Motion motion, Matrix* best) noexcept nogil:
    """Returns how many pairs agree with `best`. Their links then have a weight of 1."""
    cdef Py_ssize_t trial, near, agreeing, most = 0, most_near = 3
    cdef Matrix matrix
    cdef double share
    for trial in range(min(CONSENSUS_TRIALS_PER_PAIR * pairs.count, <Py_ssize_t>CONSENSUS_MOST_TRIALS)):
        share = most / <double>pairs.count
        if trial >= CONSENSUS_FEWEST_TRIALS and trial * share * share > CONSENSUS_SURENESS:
            break
        if not draw_sample(pairs, &matrix):
            continue
        near = count_near_affine(pairs, matrix)
        if near <= most_near:
            continue
        most_near = near
        agreeing = refine_sample(pairs, motion, &matrix)
        if agreeing > most:
            most = agreeing
            best[0] = matrix
    return mark_near(pairs, best, CONSENSUS_TOLERANCE) if most else 0


cdef Pairs take_pairs(
    Scratch* scratch, const Point* firsts, Py_ssize_t count, const Point* seconds, const int32_t* partners,
    uint64_t seed,
) noexcept nogil:
    """Where the second image is the closer view, the first one's errors are enlarged with it."""
    cdef Pairs pairs = Pairs(
        <Link*>take(scratch, count * sizeof(Link)), <float*>take(scratch, 4 * count), <float*>take(scratch, 4 * count),
        0, seed,
    )
    cdef Py_ssize_t index
    cdef Point first, second
    cdef double zoom, sureness
    for index in range(0 if scratch.failed else count):
        if partners[index] < 0:
            continue
        first, second = firsts[index], seconds[partners[index]]
        zoom = second.size / first.size
        sureness = 1 / max(zoom * zoom, 1.)
        pairs.links[pairs.count] = Link(first.x, first.y, second.x, second.y, sureness, 0, sureness, 0)
        pairs.turns[pairs.count] = second.angle - first.angle + (360 if second.angle < first.angle else 0)
        pairs.zooms[pairs.count] = zoom
        pairs.count += 1
    return pairs
