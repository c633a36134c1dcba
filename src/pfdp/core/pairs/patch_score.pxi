# The normalised correlation of a patch at one place, from exact integer sums, and the climb to the best place nearby.
# As in OpenCV's TM_CCOEFF_NORMED, each channel loses its own mean, and the channels' sums are then added.
# Uses: scratch, views, planes, match_bits.

cdef enum:
    PATCH_VECTORS_AT_ONCE = 1000  # whose products, added across a vector, still fit 32 bits


# A plane for each channel, with rows of whole vectors.
cdef struct Patch:
    Py_ssize_t rows, cols, channels, pitch
    uint8_t* inside  # 255 for the pixels that count
    uint8_t* planes  # 0 for those that do not
    int64_t pixels
    int64_t sums[4]
    double spread  # `pixels` times the sum of the squared differences from the channels' means


cdef struct Place:  # as in pfdp.matching.patches
    double score
    int32_t top, left


# The part of an image that a climb may reach, as planes.
cdef struct Vicinity:
    uint8_t* planes
    Py_ssize_t reach, pitch, plane_size
    Py_ssize_t top, left, bottom, right  # the places in it, half open


cdef struct PatchSums:
    int64_t values, squares, products


cdef inline int64_t covariation(uint64_t count, uint64_t products, uint64_t first, uint64_t second) noexcept nogil:
    """The covariance times the square of the count, from sums. Its two terms may wrap, and it is still exact."""
    return <int64_t>(count * products - first * second)


cdef inline int64_t sum_of_lanes(Sums sums) noexcept nogil:
    cdef int32_t lanes[FLOATS]
    cdef uint32_t total = 0
    cdef int lane
    store_sums(lanes, sums)
    for lane in range(FLOATS):
        total += <uint32_t>lanes[lane]
    return total


cdef PatchSums sum_window(
    const Patch* patch, Py_ssize_t channel, const uint8_t* window, Py_ssize_t pitch
) noexcept nogil:
    cdef PatchSums totals = PatchSums(0, 0, 0)
    cdef Py_ssize_t top = 0, row, col, width = patch.pitch, rows_at_once = PATCH_VECTORS_AT_ONCE * LANES // width
    cdef const uint8_t* inside = patch.inside
    cdef const uint8_t* own = patch.planes + channel * patch.rows * width
    cdef Bytes seen, wide, zero = splat(0), ones = <Bytes>same_shorts(1)
    cdef Sums values, squares, products
    cdef int half
    while top < patch.rows:
        values = squares = products = same_sums(0)
        for row in range(top, min(top + rows_at_once, patch.rows)):
            for col in range(0, width, LANES):
                seen = load(window + row * pitch + col) & load(inside + row * width + col)
                for half in range(2):
                    wide = interleave(seen, zero, half)
                    values += pair_products(wide, ones)
                    squares += pair_products(wide, wide)
                    products += pair_products(wide, interleave(load(own + row * width + col), zero, half))
        totals.values += sum_of_lanes(values)
        totals.squares += sum_of_lanes(squares)
        totals.products += sum_of_lanes(products)
        top += rows_at_once
    return totals


cdef Patch take_patch(Scratch* scratch, const View* pixels, const View* mask) noexcept nogil:
    cdef Patch patch
    cdef Splitter splitter
    cdef PatchSums sums
    cdef Py_ssize_t row, col, channel, pitch = round_up(pixels.cols, LANES), size = pixels.rows * pitch
    patch.rows, patch.cols, patch.channels, patch.pitch = pixels.rows, pixels.cols, pixels.channels, pitch
    patch.inside = <uint8_t*>take_zeros(scratch, size)
    patch.planes = <uint8_t*>take_zeros(scratch, pixels.channels * size)
    patch.pixels = 0
    patch.spread = 0
    if scratch.failed:
        return patch
    for row in range(patch.rows):
        memset(patch.inside + row * pitch, 255, patch.cols)
        if mask != NULL:
            for col in range(patch.cols):
                if not mask.data[row * mask.row_stride + col * mask.col_stride]:
                    patch.inside[row * pitch + col] = 0
    for col in range(0, size, LANES):
        patch.pixels += sum_bytes(load(patch.inside + col) & 1)
    prepare_splitter(pixels, 0, &splitter)
    split_rows(&splitter, 0, patch.rows, pitch, size, patch.planes)
    for channel in range(patch.channels):
        keep_in_mask(patch.inside, size, patch.planes + channel * size)
        sums = sum_window(&patch, channel, patch.planes + channel * size, pitch)
        patch.sums[channel] = sums.values
        patch.spread += covariation(patch.pixels, sums.squares, sums.values, sums.values)
    return patch


cdef Vicinity take_vicinity(Scratch* scratch, const Patch* patch, Py_ssize_t reach) noexcept nogil:
    cdef Py_ssize_t pitch = round_up(patch.pitch + 2 * reach, LANES), size = (patch.rows + 2 * reach) * pitch
    return Vicinity(<uint8_t*>take_zeros(scratch, patch.channels * size), reach, pitch, size, 0, 0, 0, 0)


cdef void move_vicinity(Vicinity* near, const Patch* patch, const Splitter* whole, Place centre) noexcept nogil:
    cdef Splitter part = whole[0]
    near.top = max(centre.top - near.reach, 0)
    near.left = max(centre.left - near.reach, 0)
    near.bottom = min(centre.top + near.reach, part.image.rows - patch.rows) + 1
    near.right = min(centre.left + near.reach, part.image.cols - patch.cols) + 1
    crop(&part.image, near.top, near.left, near.bottom + patch.rows - 1, near.right + patch.cols - 1)
    split_rows(&part, 0, part.image.rows, near.pitch, near.plane_size, near.planes)


cdef double score_at(const Patch* patch, const Vicinity* near, Py_ssize_t top, Py_ssize_t left) noexcept nogil:
    """From -1 to 1, and 0 where the patch or the window is flat."""
    cdef const uint8_t* window = near.planes + (top - near.top) * near.pitch + left - near.left
    cdef double spread = 0, together = 0
    cdef Py_ssize_t channel
    cdef PatchSums sums
    for channel in range(patch.channels):
        sums = sum_window(patch, channel, window + channel * near.plane_size, near.pitch)
        spread += covariation(patch.pixels, sums.squares, sums.values, sums.values)
        together += covariation(patch.pixels, sums.products, sums.values, patch.sums[channel])
    if spread == 0 or patch.spread == 0:
        return 0
    return min(max(together / sqrt(spread * patch.spread), -1.), 1.)


cdef inline bint is_better(Place one, Place other) noexcept nogil:
    """Of equal scores, the first in reading order."""
    if one.score != other.score:
        return one.score > other.score
    return one.top < other.top or (one.top == other.top and one.left < other.left)


cdef Place climb(const Patch* patch, const Vicinity* near, Place start, Py_ssize_t* tries) noexcept nogil:
    """Step to the best of the eight neighbours until none is better. `tries` counts the places that were scored."""
    cdef Place best = start, centre, before = Place(0, -3, -3), place
    cdef Py_ssize_t top, left
    while True:
        centre = best
        for top in range(max(centre.top - 1, near.top), min(centre.top + 2, near.bottom)):
            for left in range(max(centre.left - 1, near.left), min(centre.left + 2, near.right)):
                if top == centre.top and left == centre.left:
                    continue
                if llabs(top - before.top) <= 1 and llabs(left - before.left) <= 1:  # scored in the last step
                    continue
                place = Place(score_at(patch, near, top, left), top, left)
                tries[0] += 1
                if place.score > best.score:
                    best = place
        if best.score == centre.score:
            return best
        before = centre
