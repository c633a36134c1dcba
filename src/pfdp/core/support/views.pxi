# How arrays reach the kernels. Plain buffers, since typed memoryviews cost more than a small kernel call.
# Uses: scratch.

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer


# An image as eight pointer-sized integers. Strides are in bytes, and may be negative or zero.
cdef struct View:
    uint8_t* data
    Py_ssize_t rows, cols, channels
    Py_ssize_t row_stride, col_stride, channel_stride
    Py_ssize_t itemsize  # 1, 2, 4 or 8 stand for uint8, uint16, float32 and float64


cdef Py_ssize_t fill_view(object array, View* view) except? -1:
    """Fill `view` from an array of up to three axes, or a stack's first image. Returns the stack's stride.

    The caller keeps the array alive.
    """
    cdef Py_buffer buffer
    cdef Py_ssize_t step = 0
    cdef int axis, stacked
    PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES)
    view[0] = View(<uint8_t*>buffer.buf, 1, 1, 1, 0, 0, 0, buffer.itemsize)
    stacked = buffer.ndim == 4
    if stacked:
        step = buffer.strides[0]
    for axis in range(buffer.ndim - stacked):
        (&view.rows)[axis] = buffer.shape[axis + stacked]
        (&view.row_stride)[axis] = buffer.strides[axis + stacked]
    PyBuffer_Release(&buffer)
    return step


cdef View view_of(object array) except *:
    cdef View view
    fill_view(array, &view)
    return view


cdef void* address_of(object array) except? NULL:
    """The first item of a C-contiguous array, or NULL for None."""
    return NULL if array is None else view_of(array).data


cdef View* views_of(Scratch* scratch, object images, Py_ssize_t count) except? NULL:
    """The images of a list or stack. A single image stands for all; None gives NULL."""
    cdef Py_ssize_t index, step
    cdef View first
    if images is None:
        return NULL
    cdef View* views = <View*>take(scratch, count * sizeof(View))
    check_status(-scratch.failed)
    if isinstance(images, list):
        for index in range(count):
            fill_view(images[index], &views[index])
    else:
        step = fill_view(images, &first)
        for index in range(count):
            views[index] = first
            views[index].data += index * step
    return views


cdef inline void crop(
    View* view, Py_ssize_t top, Py_ssize_t left, Py_ssize_t bottom, Py_ssize_t right
) noexcept nogil:
    view.data += top * view.row_stride + left * view.col_stride
    view.rows = min(bottom, view.rows) - top
    view.cols = min(right, view.cols) - left


cdef inline void transpose(View* view) noexcept nogil:
    view.rows, view.cols = view.cols, view.rows
    view.row_stride, view.col_stride = view.col_stride, view.row_stride
