# Slides a bank of templates over a grid, in 16-bit integers. One such layer is the finder's sliding window, and a few
# in a row are its small network.
# Uses: products, cells.

cdef enum:
    LAYER_UNIT = 8  # a layer's outputs are a multiple of this


cdef struct Layer:  # as in pfdp.features.finder.layers
    int32_t side, inputs, outputs
    int32_t pooled  # whether the highest of each 2x2 outputs is kept
    float scale  # from a sum of products to an output
    # From the model's start. The weights are int16 (side, side, inputs / 2, outputs, 2), and the biases float32.
    int32_t weights_at, biases_at


cdef void correlate(const uint8_t* model, const Layer* layer, Cells grid, FloatOut out) noexcept nogil:
    """Every output at every place where the layer fits inside the grid."""
    cdef Py_ssize_t cols = grid.cols - layer.side + 1
    cdef Py_ssize_t total = (grid.rows - layer.side + 1) * cols
    cdef Py_ssize_t line = grid.cols * grid.channels
    cdef Py_ssize_t group, start, place, index, first, kept, output
    cdef const int16_t* weights = <const int16_t*>(model + layer.weights_at)
    cdef const float* biases = <const float*>(model + layer.biases_at)
    cdef Py_ssize_t pairs = layer.side * layer.inputs // 2, step = 2 * layer.outputs
    cdef Walk walk = Walk(layer.side, pairs, line, step, pairs * step)
    cdef const int16_t* places[PRODUCT_PLACES]
    cdef int32_t sums[PRODUCT_PLACES * PRODUCT_LANES]
    cdef float scale = layer.scale
    for group in range((total + PRODUCT_PLACES - 1) // PRODUCT_PLACES):
        start = group * PRODUCT_PLACES
        for place in range(PRODUCT_PLACES):
            index = min(start + place, total - 1)
            places[place] = grid.data + index // cols * line + index % cols * grid.channels
        for first in range(0, layer.outputs, 2 * FLOATS):
            kept = min(layer.outputs - first, PRODUCT_LANES)
            # Constant arguments keep the sums in registers.
            if kept <= FLOATS:
                sum_products(places, PRODUCT_PLACES, weights + 2 * first, 1, walk, sums)
            elif start + 1 == total:
                sum_products(places, 1, weights + 2 * first, 2, walk, sums)
            else:
                sum_products(places, PRODUCT_PLACES, weights + 2 * first, 2, walk, sums)
            for place in range(min(total - start, PRODUCT_PLACES)):
                for output in range(kept):
                    out[(start + place) * layer.outputs + first + output] = (
                        <float>sums[place * PRODUCT_LANES + output] * scale + biases[first + output]
                    )


cdef inline int16_t rectified(float value) noexcept nogil:
    return <int16_t><int32_t>(min(max(value, <float>0), <float>32767) + <float>0.5)


cdef Cells activate(const float* outputs, Py_ssize_t side, const Layer* layer, Int16Out out) noexcept nogil:
    """A layer's square of outputs as the next one's inputs: rectified, pooled if it asks, and rounded."""
    cdef Py_ssize_t channels = layer.outputs, line = side * channels, row, col, at
    cdef const float* corner
    if not layer.pooled:
        for at in range(side * line):
            out[at] = rectified(outputs[at])
        return Cells(out, side, side, channels)
    side //= 2
    for row in range(side):
        for col in range(side):
            corner = outputs + 2 * (row * line + col * channels)
            for at in range(channels):
                out[(row * side + col) * channels + at] = rectified(
                    max(max(corner[at], corner[channels + at]), max(corner[line + at], corner[line + channels + at]))
                )
    return Cells(out, side, side, channels)


cdef void run_network(
    const uint8_t* model, const Layer* layers, int count, Cells grid, float* outputs
) noexcept nogil:
    """From a square grid, which is overwritten, to `outputs`. Both have room for the largest layer."""
    cdef int index
    for index in range(count):
        correlate(model, &layers[index], grid, outputs)
        if index + 1 < count:
            grid = activate(outputs, grid.rows - layers[index].side + 1, &layers[index], grid.data)
