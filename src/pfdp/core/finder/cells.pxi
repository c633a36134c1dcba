# Describes an RGB image as cells of 4x4 pixels, each with 16 numbers from 0 to 255 that change little with the light.
# Channels 0 to 11: the strength of edges in each direction, clockwise from "lighter to the right".
# Channels 12 to 15: lightness and redness beside the surroundings', edge strength, and redness itself.
# Uses: scratch.

cdef enum:  # as in pfdp.features.finder.cells
    CELL_SIDE = 4
    CELL_CHANNELS = 16
    CELL_DIRECTIONS = 12
    CELL_LIGHT = 12
    CELL_RED = 13
    CELL_EDGE = 14
    CELL_PLAIN_RED = 15


cdef extern from *:
    """
    #define CELL_COS_30 .8660254f
    static const float CELL_COSINES[16] = {1, CELL_COS_30, .5f, 0, -.5f, -CELL_COS_30,
                                           -1, -CELL_COS_30, -.5f, 0, .5f, CELL_COS_30};
    static const float CELL_SINES[16] = {0, .5f, CELL_COS_30, 1, CELL_COS_30, .5f,
                                         0, -.5f, -CELL_COS_30, -1, -CELL_COS_30, -.5f};
    /* A gradient counts for the directions within 45 degrees of its own. Channel 14 takes its whole length. */
    static const float CELL_LENGTHS[16] = {-.707f, -.707f, -.707f, -.707f, -.707f, -.707f, -.707f, -.707f, -.707f,
                                           -.707f, -.707f, -.707f, 0, 0, 1, 0};
    static const float CELL_IS_LIGHT[16] = {[12] = 1};
    static const float CELL_IS_RED[16] = {[13] = 1};
    """
    const float* CELL_COSINES
    const float* CELL_SINES
    const float* CELL_LENGTHS
    const float* CELL_IS_LIGHT
    const float* CELL_IS_RED


# Saved finders depend on all of these. Each gain spreads photos of mouths over most of 0 to 255.
cdef extern from *:
    """
    #define CELL_RED_FLOOR 16         /* keeps the noise of dark pixels from looking like colour */
    #define CELL_LIGHT_FLOOR 12.f     /* keeps a black region from being amplified */
    #define CELL_EDGE_FLOOR 0.02f     /* of the light; weaker edges are noise, and are not raised to full strength */
    #define CELL_EDGE_GAIN 80000.f    /* on the square of a level */
    #define CELL_LIGHT_GAIN 500.f
    #define CELL_RED_GAIN 1200.f
    #define CELL_PLAIN_RED_GAIN 250.f
    #define CELL_PLAIN_RED_ZERO 60.f  /* the level of grey, which leaves most of the range for red */
    """
    const int CELL_RED_FLOOR
    const float CELL_LIGHT_FLOOR, CELL_EDGE_FLOOR
    const float CELL_EDGE_GAIN, CELL_LIGHT_GAIN, CELL_RED_GAIN, CELL_PLAIN_RED_GAIN, CELL_PLAIN_RED_ZERO


# Cells or a network's activations, row by row, with each place's channels together.
cdef struct Cells:
    int16_t* data
    Py_ssize_t rows, cols, channels


cdef void light_and_redness(const uint8_t* pixels, Py_ssize_t size, FloatOut light, FloatOut redness) noexcept nogil:
    cdef Py_ssize_t at
    cdef int16_t red, green, blue
    for at in range(size):
        red, green, blue = pixels[3 * at], pixels[3 * at + 1], pixels[3 * at + 2]
        light[at] = <float><int16_t>(red + 2 * green + blue) * <float>0.25
        redness[at] = <float><int16_t>(red - green) / <float><int16_t>(red + green + CELL_RED_FLOOR)


cdef void gradients(
    const float* light, Py_ssize_t rows, Py_ssize_t cols, FloatOut across, FloatOut down, FloatOut length
) noexcept nogil:
    """Central differences, and 0 across an edge of the image."""
    cdef Py_ssize_t at, row, size = rows * cols
    for at in range(1, size - 1):
        across[at] = light[at + 1] - light[at - 1]
    for row in range(rows):
        across[row * cols] = across[row * cols + cols - 1] = 0
    for at in range(cols, size - cols):
        down[at] = light[at + cols] - light[at - cols]
    for at in range(cols):
        down[at] = down[size - cols + at] = 0
    for at in range(size):
        length[at] = sqrtf(across[at] * across[at] + down[at] * down[at])


cdef void sum_blocks(const float* planes, Py_ssize_t size, Py_ssize_t cols, float* out) noexcept nogil:
    """Two rows of pixels become one row of 2x2 blocks. `planes` holds five planes, `size` apart."""
    cdef const float* light = planes
    cdef const float* redness = planes + size
    cdef const float* across = planes + 2 * size
    cdef const float* down = planes + 3 * size
    cdef const float* length = planes + 4 * size
    cdef Floats total, along, zero = same_floats(0)
    cdef Py_ssize_t col, channel, pixel, at
    cdef float block_light, block_redness
    for col in range(0, cols, 2):
        block_light = (light[col] + light[col + 1]) + (light[col + cols] + light[col + cols + 1])
        block_redness = (redness[col] + redness[col + 1]) + (redness[col + cols] + redness[col + cols + 1])
        for channel in range(0, CELL_CHANNELS, FLOATS):
            total = floats(CELL_IS_LIGHT + channel) * block_light + floats(CELL_IS_RED + channel) * block_redness
            for pixel in range(4):
                at = col + pixel % 2 + pixel // 2 * cols
                along = floats(CELL_COSINES + channel) * across[at] + floats(CELL_SINES + channel) * down[at]
                total += higher(along + floats(CELL_LENGTHS + channel) * length[at], zero)
            store_floats(out + channel, total)
        out += CELL_CHANNELS


cdef inline void halve_axis(
    const float* values, Py_ssize_t count, Py_ssize_t size, float* out
) noexcept nogil:
    """[1 3 3 1] / 16 at every second of `count` runs of `size` values, with the ends repeated."""
    cdef Py_ssize_t index, at
    cdef const float* middle
    cdef const float* before
    cdef const float* after
    for index in range(0, count, 2):
        middle = values + index * size
        before = values + max(index - 1, 0) * size
        after = values + min(index + 2, count - 1) * size
        for at in range(0, size, FLOATS):
            store_floats(out + at, (floats(before + at) + floats(after + at)) * <float>0.0625
                         + (floats(middle + at) + floats(middle + size + at)) * <float>0.1875)
        out += size


cdef inline Quad surroundings(
    const float* cells, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t row, Py_ssize_t col
) noexcept nogil:
    """The mean of the last four channels over the 3x3 cells around one, with the edges repeated."""
    cdef Py_ssize_t left = max(col - 1, 0) * CELL_CHANNELS, right = min(col + 1, cols - 1) * CELL_CHANNELS, step
    cdef Quad total = quad(CELL_SINES + CELL_LIGHT)  # zeros
    cdef const float* line
    for step in range(-1, 2):
        line = cells + min(max(row + step, 0), rows - 1) * cols * CELL_CHANNELS + CELL_LIGHT
        total += quad(line + left) + quad(line + col * CELL_CHANNELS) + quad(line + right)
    return total * <float>(1 / 9.)


cdef void normalise_cells(const float* cells, Py_ssize_t rows, Py_ssize_t cols, FloatOut out) noexcept nogil:
    """The squares of the final levels."""
    cdef float around[4]
    cdef float light, gain, level
    cdef Py_ssize_t row, col, channel
    cdef const float* cell = cells
    for row in range(rows):
        for col in range(cols):
            store_quad(around, surroundings(cells, rows, cols, row, col))
            light = around[0] + CELL_LIGHT_FLOOR
            gain = CELL_EDGE_GAIN / (around[2] + CELL_EDGE_FLOOR * light)
            for channel in range(CELL_DIRECTIONS):
                out[channel] = cell[channel] * gain
            level = max(<float>128 + CELL_LIGHT_GAIN * (cell[CELL_LIGHT] - around[0]) / light, <float>0)
            out[CELL_LIGHT] = level * level
            level = max(<float>128 + CELL_RED_GAIN * (cell[CELL_RED] - around[1]), <float>0)
            out[CELL_RED] = level * level
            out[CELL_EDGE] = CELL_EDGE_GAIN * cell[CELL_EDGE] / light
            level = max(CELL_PLAIN_RED_ZERO + CELL_PLAIN_RED_GAIN * cell[CELL_RED], <float>0)
            out[CELL_PLAIN_RED] = level * level
            cell += CELL_CHANNELS
            out += CELL_CHANNELS


cdef void round_cells(const float* squares, Py_ssize_t size, Int16Out out) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(size):
        out[at] = min(<int32_t>(sqrtf(squares[at]) + <float>0.5), 255)


cdef int describe_cells(const uint8_t* pixels, Cells out) noexcept nogil:
    """`pixels` is contiguous RGB, with `CELL_SIDE` times the rows and columns of `out`."""
    cdef Py_ssize_t rows = CELL_SIDE * out.rows, cols = CELL_SIDE * out.cols, size = rows * cols, row
    cdef Py_ssize_t line = out.cols * CELL_CHANNELS
    cdef Scratch scratch = Scratch(NULL, False)
    cdef float* planes = <float*>take(&scratch, 4 * 5 * size)
    cdef float* blocks = <float*>take(&scratch, 4 * 2 * line)
    cdef float* narrowed = <float*>take(&scratch, 4 * 2 * out.rows * line)
    if scratch.failed:
        return release(&scratch)
    light_and_redness(pixels, size, planes, planes + size)
    gradients(planes, rows, cols, planes + 2 * size, planes + 3 * size, planes + 4 * size)
    for row in range(rows // 2):
        sum_blocks(planes + 2 * row * cols, size, cols, blocks)
        halve_axis(blocks, 2 * out.cols, CELL_CHANNELS, narrowed + row * line)
    halve_axis(narrowed, 2 * out.rows, line, planes)  # each cell is now a weighted mean of its pixels
    normalise_cells(planes, out.rows, out.cols, narrowed)
    round_cells(narrowed, out.rows * line, out.data)
    return release(&scratch)


cdef void mirror_cells(Cells cells, Int16Out out) noexcept nogil:
    """The cells of the image's mirror image, left to right."""
    cdef Py_ssize_t row, col, channel
    cdef const int16_t* cell
    for row in range(cells.rows):
        for col in range(cells.cols):
            cell = cells.data + (row * cells.cols + cells.cols - 1 - col) * CELL_CHANNELS
            for channel in range(CELL_DIRECTIONS):
                out[channel] = cell[(CELL_DIRECTIONS + CELL_DIRECTIONS // 2 - channel) % CELL_DIRECTIONS]
            for channel in range(CELL_DIRECTIONS, CELL_CHANNELS):
                out[channel] = cell[channel]
            out += CELL_CHANNELS
