# Scharr's derivatives, stretched to any step. Each has three taps an axis, however far apart they are.
# Uses: scratch, rows.

cdef struct Scharr:
    Py_ssize_t cols, step
    float* smoothed  # down the columns, with room for the border
    float* difference


cdef Scharr take_scharr(Scratch* scratch, Py_ssize_t cols, Py_ssize_t step) noexcept nogil:
    cdef Py_ssize_t margin = round_up(step, 16)
    cdef Py_ssize_t size = 4 * (pitch_for(cols) + 2 * margin)
    return Scharr(
        cols, step, <float*>take_zeros(scratch, size) + margin, <float*>take_zeros(scratch, size) + margin
    )


cdef inline void scharr_down(Scharr scharr, Plane plane, Py_ssize_t row, Py_ssize_t rows) noexcept nogil:
    """Prepare `row` of an image of `rows` rows. A plane with fewer holds them as a ring."""
    cdef uint32_t kept = plane.rows
    cdef const float* upper = row_of(plane, <uint32_t>border_index(row - scharr.step, rows, BORDER_MIRROR) % kept)
    cdef const float* centre = row_of(plane, <uint32_t>row % kept)
    cdef const float* lower = row_of(plane, <uint32_t>border_index(row + scharr.step, rows, BORDER_MIRROR) % kept)
    cdef Floats up, down
    cdef Py_ssize_t col
    for col in range(0, scharr.cols, FLOATS):
        up, down = floats(upper + col), floats(lower + col)
        store_floats(scharr.smoothed + col, scharr_mean(up, floats(centre + col), down))
        store_floats(scharr.difference + col, down - up)
    extend_row(scharr.smoothed, scharr.cols, 1, scharr.step, BORDER_MIRROR)
    extend_row(scharr.difference, scharr.cols, 1, scharr.step, BORDER_MIRROR)


cdef inline Floats scharr_mean(Floats before, Floats centre, Floats after) noexcept nogil:
    return <float>(3 / 32.) * (before + after) + <float>(10 / 32.) * centre


# The derivatives at a vector of columns, times the step.
cdef inline Floats scharr_x(Scharr scharr, Py_ssize_t col) noexcept nogil:
    return floats(scharr.smoothed + col + scharr.step) - floats(scharr.smoothed + col - scharr.step)


cdef inline Floats scharr_y(Scharr scharr, Py_ssize_t col) noexcept nogil:
    cdef const float* at = scharr.difference + col
    return scharr_mean(floats(at - scharr.step), floats(at), floats(at + scharr.step))


cdef void square_gradient(Scharr scharr, Plane plane, Py_ssize_t row, float* out) noexcept nogil:
    cdef Floats x, y
    cdef Py_ssize_t col
    scharr_down(scharr, plane, row, plane.rows)
    for col in range(0, scharr.cols, FLOATS):
        x, y = scharr_x(scharr, col), scharr_y(scharr, col)
        store_floats(out + col, x * x + y * y)
