# KAZE's orientation and its M-SURF descriptor, with OpenCV's conventions.

cdef enum:
    DISC = 112  # the orientation's 109 samples, and three of no weight to fill the vectors
    SECTORS = 42
    SIDE = 24
    SAMPLES = SIDE * SIDE


cdef float DISC_X[DISC]
cdef float DISC_Y[DISC]
cdef float ALONG[SAMPLES]
cdef float ACROSS[SAMPLES]
cdef float SAMPLE_WEIGHTS[9]
cdef float CELL_WEIGHTS[4]


cdef void fill_patterns() noexcept nogil:
    cdef int x, y, index = 0
    for y in range(-5, 6):
        for x in range(-5, 6):
            if x * x + y * y < 36:
                DISC_X[index], DISC_Y[index] = x, y
                index += 1
    DISC_X[109] = DISC_X[110] = DISC_X[111] = 100
    for index in range(SAMPLES):
        ALONG[index], ACROSS[index] = index // SIDE - 12, index % SIDE - 12
    for index in range(9):
        SAMPLE_WEIGHTS[index] = exp(-(index - 5) * (index - 5) / 12.5)
    for index in range(4):
        CELL_WEIGHTS[index] = exp(-(index - 1.5) * (index - 1.5) / 4.5)


fill_patterns()


cdef inline float clamp(float value, float top) noexcept nogil:
    return min(max(value, <float>0), top)


cdef float orientation(Plane gradient, float x, float y, float spacing) noexcept nogil:
    """In degrees: the longest sum of the gradients that point into a sliding sector of 60 degrees."""
    cdef float right = gradient.cols // 2 - 2, bottom = gradient.rows - 2
    cdef float falloff = <float>1 / (<float>12.5 * spacing * spacing), col, row, angle, opening
    cdef float weights[DISC]
    cdef float pairs[DISC][2]
    cdef int32_t rows[DISC]
    cdef int32_t cols[DISC]
    cdef int32_t enters[DISC]
    cdef int32_t leaves[DISC]
    cdef double changes[SECTORS + 2][2]  # of the sum, from each sector to the next
    cdef double total[2]
    cdef double best = 0, best_x = 1, best_y = 0
    cdef const float* at
    cdef int index, part
    for index in range(DISC):
        col, row = rintf(x + DISC_X[index] * spacing), rintf(y + DISC_Y[index] * spacing)
        weights[index] = decay(((col - x) * (col - x) + (row - y) * (row - y)) * falloff)
        weights[index] *= <float>((col == clamp(col, right)) & (row == clamp(row, bottom)))
        rows[index], cols[index] = <int32_t>clamp(row, bottom), <int32_t>clamp(col, right)
    for index in range(DISC):
        at = row_of(gradient, rows[index]) + 2 * cols[index]
        pairs[index][0], pairs[index][1] = weights[index] * at[0], weights[index] * at[1]
    for index in range(DISC):
        angle = direction(pairs[index][0], pairs[index][1])
        opening = angle - <float>(M_PI / 3)
        opening = opening + <float>(2 * M_PI) if opening < 0 else opening
        enters[index] = <int32_t>(opening * <float>(1 / 0.15)) + 1
        leaves[index] = <int32_t>(angle * <float>(1 / 0.15)) + 1
    memset(changes, 0, sizeof(changes))
    total[0] = total[1] = 0
    for index in range(DISC):
        for part in range(2):
            changes[enters[index]][part] += pairs[index][part]
            changes[leaves[index]][part] -= pairs[index][part]
            total[part] += pairs[index][part] * <float>(enters[index] > leaves[index])  # in from the start
    for index in range(SECTORS):
        total[0] += changes[index][0]
        total[1] += changes[index][1]
        if total[0] * total[0] + total[1] * total[1] > best:
            best, best_x, best_y = total[0] * total[0] + total[1] * total[1], total[0], total[1]
    angle = direction(best_x, best_y) * <float>(180 / M_PI)
    return angle if angle < 360 else 0


cdef inline void sample_gradient(
    Plane gradient, Point point, float spacing, bint upright, float* across, float* along
) noexcept nogil:
    """The gradient's two components on the 24x24 grid, interpolated and extrapolated as OpenCV does."""
    cdef float right = gradient.cols // 2 - 2, bottom = gradient.rows - 2, x, y, col, row, half = 0.5
    cdef float along_x = 0, along_y = 1, across_x = 1, across_y = 0
    cdef float past_col[SAMPLES]
    cdef float past_row[SAMPLES]
    cdef int32_t offsets[SAMPLES]
    cdef float blended[SAMPLES][4]  # the pairs of two neighbouring columns, between two rows
    cdef const float* at
    cdef int32_t pitch = gradient.pitch
    cdef int index
    if not upright:
        along_x, along_y = cos(point.angle * (M_PI / 180)), sin(point.angle * (M_PI / 180))
        across_x, across_y = -along_y, along_x
    for index in range(SAMPLES):
        x = point.x + (ACROSS[index] * (spacing * across_x) + ALONG[index] * (spacing * along_x))
        y = point.y + (ACROSS[index] * (spacing * across_y) + ALONG[index] * (spacing * along_y))
        col = <int32_t>clamp(x - half if upright else x, right)
        row = <int32_t>clamp(y - half if upright else y, bottom)
        past_col[index] = <float>0 if upright & (x < half) else x - col
        past_row[index] = <float>0 if upright & (y < half) else y - row
        offsets[index] = <int32_t>row * pitch + 2 * <int32_t>col
    for index in range(SAMPLES):
        at = gradient.data + offsets[index]
        store_quad(blended[index], quad(at) + past_row[index] * (quad(at + pitch) - quad(at)))
    for index in range(SAMPLES):
        x = blended[index][0] + past_col[index] * (blended[index][2] - blended[index][0])
        y = blended[index][1] + past_col[index] * (blended[index][3] - blended[index][1])
        across[index], along[index] = x * across_x + y * across_y, x * along_x + y * along_y


cdef inline void pool_cells(const float* parts, int stride, float* out) noexcept nogil:
    """Weighted sums of four values for each sample over 4x4 cells of 9x9 samples; `stride` floats a cell."""
    cdef float strip[4 * SIDE]
    cdef Floats total
    cdef Quad cell
    cdef int row, col, tap
    for row in range(4):
        for col in range(0, 96, FLOATS):
            total = same_floats(0)
            for tap in range(9):
                total += SAMPLE_WEIGHTS[tap] * floats(parts + (5 * row + tap) * 4 * SIDE + col)
            store_floats(strip + col, total * CELL_WEIGHTS[row])
        for col in range(4):
            cell = SAMPLE_WEIGHTS[0] * quad(strip + 20 * col)
            for tap in range(1, 9):
                cell += SAMPLE_WEIGHTS[tap] * quad(strip + 20 * col + 4 * tap)
            store_quad(out + (4 * row + col) * stride, cell * CELL_WEIGHTS[col])


cdef inline void split_by_sign(const float* values, const float* signs, float* parts) noexcept nogil:
    cdef float positive, negative
    cdef int index
    for index in range(SAMPLES):
        positive = values[index] if signs[index] >= 0 else <float>0
        negative = values[index] - positive
        parts[4 * index], parts[4 * index + 1] = positive, negative
        parts[4 * index + 2], parts[4 * index + 3] = fabsf(positive), fabsf(negative)


cdef void describe_point(Plane gradient, bint upright, int length, Point* point, float* out) noexcept nogil:
    """Find the angle, unless the point has one, and write `length` values: 0, 64 or 128."""
    cdef float spacing = max(rintf(point.size / <float>2), <float>1), scale
    cdef float across[SAMPLES]
    cdef float along[SAMPLES]
    cdef float parts[4 * SAMPLES]
    cdef double squares[8]
    cdef int index, lane
    if upright:
        point.angle = 0
    elif point.angle < 0:
        point.angle = orientation(gradient, point.x, point.y, spacing)
    if length == 0:
        return
    if upright:
        sample_gradient(gradient, point[0], spacing, True, across, along)
    else:
        sample_gradient(gradient, point[0], spacing, False, across, along)
    if length == 64:
        for index in range(SAMPLES):
            parts[4 * index], parts[4 * index + 1] = across[index], along[index]
            parts[4 * index + 2], parts[4 * index + 3] = fabsf(across[index]), fabsf(along[index])
        pool_cells(parts, 4, out)
    else:
        split_by_sign(across, along, parts)
        pool_cells(parts, 8, out)
        split_by_sign(along, across, parts)
        pool_cells(parts, 8, out + 4)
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
