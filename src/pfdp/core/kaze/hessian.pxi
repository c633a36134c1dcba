# One level of KAZE's detector: the gradient that descriptors sample, and the Hessian's determinant.
# Uses: scratch, team, rows, scharr.

cdef enum:
    # The rows of a thread's piece: a base, and more for each row of the step, since pieces overlap by that many.
    HESSIAN_PIECE_ROWS = 64
    HESSIAN_PIECE_PER_OVERLAP = 32


cdef struct KazeLevel:
    Py_ssize_t step
    Plane gradient  # x and y derivatives in turn, with the last row and column repeated once
    Plane response


cdef struct DerivativeJob:
    Plane smooth
    KazeLevel level
    bint with_gradient, with_response


cdef void write_gradient(
    const float* across, const float* down, Py_ssize_t cols, float* pairs
) noexcept nogil:
    cdef Py_ssize_t col
    for col in range(cols):
        pairs[2 * col], pairs[2 * col + 1] = across[col], down[col]
    pairs[2 * cols], pairs[2 * cols + 1] = across[cols - 1], down[cols - 1]


cdef int derive_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef DerivativeJob job = (<DerivativeJob*>argument)[0]
    cdef Py_ssize_t rows = job.smooth.rows, cols = job.smooth.cols, row, col, slot
    cdef Py_ssize_t reach = job.level.step if job.with_response else 0
    cdef Py_ssize_t done = max(start - reach, 0)  # the next row to take the gradient of
    cdef Plane rings[2]  # the x and y derivatives within reach of the current row
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Scharr first = take_scharr(&scratch, cols, job.level.step)
    cdef Scharr second = take_scharr(&scratch, cols, job.level.step)
    cdef float* across
    cdef float* down
    cdef float* out
    cdef const float* next_source
    cdef const float* next_pairs = NULL
    cdef Floats mixed
    take_planes(&scratch, min(2 * reach + 1, rows), cols, 2, rings)
    if scratch.failed:
        return release(&scratch)
    cdef unsigned int mode = flush_subnormals()
    for row in range(start, stop):
        while done <= min(row + reach, rows - 1):
            slot = <uint32_t>done % <uint32_t>rings[0].rows
            across, down = row_of(rings[0], slot), row_of(rings[1], slot)
            scharr_down(first, job.smooth, done, rows)
            next_source = row_of(job.smooth, done + job.level.step + 1)
            next_pairs = row_of(job.level.gradient, done + 1)
            for col in range(0, cols, FLOATS):
                prefetch(next_source + col)
                prefetch(next_pairs + col)
                store_floats(across + col, scharr_x(first, col))
                store_floats(down + col, scharr_y(first, col))
            if job.with_gradient and start <= done < stop:
                write_gradient(across, down, cols, row_of(job.level.gradient, done))
                if done == rows - 1:
                    write_gradient(across, down, cols, row_of(job.level.gradient, rows))
            done += 1
        if job.with_response:
            out = row_of(job.level.response, row)
            scharr_down(first, rings[0], row, rows)
            scharr_down(second, rings[1], row, rows)
            for col in range(0, cols, FLOATS):
                prefetch(out + job.level.response.pitch + col)
                prefetch(next_pairs + cols + col)
                mixed = scharr_y(first, col)
                store_floats(out + col, scharr_x(first, col) * scharr_y(second, col) - mixed * mixed)
    restore_subnormals(mode)
    return release(&scratch)


cdef int derive_level(
    WorkQueue* queue, Plane smooth, KazeLevel level, bint with_gradient, bint with_response
) noexcept nogil:
    cdef DerivativeJob job = DerivativeJob(smooth, level, with_gradient, with_response)
    cdef Py_ssize_t piece_rows = HESSIAN_PIECE_ROWS + HESSIAN_PIECE_PER_OVERLAP * level.step
    return parallel_for(queue, derive_rows, &job, smooth.rows, piece_rows)
