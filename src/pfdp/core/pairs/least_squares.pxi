# Fits a similarity, an affine map or a homography to weighted pairs of points.
# Uses: matrices.

cdef enum Motion:  # the number of its parameters
    MOTION_SIMILARITY = 4
    MOTION_AFFINE = 6
    MOTION_HOMOGRAPHY = 8


cdef extern from *:
    """
    #define LINK_LOST 1e30  /* the error of a link that lies behind the horizon */
    """
    const double LINK_LOST


# A point of the first image, and where it was seen in the second.
cdef struct Link:
    double x, y, u, v
    double uu, uv, vv  # how sure that is: the inverse of its covariance
    double weight  # in the next fit


cdef struct Centring:
    double x, y, u, v  # the two centroids
    double first_gain, second_gain  # which bring the points to about 1 from them


cdef inline double squared_error(const Matrix* m, const Link* link) noexcept nogil:
    """In standard deviations."""
    cdef Mapped at = map_point(m, link.x, link.y)
    cdef double du = at.x - link.u, dv = at.y - link.v
    if at.w <= 0:
        return LINK_LOST
    return du * du * link.uu + 2 * du * dv * link.uv + dv * dv * link.vv


cdef Centring centring_of(const Link* links, Py_ssize_t count) noexcept nogil:
    """Its gains are 0 if the points of either image coincide, or none has a weight."""
    cdef Centring centre = Centring(0, 0, 0, 0, 0, 0)
    cdef double total = 0, first = 0, second = 0
    cdef Link link
    cdef Py_ssize_t index
    for index in range(count):
        link = links[index]
        total += link.weight
        centre.x += link.weight * link.x
        centre.y += link.weight * link.y
        centre.u += link.weight * link.u
        centre.v += link.weight * link.v
    if total == 0:
        return centre
    centre = Centring(centre.x / total, centre.y / total, centre.u / total, centre.v / total, 0, 0)
    for index in range(count):
        link = links[index]
        first += link.weight * (fabs(link.x - centre.x) + fabs(link.y - centre.y))
        second += link.weight * (fabs(link.u - centre.u) + fabs(link.v - centre.v))
    if first > 0 and second > 0:
        centre.first_gain, centre.second_gain = total / first, total / second
    return centre


cdef void sum_equations(
    const Link* links, Py_ssize_t count, Centring centre, const Matrix* before, double* normal
) noexcept nogil:
    """The 9x9 normal equations of a matrix's entries, which is a Kronecker product for each link.

    A link's equations are linear once they are multiplied by its third value, so its weight is divided by the
    square of that value under the matrix `before`.
    """
    cdef int* packed = [0, 1, 2, 1, 3, 4, 2, 4, 5]  # from a symmetric 3x3 to its six distinct entries
    cdef double sums[6][6]
    cdef double source[6]
    cdef double target[6]
    cdef double x, y, u, v, w, weight
    cdef const Link* link
    cdef Py_ssize_t index
    cdef int row, col
    memset(sums, 0, sizeof(sums))
    for index in range(count):
        link = &links[index]
        if link.weight == 0:
            continue
        w = before.wx * link.x + before.wy * link.y + before.w1
        weight = link.weight / (w * w)
        x, y = (link.x - centre.x) * centre.first_gain, (link.y - centre.y) * centre.first_gain
        u, v = (link.u - centre.u) * centre.second_gain, (link.v - centre.v) * centre.second_gain
        source[0], source[1], source[2], source[3], source[4], source[5] = x * x, x * y, x, y * y, y, 1
        target[0], target[1], target[3] = weight * link.uu, weight * link.uv, weight * link.vv
        target[2] = -(target[0] * u + target[1] * v)
        target[4] = -(target[1] * u + target[3] * v)
        target[5] = -(target[2] * u + target[4] * v)
        for row in range(6):
            for col in range(6):
                sums[row][col] += target[row] * source[col]
    for row in range(9):
        for col in range(9):
            normal[9 * row + col] = sums[packed[row // 3 * 3 + col // 3]][packed[row % 3 * 3 + col % 3]]


cdef bint solve_in_place(double* equations, int size) noexcept nogil:
    """Rows of nine: the unknowns' factors, and last the value, which becomes the solution.

    They are symmetric and positive, so they need no pivoting. Returns False if they leave an unknown open.
    """
    cdef double factor, greatest = 0
    cdef int pivot, row, col
    for row in range(size):
        greatest = max(greatest, equations[10 * row])
    for pivot in range(size):
        if not equations[10 * pivot] > 1e-9 * greatest:
            return False
        for row in range(size):
            if row != pivot:
                factor = equations[9 * row + pivot] / equations[10 * pivot]
                for col in range(9):
                    equations[9 * row + col] -= factor * equations[9 * pivot + col]
    for row in range(size):
        equations[9 * row + 8] /= equations[10 * row]
    return True


cdef bint fit_links(const Link* links, Py_ssize_t count, Motion motion, Matrix* matrix) noexcept nogil:
    """Improve `matrix`. It is left alone, and the result is False, if the links settle no plausible one."""
    # The parameter that each of the first eight entries is, and its sign.
    cdef int* general = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef int* similar = [0, 1, 2, 1, 0, 3]
    cdef int* parameter = similar if motion == MOTION_SIMILARITY else general
    cdef double signs[8]
    cdef double normal[81]
    cdef double equations[72]
    cdef int row, col, entries = 8 if motion == MOTION_HOMOGRAPHY else 6
    cdef Matrix fitted = scaling(0, 0, 0)
    cdef Centring centre = centring_of(links, count)
    if centre.first_gain == 0:
        return False
    for row in range(entries):
        signs[row] = -1 if motion == MOTION_SIMILARITY and row == 1 else 1
    sum_equations(links, count, centre, matrix, normal)
    memset(equations, 0, sizeof(equations))
    for row in range(entries):
        for col in range(entries):
            equations[9 * parameter[row] + parameter[col]] += signs[row] * signs[col] * normal[9 * row + col]
        equations[9 * parameter[row] + 8] -= signs[row] * normal[9 * row + 8]
    if not solve_in_place(equations, motion):
        return False
    for row in range(entries):
        (<double*>&fitted)[row] = signs[row] * equations[9 * parameter[row] + 8]
    if not is_plausible(map_point(&fitted, 0, 0)):
        return False
    fitted = compose(fitted, scaling(centre.first_gain, -centre.first_gain * centre.x, -centre.first_gain * centre.y))
    matrix[0] = compose(scaling(1 / centre.second_gain, centre.u, centre.v), fitted)
    return True
