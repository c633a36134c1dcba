# One attempt to match two images, from the keypoints of a view of each: neighbours, consensus, and then alignment.
# Uses: scratch, views, team, resize_taps, extrema, neighbours, matrices, least_squares, consensus, spot, alignment.

cdef enum:
    PAIRING_FEWEST = 5  # pairs of keypoints that are worth aligning


cdef extern from *:
    """
    #define PAIRING_RATIO 0.9  /* laxer than usual, since the sampling bears many wrong pairs */
    """
    const double PAIRING_RATIO


cdef struct PairingOptions:
    Motion motion
    Py_ssize_t spots
    uint64_t seed


# An image, and keypoints from a smaller or tilted view of it.
cdef struct Side:
    Pyramid pyramid
    const Point* points
    View descriptors
    Matrix to_view  # affine


cdef void swap_sides(Aligned* aligned) noexcept nogil:
    cdef Py_ssize_t index
    cdef double* pair
    aligned.matrix = inverse_of(aligned.matrix)
    for index in range(aligned.count):
        pair = aligned.points[index]
        pair[0], pair[1], pair[2], pair[3] = pair[2], pair[3], pair[0], pair[1]


cdef int align_sides(
    WorkQueue* queue, Side first, Side second, const Pairs* pairs, Matrix between_views, Alignment* job, Aligned* out
) noexcept nogil:
    cdef Matrix from_first = inverse_of(first.to_view), from_second = inverse_of(second.to_view)
    cdef Region in_first = no_region(), in_second = no_region()
    cdef Py_ssize_t index, closer = 0
    cdef Mapped at
    job.matrix = compose(from_second, compose(between_views, first.to_view))
    for index in range(pairs.count):
        if pairs.links[index].weight:
            at = map_point(&from_first, pairs.links[index].x, pairs.links[index].y)
            cover(&in_first, at.x, at.y, 0, 0)
            at = map_point(&job.matrix, at.x, at.y)
            cover(&in_second, at.x, at.y, 0, 0)
            closer += 1 if area_gain(at) >= 1 else -1
    if closer >= 0:
        job.first, job.second = first.pyramid, second.pyramid
        return align(queue, job, in_first, out)
    job.first, job.second = second.pyramid, first.pyramid
    job.matrix = inverse_of(job.matrix)
    cdef int status = align(queue, job, in_second, out)
    swap_sides(out)
    return status


cdef int match_sides(WorkQueue* queue, Side first, Side second, PairingOptions options, Aligned* out) noexcept nogil:
    """Without a match, `out` has no support."""
    cdef Py_ssize_t count = first.descriptors.rows
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Alignment* job = <Alignment*>take(&scratch, sizeof(Alignment))
    cdef int32_t* partners = <int32_t*>take(&scratch, 4 * count)
    cdef Matrix matrix
    out.support = out.share = out.count = 0
    scratch.failed = scratch.failed or find_partners(
        queue, first.descriptors, second.descriptors, NeighbourTests(PAIRING_RATIO, True), partners
    )
    cdef Pairs pairs = take_pairs(&scratch, first.points, count, second.points, partners, options.seed)
    # Between tilted views, even a similarity is affine.
    if best_consensus(&pairs, max(options.motion, MOTION_AFFINE), &matrix) >= PAIRING_FEWEST:
        job.motion, job.wanted = options.motion, options.spots
        scratch.failed = align_sides(queue, first, second, &pairs, matrix, job, out)
    return release(&scratch)


cdef Side side_of(Scratch* scratch, side) except *:
    levels, points, descriptors, to_view = side
    return Side(
        Pyramid(views_of(scratch, levels, len(levels)), len(levels)),
        <Point*>address_of(points),
        view_of(descriptors),
        (<Matrix*>address_of(to_view))[0],
    )


def match_views(Team team, pair, int motion, Py_ssize_t spots, uint64_t seed, aligned):
    """`pair` holds one item: the two sides, each as its pyramid, points, descriptors and matrix."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef WorkQueue* queue = queue_of(team)
    cdef Aligned* out = <Aligned*>address_of(aligned)
    cdef Side first, second
    cdef int status
    try:
        first, second = side_of(&scratch, pair[0][0]), side_of(&scratch, pair[0][1])
        with nogil:
            status = match_sides(queue, first, second, PairingOptions(<Motion>motion, spots, seed), out)
        check_status(status)
    finally:
        release(&scratch)
