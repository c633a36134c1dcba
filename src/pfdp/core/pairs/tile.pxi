# Aligns one small square of a grey image with another image, to a fraction of a pixel (Lucas and Kanade 1981).
# Each step regresses what the other image shows on the tile, its two gradients and a constant, so that brightness
# and contrast have no effect. Every sum is kept for each column, so it is the same on every build.
# Uses: views, matrices, sampling.

cdef enum:
    TILE_SIDE = 16
    TILE_AREA = TILE_SIDE * TILE_SIDE
    TILE_STEPS = 6
    TILE_REACH = 5  # pixels that a tile may move


cdef extern from *:
    """
    #define TILE_SETTLED 0.05      /* pixels; a shorter step is the last */
    #define TILE_DAMPING 0.002     /* of the gradients' energy; keeps a tile from sliding far along an edge */
    #define TILE_FLAT 0.3          /* the least variance, in levels */
    """
    const double TILE_SETTLED, TILE_DAMPING, TILE_FLAT


cdef struct Symmetric:
    double xx, xy, yy


cdef struct Tile:
    float values[TILE_AREA]  # less their mean
    # The gradients, less what a change of brightness or contrast could stand for.
    float across[TILE_AREA]
    float down[TILE_AREA]
    double energy  # of the values
    Symmetric texture  # the gradients' products


cdef struct Shift:
    double x, y
    double correlation  # or 0 if the tile was lost
    double firmness  # the correlation of the two images' gradients, in the tile's weakest direction


cdef inline double sum_columns(const float* columns) noexcept nogil:
    cdef float four[4]
    store_quad(four, (quad(columns) + quad(columns + 8)) + (quad(columns + 4) + quad(columns + 12)))
    return (four[0] + four[2]) + (four[1] + four[3])


cdef inline double tile_product(const float* first, const float* second) noexcept nogil:
    cdef float columns[TILE_SIDE]
    cdef Floats even, odd
    cdef int col, at
    for col in range(0, TILE_SIDE, FLOATS):
        even = odd = same_floats(0)
        for at in range(col, TILE_AREA, 32):
            even += floats(first + at) * floats(second + at)
            odd += floats(first + at + TILE_SIDE) * floats(second + at + TILE_SIDE)
        store_floats(columns + col, even + odd)
    return sum_columns(columns)


cdef inline void remove_mean(float* values) noexcept nogil:
    cdef float columns[TILE_SIDE]
    cdef Floats even, odd
    cdef int col, at
    for col in range(0, TILE_SIDE, FLOATS):
        even = odd = same_floats(0)
        for at in range(col, TILE_AREA, 32):
            even += floats(values + at)
            odd += floats(values + at + TILE_SIDE)
        store_floats(columns + col, even + odd)
    cdef float mean = sum_columns(columns) / <int>TILE_AREA
    for at in range(TILE_AREA):
        values[at] -= mean


cdef inline void remove_tile(const Tile* tile, FloatOut gradient) noexcept nogil:
    remove_mean(gradient)
    cdef float share = tile_product(gradient, tile.values) / tile.energy
    cdef int at
    for at in range(TILE_AREA):
        gradient[at] -= share * tile.values[at]


cdef inline Symmetric inverse_symmetric(Symmetric s) noexcept nogil:
    cdef double gain = 1 / (s.xx * s.yy - s.xy * s.xy)
    return Symmetric(s.yy * gain, -s.xy * gain, s.xx * gain)


cdef inline void tile_differences(const uint8_t* corner, Py_ssize_t step, Py_ssize_t line, Int16Out out) noexcept nogil:
    """Between the pixels one `step` ahead and one behind."""
    cdef uint8_t ahead[TILE_AREA]
    cdef uint8_t behind[TILE_AREA]
    cdef Py_ssize_t at
    copy_tile(corner + step, line, ahead)
    copy_tile(corner - step, line, behind)
    for at in range(TILE_AREA):
        out[at] = ahead[at] - behind[at]


cdef inline void copy_tile(const uint8_t* corner, Py_ssize_t line, uint8_t* out) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(TILE_SIDE):
        memcpy(out + row * TILE_SIDE, corner + row * line, TILE_SIDE)


cdef double cornerness(const View* image, Py_ssize_t top, Py_ssize_t left) noexcept nogil:
    """How well a tile there could be placed in its worst direction, roughly."""
    cdef int16_t across[TILE_AREA]
    cdef int16_t down[TILE_AREA]
    cdef const uint8_t* corner = image.data + top * image.row_stride + left
    cdef int32_t xx = 1, xy = 0, yy = 1
    cdef int at
    tile_differences(corner, 1, image.row_stride, across)
    tile_differences(corner, image.row_stride, image.row_stride, down)
    for at in range(TILE_AREA):
        xx += across[at] * across[at]
        xy += across[at] * down[at]
        yy += down[at] * down[at]
    return (<double>xx * yy - <double>xy * xy) / (xx + yy)


cdef bint cut_tile(const View* image, Py_ssize_t top, Py_ssize_t left, Tile* tile) noexcept nogil:
    """The tile is at least a pixel from the edge. Returns False if it is flat."""
    cdef uint8_t levels[TILE_AREA]
    cdef int16_t across[TILE_AREA]
    cdef int16_t down[TILE_AREA]
    cdef const uint8_t* corner = image.data + top * image.row_stride + left
    cdef int at
    copy_tile(corner, image.row_stride, levels)
    tile_differences(corner, 1, image.row_stride, across)
    tile_differences(corner, image.row_stride, image.row_stride, down)
    for at in range(TILE_AREA):
        tile.values[at] = levels[at]
        tile.across[at] = across[at] * <float>0.5
        tile.down[at] = down[at] * <float>0.5
    remove_mean(tile.values)
    tile.energy = tile_product(tile.values, tile.values)
    if tile.energy < TILE_FLAT * <int>TILE_AREA:
        return False
    remove_tile(tile, tile.across)
    remove_tile(tile, tile.down)
    cdef double xx = tile_product(tile.across, tile.across), yy = tile_product(tile.down, tile.down)
    cdef double damping = TILE_DAMPING * (xx + yy) + TILE_FLAT
    tile.texture = Symmetric(xx + damping, tile_product(tile.across, tile.down), yy + damping)
    return True


cdef inline bint holds_tile(const View* image, Mapped centre) noexcept nogil:
    cdef double half = (<int>TILE_SIDE - 1) / 2.
    cdef double wide = half * (fabs(centre.xx) + fabs(centre.xy)), high = half * (fabs(centre.yx) + fabs(centre.yy))
    return (
        centre.w > 0 and wide - 1 <= centre.x <= image.cols - wide and high - 1 <= centre.y <= image.rows - high
    )


cdef void sample_tile(const View* image, Mapped centre, Shift shift, float* out) noexcept nogil:
    cdef float xs[TILE_AREA]
    cdef float ys[TILE_AREA]
    cdef Samples samples
    cdef double half = (<int>TILE_SIDE - 1) / 2.
    cdef float x = centre.x + centre.xx * (shift.x - half) + centre.xy * (shift.y - half)
    cdef float y = centre.y + centre.yx * (shift.x - half) + centre.yy * (shift.y - half)
    cdef float xx = centre.xx, xy = centre.xy, yx = centre.yx, yy = centre.yy
    cdef int at
    for at in range(TILE_AREA):
        xs[at] = x + (xx * <float>(at & (TILE_SIDE - 1)) + xy * <float>(at // TILE_SIDE))
        ys[at] = y + (yx * <float>(at & (TILE_SIDE - 1)) + yy * <float>(at // TILE_SIDE))
    place_samples(image, xs, ys, TILE_AREA, &samples)
    sample_channel(image, 0, &samples, TILE_AREA, out)


cdef double firmness_of(const Tile* tile, const float* seen) noexcept nogil:
    """Along a line or a ramp, a tile's only texture is its own noise, which the other image does not share."""
    cdef float own[TILE_AREA]
    cdef float other[TILE_AREA]
    cdef Symmetric texture = tile.texture
    cdef double half_gap = (texture.xx - texture.yy) / 2
    cdef double gap = sqrt(half_gap * half_gap + texture.xy * texture.xy) + fabs(half_gap) + TILE_FLAT
    # The eigenvector of the lesser eigenvalue.
    cdef float x = -texture.xy / gap if half_gap > 0 else 1, y = 1 if half_gap > 0 else -texture.xy / gap
    cdef int at
    memset(other, 0, sizeof(other))
    for at in range(TILE_AREA):
        own[at] = x * tile.across[at] + y * tile.down[at]
    for at in range(TILE_SIDE, TILE_AREA - TILE_SIDE):
        other[at] = x * (seen[at + 1] - seen[at - 1]) + y * (seen[at + TILE_SIDE] - seen[at - TILE_SIDE])
    for at in range(0, TILE_AREA, 16):  # the first and last columns lack a neighbour
        other[at] = other[at + TILE_SIDE - 1] = 0
    return tile_product(own, other) / sqrt(tile_product(own, own) * tile_product(other, other) + TILE_FLAT)


cdef Shift track_tile(const Tile* tile, const View* image, Mapped centre) noexcept nogil:
    """How far from `centre` the other image shows the tile, in the tile's own pixels."""
    cdef float seen[TILE_AREA]
    cdef Shift shift = Shift(0, 0, 0, 0)
    cdef Symmetric inverse = inverse_symmetric(tile.texture)
    cdef double energy, along, across, down, x, y, explained, correlation
    cdef int _step
    for _step in range(TILE_STEPS):
        sample_tile(image, centre, shift, seen)
        remove_mean(seen)
        energy = tile_product(seen, seen)
        along = tile_product(seen, tile.values)
        if along <= 0 or energy == 0:
            break
        across, down = tile_product(seen, tile.across), tile_product(seen, tile.down)
        x, y = inverse.xx * across + inverse.xy * down, inverse.xy * across + inverse.yy * down
        # What the tile would explain once it has made this step, which also tells the contrast.
        explained = along * along / tile.energy + x * across + y * down
        correlation = sqrt(min(explained / energy, 1.))
        x, y = x * sqrt(tile.energy / explained), y * sqrt(tile.energy / explained)
        shift.x -= x
        shift.y -= y
        if max(fabs(shift.x), fabs(shift.y)) > TILE_REACH:
            break
        if x * x + y * y < TILE_SETTLED * TILE_SETTLED * (1 + _step * _step):
            return Shift(shift.x, shift.y, correlation, firmness_of(tile, seen))
    return Shift(0, 0, 0, 0)
