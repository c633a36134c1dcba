# One place of the first image, and where the second shows it: a tile is chosen, tracked at the right level of the
# second image's pyramid, and given an uncertainty. The constants were set by trial.
# Uses: views, matrices, least_squares, tile.

cdef extern from *:
    """
    #define SPOT_LEAST_CORRELATION 0.6  /* to be used in a fit */
    #define SPOT_SURE_CORRELATION 0.8   /* to count as evidence, */
    #define SPOT_SURE_VARIANCE 0.5      /* with a place that is known to this, in square pixels, */
    #define SPOT_SURE_FIRMNESS 0.2      /* from texture that both images show */
    #define SPOT_NOISE 0.04             /* a tile's error is as if this share of its residual were independent noise */
    #define SPOT_FLOOR 0.0225           /* a variance that every tile has, since no scene is quite a plane */
    """
    const double SPOT_LEAST_CORRELATION, SPOT_SURE_CORRELATION, SPOT_SURE_VARIANCE, SPOT_SURE_FIRMNESS
    const double SPOT_NOISE, SPOT_FLOOR


# Grey bytes side by side. Each level halves the one before.
cdef struct Pyramid:
    View* levels
    Py_ssize_t count


cdef struct Spot:
    Py_ssize_t top, left  # of its tile, at the current level
    bint tried  # the tile has some texture, and lies inside both images
    bint tracked, sure
    bint agrees  # with the fit


cdef void choose_tile(const View* image, Py_ssize_t reach, Spot* spot) noexcept nogil:
    """Move to the best of the four tiles that lie `reach` away diagonally, and into the image."""
    cdef Py_ssize_t corner, top, left, middle_top = spot.top, middle_left = spot.left
    cdef double quality, best = -1
    for corner in range(4 if reach else 1):
        top = min(max(middle_top + (reach if corner // 2 else -reach), 1), image.rows - TILE_SIDE - 1)
        left = min(max(middle_left + (reach if corner % 2 else -reach), 1), image.cols - TILE_SIDE - 1)
        quality = cornerness(image, top, left) if reach else 0
        if quality > best:
            best = quality
            spot.top, spot.left = top, left


cdef inline Symmetric tile_variance(const Tile* tile, double correlation) noexcept nogil:
    cdef Symmetric inverse = inverse_symmetric(tile.texture)
    cdef double noise = SPOT_NOISE * tile.energy * (1 - correlation * correlation)
    return Symmetric(inverse.xx * noise + SPOT_FLOOR, inverse.xy * noise, inverse.yy * noise + SPOT_FLOOR)


cdef inline Symmetric mapped_variance(Mapped step, Symmetric own) noexcept nogil:
    cdef double ax = step.xx * own.xx + step.xy * own.xy, ay = step.xx * own.xy + step.xy * own.yy
    cdef double bx = step.yx * own.xx + step.yy * own.xy, by = step.yx * own.xy + step.yy * own.yy
    return Symmetric(ax * step.xx + ay * step.xy, ax * step.yx + ay * step.yy, bx * step.yx + by * step.yy)


cdef inline Mapped at_level(Mapped at, Py_ssize_t level) noexcept nogil:
    cdef double gain = 1. / (1 << level)
    return Mapped(
        (at.x + 0.5) * gain - 0.5, (at.y + 0.5) * gain - 0.5, at.w,
        at.xx * gain, at.xy * gain, at.yx * gain, at.yy * gain,
    )


cdef void track_spot(
    const View* first, Py_ssize_t first_level, Pyramid second, const Matrix* matrix, Spot* spot, Link* link
) noexcept nogil:
    """`matrix` and `link` are in the pixels of the full images."""
    cdef Tile tile
    cdef double half = <int>TILE_SIDE / 2., scale = 1 << first_level
    cdef Py_ssize_t level = 0
    link[0] = Link((spot.left + half) * scale - 0.5, (spot.top + half) * scale - 0.5, 0, 0, 0, 0, 0, 0)
    spot[0] = Spot(spot.top, spot.left, False, False, False, False)
    cdef Mapped at = map_point(matrix, link.x, link.y)
    if not is_plausible(at):
        return
    at = Mapped(at.x, at.y, at.w, at.xx * scale, at.xy * scale, at.yx * scale, at.yy * scale)
    # A pixel of the tile spans from 0.75 to 1.5 pixels of this level.
    while level + 1 < second.count and area_gain(at_level(at, level)) > 1.5 * 1.5:
        level += 1
    cdef Mapped there = at_level(at, level)
    spot.tried = holds_tile(second.levels + level, there) and cut_tile(first, spot.top, spot.left, &tile)
    if not spot.tried:
        return
    cdef Shift shift = track_tile(&tile, second.levels + level, there)
    if shift.correlation < SPOT_LEAST_CORRELATION:
        return
    cdef Symmetric variance = tile_variance(&tile, shift.correlation)
    cdef Symmetric sureness = inverse_symmetric(mapped_variance(at, variance))
    spot.tracked = True
    spot.sure = (
        shift.correlation >= SPOT_SURE_CORRELATION and shift.firmness >= SPOT_SURE_FIRMNESS
        and variance.xx + variance.yy < SPOT_SURE_VARIANCE
    )
    link.u = at.x + at.xx * shift.x + at.xy * shift.y
    link.v = at.y + at.yx * shift.x + at.yy * shift.y
    link.uu, link.uv, link.vv = sureness.xx, sureness.xy, sureness.yy
