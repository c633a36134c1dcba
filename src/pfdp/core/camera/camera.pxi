# Checks what a caller says of a camera's frame, and finds its planes.
# Uses: views, resize_taps.

cdef enum:
    CAMERA_LONGEST_SIDE = 32768  # as in pfdp.io.images.frame
    CAMERA_LONGEST_STRIDE = 1 << 30  # so that no extent overflows 64 bits


cdef enum PixelFormat:  # as in pfdp.io.images.frame
    CAMERA_RGB
    CAMERA_RGBA  # alpha is ignored, as a camera's means nothing
    CAMERA_BGRA
    CAMERA_NV12  # luma, then one plane of blue and red chroma by turns, at half the width and height
    CAMERA_NV21  # likewise, with red first
    CAMERA_I420  # luma, blue chroma and red chroma, each in a plane


cdef enum ColourMatrix:  # as in pfdp.io.images.frame
    CAMERA_BT601_FULL
    CAMERA_BT601_VIDEO  # luma runs from 16 to 235, and chroma from 16 to 240
    CAMERA_BT709_FULL
    CAMERA_BT709_VIDEO
    CAMERA_BT2020_FULL
    CAMERA_BT2020_VIDEO


cdef enum CameraError:  # as in pfdp.io.images.frame
    CAMERA_OK
    CAMERA_BAD_FORMAT
    CAMERA_BAD_MATRIX
    CAMERA_BAD_ROTATION
    CAMERA_BAD_SIZE
    CAMERA_BAD_STRIDE
    CAMERA_SHORT_PLANE


cdef struct CameraPlane:
    const uint8_t* data
    Py_ssize_t size  # the bytes that may be read
    Py_ssize_t row_stride, pixel_stride  # in bytes; 0 leaves no gaps


# What a caller says of a frame. None of it is trusted.
cdef struct CameraBuffer:
    int format, matrix
    int rotation  # the clockwise degrees that make it upright
    Py_ssize_t width, height  # as stored
    CameraPlane planes[3]  # if the second has no data, the chroma follows the luma in the first


# A frame that is safe to read.
cdef struct CameraFrame:
    Py_ssize_t rows, cols  # when upright
    int turn  # the counter-clockwise quarter turns that make it so
    int matrix
    View pixels  # as stored: RGB, or one channel of luma
    View blue, red  # the chroma that goes with luma


cdef CameraFrame rgb_frame(View photo) noexcept nogil:
    return CameraFrame(photo.rows, photo.cols, 0, 0, photo, photo, photo)


cdef inline Region whole_frame(const CameraFrame* frame) noexcept nogil:
    return Region(0, 0, <float>frame.rows, <float>frame.cols)


cdef int open_plane(CameraPlane plane, Py_ssize_t rows, Py_ssize_t cols, int pixel_size, View* view) noexcept nogil:
    """Fill `view` with each pixel's first byte. The last row needs no padding, which Android leaves out."""
    if not (0 <= plane.pixel_stride <= CAMERA_LONGEST_STRIDE and 0 <= plane.row_stride <= CAMERA_LONGEST_STRIDE):
        return CAMERA_BAD_STRIDE
    cdef int64_t pixel_stride = plane.pixel_stride if plane.pixel_stride else pixel_size
    cdef int64_t row_stride = plane.row_stride if plane.row_stride else cols * pixel_stride
    cdef int64_t row_size = (cols - 1) * pixel_stride + pixel_size
    if pixel_stride < pixel_size or row_stride < row_size or row_stride > CAMERA_LONGEST_STRIDE:
        return CAMERA_BAD_STRIDE
    if plane.data == NULL or plane.size < (rows - 1) * row_stride + row_size:
        return CAMERA_SHORT_PLANE
    view[0] = View(<uint8_t*>plane.data, rows, cols, 1, <Py_ssize_t>row_stride, <Py_ssize_t>pixel_stride, 1, 1)
    return CAMERA_OK


cdef CameraPlane plane_after(CameraPlane plane, const View* used, Py_ssize_t row_stride) noexcept nogil:
    """What is left of a plane's memory after the rows of `used`."""
    cdef Py_ssize_t taken = <Py_ssize_t>min(<int64_t>used.rows * used.row_stride, <int64_t>plane.size)
    return CameraPlane(plane.data + taken, plane.size - taken, row_stride, 0)


cdef int open_paired_chroma(const CameraBuffer* buffer, CameraFrame* frame) noexcept nogil:
    cdef Py_ssize_t rows = (buffer.height + 1) // 2, cols = (buffer.width + 1) // 2
    cdef CameraPlane pairs = buffer.planes[1]
    if pairs.data == NULL:
        pairs = plane_after(buffer.planes[0], &frame.pixels, max(frame.pixels.row_stride, 2 * cols))
    cdef int error = open_plane(pairs, rows, cols, 2, &frame.blue)
    if error:
        return error
    frame.red = frame.blue
    if buffer.format == CAMERA_NV12:
        frame.red.data += 1
    else:
        frame.blue.data += 1
    return CAMERA_OK


cdef int open_planar_chroma(const CameraBuffer* buffer, CameraFrame* frame) noexcept nogil:
    cdef Py_ssize_t rows = (buffer.height + 1) // 2, cols = (buffer.width + 1) // 2
    cdef CameraPlane blue = buffer.planes[1], red = buffer.planes[2]
    cdef bint in_one_block = blue.data == NULL
    if in_one_block:
        blue = plane_after(buffer.planes[0], &frame.pixels, (frame.pixels.row_stride + 1) // 2)
    cdef int error = open_plane(blue, rows, cols, 1, &frame.blue)
    if error:
        return error
    if in_one_block:
        red = plane_after(blue, &frame.blue, blue.row_stride)
    return open_plane(red, rows, cols, 1, &frame.red)


cdef int open_packed(const CameraBuffer* buffer, View* pixels) noexcept nogil:
    cdef int pixel_size = 3 if buffer.format == CAMERA_RGB else 4
    cdef int error = open_plane(buffer.planes[0], buffer.height, buffer.width, pixel_size, pixels)
    if error:
        return error
    pixels.channels = 3
    if buffer.format == CAMERA_BGRA:
        pixels.data += 2
        pixels.channel_stride = -1
    return CAMERA_OK


cdef int open_frame(const CameraBuffer* buffer, CameraFrame* frame) noexcept nogil:
    """Returns a `CameraError`. With `CAMERA_OK`, every byte that `frame` stands for lies within the planes."""
    # Beside an enum, Cython would take a negative number as unsigned.
    if not 0 <= buffer.format <= <int>CAMERA_I420:
        return CAMERA_BAD_FORMAT
    if not 0 <= buffer.matrix <= <int>CAMERA_BT2020_VIDEO:
        return CAMERA_BAD_MATRIX
    if buffer.rotation not in (0, 90, 180, 270):
        return CAMERA_BAD_ROTATION
    if not (1 <= buffer.width <= CAMERA_LONGEST_SIDE and 1 <= buffer.height <= CAMERA_LONGEST_SIDE):
        return CAMERA_BAD_SIZE
    memset(frame, 0, sizeof(CameraFrame))
    frame.turn = (4 - buffer.rotation // 90) % 4
    frame.rows = buffer.width if frame.turn % 2 else buffer.height
    frame.cols = buffer.height if frame.turn % 2 else buffer.width
    frame.matrix = buffer.matrix
    if buffer.format <= CAMERA_BGRA:
        return open_packed(buffer, &frame.pixels)
    cdef int error = open_plane(buffer.planes[0], buffer.height, buffer.width, 1, &frame.pixels)
    if error:
        return error
    return open_planar_chroma(buffer, frame) if buffer.format == CAMERA_I420 else open_paired_chroma(buffer, frame)


cdef int open_described(tuple description, CameraFrame* frame) except -1:
    """`open_frame` of a `pfdp.io.images.frame.Description`, whose arrays the caller keeps alive."""
    cdef CameraBuffer buffer
    cdef View memory
    cdef int index
    memset(&buffer, 0, sizeof(CameraBuffer))
    buffer.format, buffer.matrix, buffer.rotation, buffer.width, buffer.height, planes = description
    for index, (array, row_stride, pixel_stride) in enumerate(planes):
        memory = view_of(array)
        buffer.planes[index] = CameraPlane(memory.data, memory.rows, row_stride, pixel_stride)
    return open_frame(&buffer, frame)


cdef CameraFrame frame_of(pixels) except *:
    """Of an RGB array, or of a `pfdp.Frame`, which was checked when it was made."""
    cdef CameraFrame frame
    description = getattr(pixels, "description", None)
    if description is None:
        return rgb_frame(view_of(pixels))
    open_described(tuple(description), &frame)
    return frame


def camera_error(description):
    cdef CameraFrame frame
    return open_described(tuple(description), &frame)
