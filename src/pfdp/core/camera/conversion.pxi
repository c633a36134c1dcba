# Reads any region of a camera's frame as upright RGB.
# Luma and chroma are resized first, each from its own plane, so that only the few pixels that result are converted.
# Uses: scratch, views, resize_taps, resize, windows, camera.

cdef enum:
    CONVERSION_BITS = 14  # after the point


# From luma and chroma to RGB, with `CONVERSION_BITS` after the point.
cdef struct ColourGains:
    int32_t black, luma, red_by_red, green_by_blue, green_by_red, blue_by_blue


cdef ColourGains colour_gains(int matrix) noexcept nogil:
    """Each standard gives the shares of red and of blue in luma, from which the rest follows."""
    cdef double red = 0.299, blue = 0.114
    if matrix >= CAMERA_BT2020_FULL:
        red, blue = 0.2627, 0.0593
    elif matrix >= CAMERA_BT709_FULL:
        red, blue = 0.2126, 0.0722
    cdef bint video = matrix % 2
    cdef double green = 1 - red - blue, unit = 1 << CONVERSION_BITS
    cdef double luma = unit * 255 / 219 if video else unit
    cdef double chroma = unit * 255 / 224 if video else unit
    cdef double red_by_red = chroma * 2 * (1 - red), blue_by_blue = chroma * 2 * (1 - blue)
    return ColourGains(
        16 if video else 0, <int32_t>(luma + 0.5), <int32_t>(red_by_red + 0.5),
        <int32_t>(blue_by_blue * blue / green + 0.5), <int32_t>(red_by_red * red / green + 0.5),
        <int32_t>(blue_by_blue + 0.5),
    )


cdef inline uint8_t colour_level(int32_t scaled) noexcept nogil:
    return min(max(scaled >> CONVERSION_BITS, 0), 255)


cdef void row_to_rgb(
    ColourGains gains, const uint8_t* luma, const uint8_t* blue, const uint8_t* red, Py_ssize_t cols, Uint8Out out
) noexcept nogil:
    cdef int32_t light, blueness, redness, half = 1 << (CONVERSION_BITS - 1)
    cdef Py_ssize_t col
    for col in range(cols):
        light = (luma[col] - gains.black) * gains.luma + half
        blueness = <int32_t>blue[col] - <int32_t>128
        redness = <int32_t>red[col] - <int32_t>128
        out[3 * col] = colour_level(light + gains.red_by_red * redness)
        out[3 * col + 1] = colour_level(light - gains.green_by_blue * blueness - gains.green_by_red * redness)
        out[3 * col + 2] = colour_level(light + gains.blue_by_blue * blueness)


cdef int resize_chroma(View blue, View red, Region region, View out) noexcept nogil:
    """Fill `out` with blue chroma and, a `channel_stride` after it, red. Planes that interleave are read once."""
    cdef Py_ssize_t apart = <Py_ssize_t>(<size_t>red.data - <size_t>blue.data)
    if (apart == 1 or apart == -1) and blue.row_stride == red.row_stride and blue.col_stride == red.col_stride:
        blue.channels = out.channels = 2
        blue.channel_stride = apart
        return resize_region(blue, region, out)
    if resize_region(blue, region, out):
        return -1
    out.data += out.channel_stride
    return resize_region(red, region, out)


cdef int resize_and_convert(const CameraFrame* frame, Region region, View out) noexcept nogil:
    """Fill `out` with RGB from a region of the stored luma. A chroma sample lies in the middle of its four pixels."""
    cdef Py_ssize_t size = out.rows * out.cols, row
    cdef Region halved = Region(region.top / 2, region.left / 2, region.bottom / 2, region.right / 2)
    cdef ColourGains gains = colour_gains(frame.matrix)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* planes = <uint8_t*>take(&scratch, 3 * size)
    cdef uint8_t* line = <uint8_t*>take(&scratch, 3 * out.cols)
    cdef View light = View(planes, out.rows, out.cols, 1, out.cols, 1, size, 1)
    cdef View colour = View(planes + size, out.rows, out.cols, 1, out.cols, 1, size, 1)
    cdef const uint8_t* luma
    scratch.failed = (
        scratch.failed
        or resize_region(frame.pixels, region, light)
        or resize_chroma(frame.blue, frame.red, halved, colour)
    )
    if not scratch.failed:
        for row in range(out.rows):
            luma = planes + row * out.cols
            row_to_rgb(gains, luma, luma + size, luma + 2 * size, out.cols, line)
            copy_pixels(line, 3, 1, out.data + row * out.row_stride, out.col_stride, out.channel_stride, out.cols, 3)
    return release(&scratch)


cdef int resize_frame(const CameraFrame* frame, Region region, View out) noexcept nogil:
    """Fill `out`, which may have any strides, with RGB from a region of the upright frame."""
    region = turned_clockwise(region, frame.rows, frame.cols, frame.turn)  # where it lies in memory
    out = turned_back(out, frame.turn)
    if frame.pixels.channels == 3:
        return resize_region(frame.pixels, region, out)
    return resize_and_convert(frame, region, out)


def read_frame(pixels, out):
    """Stretch all of the upright frame to `out`."""
    cdef CameraFrame frame = frame_of(pixels)
    cdef View view = view_of(out)
    cdef int status
    with nogil:
        status = resize_frame(&frame, whole_frame(&frame), view)
    check_status(status)
