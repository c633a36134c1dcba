# One cycle of fast explicit diffusion (FED). Its steps run as a wavefront down the image, each a row behind
# the last, so that the image passes through memory once however many steps there are.
# Uses: scratch, team, rows, scharr, conductivity.

cdef enum:
    FED_LONGEST_TIME = 300  # of one run of steps; a longer cycle is split
    FED_MAX_STEPS = 64  # n steps cover a time of n (n + 1) / 12, so the longest takes 60
    FED_WAVE_ROWS = 4  # rows that a step takes together, with the flow between them in registers
    # The rows of a thread's piece: a base, and more for each step, since pieces overlap by that many.
    FED_PIECE_ROWS = 128
    FED_PIECE_PER_OVERLAP = 32


cdef struct Cycle:
    Plane source, smooth, out
    Conductivity kind
    float contrast
    bint fixed_corners  # as in OpenCV's KAZE
    int steps
    float sizes[FED_MAX_STEPS]


cdef void plan_steps(double time, Cycle* cycle) noexcept nogil:
    """Steps that add up to `time`, which is at most `FED_LONGEST_TIME`.

    Half of them are unstable alone, so their order decides how rounding errors grow. Leja's order takes next
    the step that removes the frequency which those so far have left largest. The usual order by a prime stride
    overflows float32 in long cycles.
    """
    cdef double exact_count = sqrt(12 * time + 0.25) - 0.5  # solves n (n + 1) / 12 = time
    cdef int count = max(<int>ceil(exact_count - 1e-8), 1)  # a rounding error must not add a step
    cdef int step, other, best
    cdef double cosine
    cdef double sizes[FED_MAX_STEPS]
    cdef double remaining[FED_MAX_STEPS]
    for step in range(count):
        cosine = cos(M_PI * (2 * step + 1) / (4 * count + 2))
        sizes[step] = 1.5 * time / (count * (count + 1) * pow(cosine, 2))
        remaining[step] = 1
    for step in range(count):
        best = 0
        for other in range(count):
            if remaining[other] > remaining[best]:
                best = other
        cycle.sizes[step] = sizes[best]
        for other in range(count):
            remaining[other] *= fabs(1 - sizes[best] / sizes[other])
    cycle.steps = count


cdef inline void step_rows(
    const Cycle* job, float** values, float** links, float size, Py_ssize_t ahead, float* inflow
) noexcept nogil:
    """Advance FED_WAVE_ROWS rows in place. `inflow` carries the flow across their top, then across their bottom.

    `links` alternates a vector of conductivities to the right with one of those downwards.
    Meanwhile, the rows that the next wave needs in place of row `ahead` are fetched.
    """
    cdef Floats rightwards[FED_WAVE_ROWS]
    cdef float* value[FED_WAVE_ROWS + 1]
    cdef float* link[FED_WAVE_ROWS]
    cdef const float* next_source = row_of(job.source, ahead + FED_WAVE_ROWS + 1)
    cdef const float* next_smooth = row_of(job.smooth, ahead + FED_WAVE_ROWS + 2)
    cdef const float* next_out = row_of(job.out, ahead - job.steps + 1)
    cdef Floats centre, below, north, south, east
    cdef Py_ssize_t col, cols = job.source.cols
    cdef int row
    for row in range(FED_WAVE_ROWS):
        rightwards[row] = same_floats(0)
        value[row] = values[row]
        link[row] = links[row]
    value[<int>FED_WAVE_ROWS] = values[<int>FED_WAVE_ROWS]
    for col in range(0, cols, FLOATS):
        prefetch(next_source + col)
        prefetch(next_smooth + col)
        prefetch(next_out + col)
        north = floats(inflow + col)
        centre = floats(value[0] + col)
        for row in range(FED_WAVE_ROWS):
            below = floats(value[row + 1] + col)
            east = floats(link[row] + 2 * col) * (floats(value[row] + col + 1) - centre)
            south = floats(link[row] + 2 * col + FLOATS) * (below - centre)
            store_floats(value[row] + col, centre + size * ((east - slide(rightwards[row], east)) + (south - north)))
            rightwards[row] = east
            north = south
            centre = below
        store_floats(inflow + col, north)


cdef void link_row(const float* halves, const float* below, Py_ssize_t cols, float* links) noexcept nogil:
    """Nothing flows to the right from the last column, nor down if `below` is NULL."""
    cdef Py_ssize_t col
    for col in range(0, cols, FLOATS):
        store_floats(links + 2 * col, floats(halves + col) + floats(halves + col + 1))
        store_floats(
            links + 2 * col + FLOATS, floats(halves + col) + floats(below + col) if below else same_floats(0)
        )
    links[2 * (cols - 1) - (cols - 1) % FLOATS] = 0


cdef int cycle_rows(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """A band is diffused with `steps` more rows on each side, which is as far as its cut edges can be felt."""
    cdef const Cycle* job = <Cycle*>argument
    cdef Py_ssize_t steps = job.steps, rows = job.source.rows, cols = job.source.cols, pitch = job.source.pitch
    cdef Py_ssize_t first = max(start - steps, 0), last = min(stop + steps, rows)
    cdef Py_ssize_t kept = steps + FED_WAVE_ROWS
    cdef Py_ssize_t top = first, loaded = first, step, row, slot, ahead
    cdef float* values[FED_MAX_STEPS + FED_WAVE_ROWS]  # by row, from `top - steps + 1` to `top + FED_WAVE_ROWS`
    cdef float* links[FED_MAX_STEPS + FED_WAVE_ROWS]
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Scharr scharr = take_scharr(&scratch, cols, 1)
    cdef float* ring = <float*>take_zeros(&scratch, 4 * 3 * kept * pitch)
    cdef float* inflows = <float*>take_zeros(&scratch, 4 * steps * pitch)
    cdef float* halves = <float*>take_zeros(&scratch, 4 * 2 * pitch)
    cdef float* half
    if scratch.failed:
        return release(&scratch)
    cdef unsigned int mode = flush_subnormals()
    while top - steps + 1 < stop:
        slot = (top + FED_WAVE_ROWS + 1) % kept
        for row in range(kept):
            values[row] = ring + 3 * slot * pitch
            links[row] = values[row] + pitch
            slot = slot + 1 if slot + 1 < kept else 0
        while loaded <= top + FED_WAVE_ROWS:
            slot = loaded - top + steps - 1
            half = halves + loaded % 2 * pitch
            if loaded < last:
                memcpy(values[slot], row_of(job.source, loaded), 4 * cols)
                square_gradient(scharr, job.smooth, loaded, half)
                to_conductivities(job.kind, job.contrast, round_up(cols, FLOATS), half)
                memset(half + cols, 0, 4 * (pitch - cols))
            if first < loaded <= last:
                link_row(halves + (loaded - 1) % 2 * pitch, half if loaded < last else NULL, cols, links[slot - 1])
            elif loaded > last:
                memset(links[slot - 1], 0, 4 * 2 * pitch)
            loaded += 1
        for step in range(steps):
            row = top - step
            slot = steps - 1 - step
            if row + FED_WAVE_ROWS > max(start - steps + step, first) and row < min(stop + slot, last):
                ahead = top + step * FED_WAVE_ROWS // steps
                step_rows(job, values + slot, links + slot, job.sizes[step], ahead, inflows + step * pitch)
                if job.fixed_corners:
                    restore_corners(job.source, 0, row, values + slot)
                    restore_corners(job.source, rows - 1, row, values + slot)
        for row in range(max(top - steps + 1, start), min(top - steps + 1 + FED_WAVE_ROWS, stop)):
            memcpy(row_of(job.out, row), values[row - top + steps - 1], 4 * cols)
        top += FED_WAVE_ROWS
    restore_subnormals(mode)
    return release(&scratch)


cdef inline void restore_corners(Plane source, Py_ssize_t edge, Py_ssize_t top, float** values) noexcept nogil:
    if top <= edge < top + FED_WAVE_ROWS:
        values[edge - top][0] = row_of(source, edge)[0]
        values[edge - top][source.cols - 1] = row_of(source, edge)[source.cols - 1]


cdef int run_cycle(WorkQueue* queue, double time, Cycle* cycle) noexcept nogil:
    """Diffuse `cycle.source` for `time`, under the conductivity of `cycle.smooth`."""
    cdef double part
    cdef Py_ssize_t piece_rows
    while time > 0:
        part = min(time, <double><int>FED_LONGEST_TIME)
        time -= part
        plan_steps(part, cycle)
        piece_rows = FED_PIECE_ROWS + FED_PIECE_PER_OVERLAP * cycle.steps
        if parallel_for(queue, cycle_rows, cycle, cycle.source.rows, piece_rows):
            return -1
        cycle.source, cycle.out = cycle.out, cycle.source
    return 0
