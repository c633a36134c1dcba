# The orientation of a KAZE keypoint, with OpenCV's conventions and numbers.
# Uses: maths, rows.

cdef enum:
    ORIENTATION_RADIUS = 6  # samples lie less than this many spacings from the point
    ORIENTATION_SAMPLES = 112  # the 109 in that disc, and three of no weight to fill the vectors
    ORIENTATION_FAR = 100  # spacings: where those three lie, so that their weight is 0
    ORIENTATION_SECTORS = 42  # steps in a full turn


cdef extern from *:
    """
    #define ORIENTATION_STEP 0.15       /* radians from one sector to the next */
    #define ORIENTATION_FALLOFF 12.5f   /* twice the variance of the samples' weights, whose sigma is 2.5 spacings */
    """
    const double ORIENTATION_STEP
    const float ORIENTATION_FALLOFF


# Where the samples lie, in spacings from the point.
cdef struct OrientationDisc:
    float x[ORIENTATION_SAMPLES]
    float y[ORIENTATION_SAMPLES]


cdef void fill_disc(OrientationDisc* disc) noexcept nogil:
    cdef int x, y, index, count = 0, radius = ORIENTATION_RADIUS
    for y in range(1 - radius, radius):
        for x in range(1 - radius, radius):
            if x * x + y * y < radius * radius:
                disc.x[count], disc.y[count] = x, y
                count += 1
    for index in range(count, <int>ORIENTATION_SAMPLES):
        disc.x[index], disc.y[index] = <int>ORIENTATION_FAR, 0


cdef float orientation(const OrientationDisc* disc, Plane gradient, float x, float y, float spacing) noexcept nogil:
    """In degrees: the longest sum of the gradients that point into a sliding sector of 60 degrees."""
    cdef float right = gradient.cols // 2 - 2, bottom = gradient.rows - 2
    cdef float falloff = <float>1 / (ORIENTATION_FALLOFF * spacing * spacing)
    cdef float col, row, angle, opening
    cdef float weights[ORIENTATION_SAMPLES]
    cdef float pairs[ORIENTATION_SAMPLES][2]
    cdef int32_t rows[ORIENTATION_SAMPLES]
    cdef int32_t cols[ORIENTATION_SAMPLES]
    cdef int32_t enters[ORIENTATION_SAMPLES]
    cdef int32_t leaves[ORIENTATION_SAMPLES]
    cdef double changes[ORIENTATION_SECTORS + 2][2]  # of the sum, from each sector to the next
    cdef double total[2]
    cdef double length_squared, best = 0, best_x = 1, best_y = 0
    cdef const float* at
    cdef int index, part
    for index in range(ORIENTATION_SAMPLES):
        col = rintf(x + disc.x[index] * spacing)
        row = rintf(y + disc.y[index] * spacing)
        weights[index] = exp_negative(((col - x) * (col - x) + (row - y) * (row - y)) * falloff)
        weights[index] *= <float>((col == clamp_to(col, right)) & (row == clamp_to(row, bottom)))
        rows[index], cols[index] = <int32_t>clamp_to(row, bottom), <int32_t>clamp_to(col, right)
    for index in range(ORIENTATION_SAMPLES):
        at = row_of(gradient, rows[index]) + 2 * cols[index]
        pairs[index][0], pairs[index][1] = weights[index] * at[0], weights[index] * at[1]
    for index in range(ORIENTATION_SAMPLES):
        angle = angle_of(pairs[index][0], pairs[index][1])
        opening = angle - <float>(M_PI / 3)
        opening = opening + <float>(2 * M_PI) if opening < 0 else opening
        enters[index] = <int32_t>(opening * <float>(1 / ORIENTATION_STEP)) + 1
        leaves[index] = <int32_t>(angle * <float>(1 / ORIENTATION_STEP)) + 1
    memset(changes, 0, sizeof(changes))
    total[0] = total[1] = 0
    for index in range(ORIENTATION_SAMPLES):
        for part in range(2):
            changes[enters[index]][part] += pairs[index][part]
            changes[leaves[index]][part] -= pairs[index][part]
            total[part] += pairs[index][part] * <float>(enters[index] > leaves[index])  # in from the start
    for index in range(ORIENTATION_SECTORS):
        total[0] += changes[index][0]
        total[1] += changes[index][1]
        length_squared = total[0] * total[0] + total[1] * total[1]
        if length_squared > best:
            best = length_squared
            best_x, best_y = total[0], total[1]
    angle = angle_of(best_x, best_y) * <float>(180 / M_PI)
    return angle if angle < 360 else 0
