# A window on a photo: a box, and the turn that makes its content upright.
# Uses: scratch, views, resize_taps, resize, cells.

cdef struct Window:  # as in pfdp.features.finder.finder
    Region box
    float turn  # counter-clockwise quarter turns, from 0 to 3
    float score


cdef View rgb_view(uint8_t* pixels, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return View(pixels, rows, cols, 3, 3 * cols, 3, 1, 1)


cdef View turned_back(View view, int turn) noexcept nogil:
    """A view through which an image is written, so that it lies in `view` turned counter-clockwise."""
    cdef int _quarter
    for _quarter in range(turn):
        view.data += (view.rows - 1) * view.row_stride
        view.row_stride = -view.row_stride
        transpose(&view)
    return view


cdef Region turned_clockwise(Region box, Py_ssize_t rows, Py_ssize_t cols, int turn) noexcept nogil:
    """Where a box on an image of this size lies after the image has made clockwise quarter turns."""
    cdef int _quarter
    for _quarter in range(turn):
        box = Region(box.left, rows - box.bottom, box.right, rows - box.top)
        rows, cols = cols, rows
    return box


cdef int cut_window(View photo, Window window, View out) noexcept nogil:
    """A window's content, made upright and stretched to `out`."""
    return resize_region(photo, window.box, turned_back(out, <int>window.turn))


cdef int window_cells(View photo, Window window, Cells out) noexcept nogil:
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Py_ssize_t rows = CELL_SIDE * out.rows, cols = CELL_SIDE * out.cols
    cdef uint8_t* pixels = <uint8_t*>take(&scratch, 3 * rows * cols)
    scratch.failed = (
        scratch.failed or cut_window(photo, window, rgb_view(pixels, rows, cols)) or describe_cells(pixels, out)
    )
    return release(&scratch)


cdef inline float box_area(Region box) noexcept nogil:
    return max(box.bottom - box.top, <float>0) * max(box.right - box.left, <float>0)


cdef inline Region common_part(Region first, Region second) noexcept nogil:
    return Region(
        max(first.top, second.top), max(first.left, second.left),
        min(first.bottom, second.bottom), min(first.right, second.right),
    )


cdef inline float overlap(Region first, Region second) noexcept nogil:
    """Intersection over union."""
    cdef float common = box_area(common_part(first, second))
    return common / (box_area(first) + box_area(second) - common)


def cells_of_windows(image, windows, cells):
    """`windows` is float32 (N, 6), and `cells` int16 (N, side, side, 16) with its last three axes joined."""
    cdef View photo = view_of(image), out = view_of(cells)
    cdef const Window* listed = <Window*>address_of(windows)
    cdef Py_ssize_t index, side = <Py_ssize_t>sqrt(out.cols // CELL_CHANNELS)
    cdef int status = 0
    with nogil:
        for index in range(out.rows):
            status |= window_cells(
                photo, listed[index], Cells(<int16_t*>(out.data + index * out.row_stride), side, side, CELL_CHANNELS)
            )
    check_status(status)
