# A patch at a coarse scale. The coarse image has a cell for each `shrink` pixels, and the patch may start anywhere
# within a cell, so it is shrunk several times over, each time from another offset: its phases.
# Uses: scratch, views, resize_taps, resize, patch_score.

from libc.math cimport INFINITY


cdef enum:
    SKETCH_MOST_PHASES = 16
    SKETCH_NORM = 8192  # the length of each phase's weights, at most
    SKETCH_ROOM = 1 << 23  # for that length times the root of their number; a sum of products then fits 31 bits
    SKETCH_INSIDE = 230  # of 255: a cell counts if this much of it is inside the mask, in every phase
    SKETCH_BLOCK_CELLS = 16384  # whose squares, in four channels, can be added in 32 bits


cdef struct CellBlock:
    Py_ssize_t top, left, bottom, right


cdef struct Sketch:
    Py_ssize_t shrink, steps  # there are `steps` phases down and across
    Py_ssize_t rows, cols, channels, pitch
    int16_t* weights  # (phases, rows, channels, pitch); each channel's add up to 0
    double norm  # the length of each phase's weights
    double variance  # of the cells, in the phase where it is least
    Py_ssize_t cells  # that count
    CellBlock* blocks  # which they fill
    Py_ssize_t block_count


cdef inline Py_ssize_t phase_offset(const Sketch* sketch, Py_ssize_t step) noexcept nogil:
    return step * sketch.shrink // sketch.steps


cdef int shrink_phase(const Sketch* sketch, View whole, Py_ssize_t phase, uint8_t* cells) noexcept nogil:
    """`cells` gets (rows, cols, channels)."""
    cdef Py_ssize_t top = phase_offset(sketch, phase // sketch.steps), left = phase_offset(sketch, phase % sketch.steps)
    cdef Region region = Region(top, left, top + sketch.rows * sketch.shrink, left + sketch.cols * sketch.shrink)
    cdef Py_ssize_t channels = whole.channels
    return resize_region(
        whole, region, View(cells, sketch.rows, sketch.cols, channels, sketch.cols * channels, channels, 1, 1)
    )


cdef int mark_cells(const Sketch* sketch, const Patch* patch, uint8_t* spare, uint8_t* counted) noexcept nogil:
    cdef View inside = View(patch.inside, patch.rows, patch.cols, 1, patch.pitch, 1, 0, 1)
    cdef Py_ssize_t phase, cell, size = sketch.rows * sketch.cols
    memset(counted, 1, size)
    if patch.pixels == patch.rows * patch.cols:
        return 0
    for phase in range(sketch.steps * sketch.steps):
        if shrink_phase(sketch, inside, phase, spare):
            return -1
        for cell in range(size):
            counted[cell] &= spare[cell] >= SKETCH_INSIDE
    return 0


cdef void add_block(Sketch* sketch, CellBlock run) noexcept nogil:
    """A run of cells in one row lengthens the last block, if it lies just below it."""
    cdef CellBlock* last = sketch.blocks + sketch.block_count - 1
    sketch.cells += run.right - run.left
    if sketch.block_count and last.left == run.left and last.right == run.right and last.bottom == run.top:
        if (run.bottom - last.top) * (run.right - run.left) <= SKETCH_BLOCK_CELLS:
            last.bottom = run.bottom
            return
    last[1] = run
    sketch.block_count += 1


cdef void list_blocks(Sketch* sketch, const uint8_t* counted) noexcept nogil:
    cdef Py_ssize_t row, col, left
    sketch.cells = sketch.block_count = 0
    for row in range(sketch.rows):
        left = 0
        for col in range(sketch.cols + 1):
            if col == sketch.cols or not counted[row * sketch.cols + col]:
                if left < col:
                    add_block(sketch, CellBlock(row, left, row + 1, col))
                left = col + 1


cdef void weigh_phase(Sketch* sketch, const uint8_t* cells, const uint8_t* counted, int16_t* out) noexcept nogil:
    """The running sums are rounded, not the weights, so that the image's brightness has no effect at all."""
    cdef Py_ssize_t cell, channel, channels = sketch.channels, size = sketch.rows * sketch.cols
    cdef double means[4]
    cdef double running, gain, spread = 0
    cdef int64_t total, squares, before, rounded
    for channel in range(channels):
        total = squares = 0
        for cell in range(size):
            total += counted[cell] * cells[cell * channels + channel]
            squares += counted[cell] * cells[cell * channels + channel] * cells[cell * channels + channel]
        means[channel] = total / <double>sketch.cells
        spread += covariation(sketch.cells, squares, total, total) / <double>sketch.cells
    sketch.variance = min(sketch.variance, spread / sketch.cells)
    gain = sketch.norm / sqrt(spread) if spread > 0 else 0
    for channel in range(channels):
        running = before = 0
        for cell in range(size):
            running += counted[cell] * (cells[cell * channels + channel] - means[channel]) * gain
            rounded = <int64_t>floor(running + 0.5)
            out[(cell // sketch.cols * channels + channel) * sketch.pitch + cell % sketch.cols] = rounded - before
            before = rounded


cdef Sketch take_sketch(
    Scratch* scratch, const Patch* patch, View pixels, Py_ssize_t shrink, Py_ssize_t steps
) noexcept nogil:
    """`pixels` are the patch's as they were given. The sketch may have no cells that count."""
    cdef Sketch sketch
    while steps > shrink:
        steps //= 2
    sketch.shrink, sketch.steps, sketch.channels = shrink, steps, patch.channels
    sketch.rows = (patch.rows - phase_offset(&sketch, steps - 1)) // shrink
    sketch.cols = (patch.cols - phase_offset(&sketch, steps - 1)) // shrink
    sketch.pitch = round_up(sketch.cols, 2)
    sketch.cells = 0
    sketch.variance = INFINITY
    cdef Py_ssize_t phase, size = sketch.rows * sketch.cols, phase_size = sketch.rows * sketch.channels * sketch.pitch
    cdef uint8_t* cells = <uint8_t*>take(scratch, size * sketch.channels)
    cdef uint8_t* counted = <uint8_t*>take(scratch, size)
    sketch.weights = <int16_t*>take_zeros(scratch, 2 * steps * steps * phase_size)
    sketch.blocks = <CellBlock*>take(scratch, sketch.rows * sketch.pitch // 2 * sizeof(CellBlock))
    scratch.failed = scratch.failed or mark_cells(&sketch, patch, cells, counted)
    if scratch.failed:
        return sketch
    list_blocks(&sketch, counted)
    sketch.norm = min(<double><int>SKETCH_NORM, <int>SKETCH_ROOM / sqrt(sketch.cells * sketch.channels + 1))
    for phase in range(steps * steps if sketch.cells else 0):
        scratch.failed = scratch.failed or shrink_phase(&sketch, pixels, phase, cells)
        if not scratch.failed:
            weigh_phase(&sketch, cells, counted, sketch.weights + phase * phase_size)
    return sketch
