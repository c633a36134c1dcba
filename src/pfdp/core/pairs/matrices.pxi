# Homographies, as matrices that act on (x, y, 1). A point is before the horizon if its third value stays positive.
# Uses: nothing.

cdef extern from *:
    """
    #define MATRIX_MOST_STRETCH 6.  /* one way over the other: a plane seen 80 degrees from straight on */
    """
    const double MATRIX_MOST_STRETCH


cdef struct Matrix:
    double xx, xy, x1
    double yx, yy, y1
    double wx, wy, w1


# Where a matrix takes a point, and what it does to small steps from there.
cdef struct Mapped:
    double x, y, w
    double xx, xy, yx, yy


cdef inline Matrix scaling(double gain, double x, double y) noexcept nogil:
    """Scale, and then shift."""
    return Matrix(gain, 0, x, 0, gain, y, 0, 0, 1)


cdef Matrix compose(Matrix a, Matrix b) noexcept nogil:
    """`b`, and then `a`."""
    cdef Matrix product
    cdef const double* left = <double*>&a
    cdef const double* right = <double*>&b
    cdef double* out = <double*>&product
    cdef int row, col
    for row in range(0, 9, 3):
        for col in range(3):
            out[row + col] = left[row] * right[col] + left[row + 1] * right[3 + col] + left[row + 2] * right[6 + col]
    return product


cdef Matrix inverse_of(Matrix m) noexcept nogil:
    """Up to a factor, which is positive unless the matrix mirrors."""
    return Matrix(
        m.yy * m.w1 - m.y1 * m.wy, m.x1 * m.wy - m.xy * m.w1, m.xy * m.y1 - m.x1 * m.yy,
        m.y1 * m.wx - m.yx * m.w1, m.xx * m.w1 - m.x1 * m.wx, m.x1 * m.yx - m.xx * m.y1,
        m.yx * m.wy - m.yy * m.wx, m.xy * m.wx - m.xx * m.wy, m.xx * m.yy - m.xy * m.yx,
    )


cdef inline Mapped map_point(const Matrix* m, double x, double y) noexcept nogil:
    cdef double w = m.wx * x + m.wy * y + m.w1
    cdef double gain = 1 / w if w > 0 else 0
    cdef double u = (m.xx * x + m.xy * y + m.x1) * gain, v = (m.yx * x + m.yy * y + m.y1) * gain
    return Mapped(
        u, v, w, (m.xx - u * m.wx) * gain, (m.xy - u * m.wy) * gain, (m.yx - v * m.wx) * gain, (m.yy - v * m.wy) * gain
    )


cdef inline double area_gain(Mapped at) noexcept nogil:
    return at.xx * at.yy - at.xy * at.yx


cdef inline bint is_plausible(Mapped at) noexcept nogil:
    """Whether a camera could see a surface so: not mirrored, not flattened to a line, and not from behind."""
    cdef double area = area_gain(at)
    cdef double squares = at.xx * at.xx + at.xy * at.xy + at.yx * at.yx + at.yy * at.yy
    return area > 0 and squares < area * (MATRIX_MOST_STRETCH + 1 / MATRIX_MOST_STRETCH)
