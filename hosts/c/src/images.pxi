# Checks the kernels' images and masks, which the core trusts.

cdef enum:
    IMAGES_MAX_CHANNELS = 4
    IMAGES_MAX_PIXEL_STRIDE = 64  # bytes; 256 times the widest row then fits 32 bits, as the matcher needs


cdef int view_of_image(const pfdp_image* image, View* view) noexcept nogil:
    """The sums are in 64 bits, where no side or stride can overflow them."""
    if image == NULL or image.plane.data == NULL:
        return PFDP_NULL_ARGUMENT
    if not (1 <= image.width <= PFDP_MAX_SIDE and 1 <= image.height <= PFDP_MAX_SIDE):
        return PFDP_BAD_SIZE
    if not 1 <= image.channels <= IMAGES_MAX_CHANNELS:
        return PFDP_BAD_CHANNELS
    cdef int64_t pixel_stride = image.plane.pixel_stride or image.channels
    cdef int64_t row_stride = image.plane.row_stride or image.width * pixel_stride
    cdef int64_t row_size = (image.width - 1) * pixel_stride + image.channels
    if not image.channels <= pixel_stride <= IMAGES_MAX_PIXEL_STRIDE or row_stride < row_size:
        return PFDP_BAD_STRIDE
    if <uint64_t>((image.height - 1) * row_stride + row_size) > min(image.plane.size, <size_t>PY_SSIZE_T_MAX):
        return PFDP_SHORT_PLANE
    view[0] = View(
        <uint8_t*>image.plane.data, image.height, image.width, image.channels, row_stride, pixel_stride, 1, 1
    )
    return PFDP_OK


cdef struct MaskedImage:
    View image, mask_view
    View* mask  # `mask_view`, or NULL


cdef int view_with_mask(const pfdp_image* image, const pfdp_image* mask, MaskedImage* views) noexcept nogil:
    cdef int status = view_of_image(image, &views.image)
    views.mask = NULL
    if status != PFDP_OK or mask == NULL:
        return status
    if mask.width != image.width or mask.height != image.height or mask.channels != 1:
        return PFDP_BAD_MASK
    views.mask = &views.mask_view
    return view_of_image(mask, views.mask)


cdef inline bint fits_in_memory(int64_t size) noexcept nogil:
    """On a 32-bit processor, the core's own sum for a larger block would overflow."""
    return size <= PY_SSIZE_T_MAX // 2
