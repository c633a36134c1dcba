# KAZE's M-SURF descriptor, with OpenCV's conventions and numbers.
# Uses: maths, rows, extrema, orientation.

cdef enum:
    DESCRIPTOR_CELL_SIDE = 9  # samples across each of the 4x4 cells
    DESCRIPTOR_CELL_STEP = 5  # from one cell to the next, so that they overlap
    DESCRIPTOR_SIDE = 3 * DESCRIPTOR_CELL_STEP + DESCRIPTOR_CELL_SIDE
    DESCRIPTOR_SAMPLES = DESCRIPTOR_SIDE * DESCRIPTOR_SIDE


# The samples' places and weights. Each call fills its own, so that the core keeps no global state.
cdef struct DescriptorGrid:
    float along[DESCRIPTOR_SAMPLES]
    float across[DESCRIPTOR_SAMPLES]
    float sample_weights[DESCRIPTOR_CELL_SIDE]
    float cell_weights[4]
    OrientationDisc disc


cdef inline double bell(double offset, double sigma) noexcept nogil:
    return exp(-offset * offset / (2 * sigma * sigma))


cdef void fill_descriptor_grid(DescriptorGrid* grid) noexcept nogil:
    cdef int index, side = DESCRIPTOR_SIDE
    for index in range(DESCRIPTOR_SAMPLES):
        grid.along[index] = index // side - side // 2
        grid.across[index] = index % side - side // 2
    for index in range(DESCRIPTOR_CELL_SIDE):
        grid.sample_weights[index] = bell(index - 5, 2.5)  # one sample off the cell's centre, as in OpenCV
    for index in range(4):
        grid.cell_weights[index] = bell(index - 1.5, 1.5)
    fill_disc(&grid.disc)


cdef inline void sample_gradient(
    const DescriptorGrid* grid, Plane gradient, Point point, float spacing, bint upright, float* across, float* along
) noexcept nogil:
    """The gradient's two components on the 24x24 grid, interpolated and extrapolated as OpenCV does."""
    cdef float right = gradient.cols // 2 - 2, bottom = gradient.rows - 2
    cdef float x, y, col, row, half = 0.5
    cdef float along_x = 0, along_y = 1, across_x = 1, across_y = 0
    cdef float past_col[DESCRIPTOR_SAMPLES]
    cdef float past_row[DESCRIPTOR_SAMPLES]
    cdef int32_t offsets[DESCRIPTOR_SAMPLES]
    cdef float blended[DESCRIPTOR_SAMPLES][4]  # the pairs of two neighbouring columns, between two rows
    cdef const float* at
    cdef int32_t pitch = gradient.pitch
    cdef int index
    if not upright:
        along_x, along_y = cos(point.angle * (M_PI / 180)), sin(point.angle * (M_PI / 180))
        across_x, across_y = -along_y, along_x
    for index in range(DESCRIPTOR_SAMPLES):
        x = point.x + (grid.across[index] * (spacing * across_x) + grid.along[index] * (spacing * along_x))
        y = point.y + (grid.across[index] * (spacing * across_y) + grid.along[index] * (spacing * along_y))
        col = <int32_t>clamp_to(x - half if upright else x, right)
        row = <int32_t>clamp_to(y - half if upright else y, bottom)
        past_col[index] = <float>0 if upright & (x < half) else x - col
        past_row[index] = <float>0 if upright & (y < half) else y - row
        offsets[index] = <int32_t>row * pitch + 2 * <int32_t>col
    for index in range(DESCRIPTOR_SAMPLES):
        at = gradient.data + offsets[index]
        store_quad(blended[index], quad(at) + past_row[index] * (quad(at + pitch) - quad(at)))
    for index in range(DESCRIPTOR_SAMPLES):
        x = blended[index][0] + past_col[index] * (blended[index][2] - blended[index][0])
        y = blended[index][1] + past_col[index] * (blended[index][3] - blended[index][1])
        across[index] = x * across_x + y * across_y
        along[index] = x * along_x + y * along_y


cdef inline void pool_cells(const DescriptorGrid* grid, const float* parts, int stride, float* out) noexcept nogil:
    """Weighted sums of four values for each sample over 4x4 cells of 9x9 samples; `stride` floats a cell."""
    cdef float strip[4 * DESCRIPTOR_SIDE]
    cdef Floats total
    cdef Quad cell
    cdef int row, col, tap, step = DESCRIPTOR_CELL_STEP, line = 4 * DESCRIPTOR_SIDE
    for row in range(4):
        for col in range(0, line, FLOATS):
            total = same_floats(0)
            for tap in range(DESCRIPTOR_CELL_SIDE):
                total += grid.sample_weights[tap] * floats(parts + (step * row + tap) * line + col)
            store_floats(strip + col, total * grid.cell_weights[row])
        for col in range(4):
            cell = grid.sample_weights[0] * quad(strip + 4 * step * col)
            for tap in range(1, <int>DESCRIPTOR_CELL_SIDE):
                cell += grid.sample_weights[tap] * quad(strip + 4 * step * col + 4 * tap)
            store_quad(out + (4 * row + col) * stride, cell * grid.cell_weights[col])


cdef inline void split_by_sign(const float* values, const float* signs, float* parts) noexcept nogil:
    cdef float positive, negative
    cdef int index
    for index in range(DESCRIPTOR_SAMPLES):
        positive = values[index] if signs[index] >= 0 else <float>0
        negative = values[index] - positive
        parts[4 * index], parts[4 * index + 1] = positive, negative
        parts[4 * index + 2], parts[4 * index + 3] = fabsf(positive), fabsf(negative)


cdef void describe_point(
    const DescriptorGrid* grid, Plane gradient, bint upright, int length, Point* point, float* out
) noexcept nogil:
    """Find the angle, unless the point has one, and write `length` values: 0, 64 or 128."""
    cdef float spacing = max(rintf(point.size / <float>2), <float>1)
    cdef float scale
    cdef float across[DESCRIPTOR_SAMPLES]
    cdef float along[DESCRIPTOR_SAMPLES]
    cdef float parts[4 * DESCRIPTOR_SAMPLES]
    cdef double squares[8]
    cdef int index, lane
    if upright:
        point.angle = 0
    elif point.angle < 0:
        point.angle = orientation(&grid.disc, gradient, point.x, point.y, spacing)
    if length == 0:
        return
    if upright:
        sample_gradient(grid, gradient, point[0], spacing, True, across, along)
    else:
        sample_gradient(grid, gradient, point[0], spacing, False, across, along)
    if length == 64:
        for index in range(DESCRIPTOR_SAMPLES):
            parts[4 * index], parts[4 * index + 1] = across[index], along[index]
            parts[4 * index + 2], parts[4 * index + 3] = fabsf(across[index]), fabsf(along[index])
        pool_cells(grid, parts, 4, out)
    else:
        split_by_sign(across, along, parts)
        pool_cells(grid, parts, 8, out)
        split_by_sign(along, across, parts)
        pool_cells(grid, parts, 8, out + 4)
    memset(squares, 0, sizeof(squares))
    for index in range(0, length, 8):
        for lane in range(8):
            squares[lane] += <double>out[index + lane] * out[index + lane]
    for lane in range(1, 8):
        squares[0] += squares[lane]
    # A flat area has a gradient of zero, or of rounding errors alone.
    scale = 1 / sqrt(squares[0]) if squares[0] > 1e-12 else 0
    for index in range(length):
        out[index] *= scale
