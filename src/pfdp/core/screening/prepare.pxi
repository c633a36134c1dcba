# From a photo of any size to the pixels that a model sees: find, turn, crop and resize.
# Uses: scratch, views, resize_taps, windows, camera, conversion, finder.

cdef enum Sighting:  # as in pfdp.io.images.photo
    SIGHTING_NOT_SOUGHT
    SIGHTING_SEEN
    SIGHTING_NOT_SEEN


# What is known of a photo besides the pixels that the model sees.
cdef struct Framing:
    Py_ssize_t rows, cols  # of the upright photo, which may have been decoded at a smaller size
    Sighting sighting
    Region box  # of a subject that was seen, in the photo's own pixels
    int turn


cdef int prepare_photo(
    const uint8_t* model, const Finder* finder, const CameraFrame* photo, Framing* framing, View out
) noexcept nogil:
    """Fill `out` with the upright subject of a photo, or with all of the photo if there is none to be seen."""
    cdef Window window
    if find_window(model, finder, photo, &window):
        return -1
    if window.score < finder.threshold:
        framing.sighting = SIGHTING_NOT_SEEN
        return resize_frame(photo, whole_frame(photo), out)
    framing.sighting = SIGHTING_SEEN
    framing.box = visible_box(window.box, whole_frame(photo), framing.rows, framing.cols)
    framing.turn = <int>window.turn
    # Where the photo cuts the subject off, its edge is repeated, so that each part stays where the model expects it.
    return resize_frame(photo, window.box, turned_back(out, framing.turn))


cdef Framing framing_of(photo) except *:
    """Of a `pfdp.io.images.photo.Photo`."""
    cdef Framing framing = Framing(photo.original[0], photo.original[1], photo.sighting, Region(0, 0, 0, 0), photo.turn)
    if photo.box is not None:
        framing.box.top, framing.box.left, framing.box.bottom, framing.box.right = photo.box
    return framing


cdef object box_or_none(const Framing* framing):
    return box_tuple(framing.box) if framing.sighting == SIGHTING_SEEN else None


def prepare(flat, photo, out):
    """`flat` starts with a `Finder`. Returns the subject's box or None, and its turn."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef CameraFrame pixels = frame_of(photo.pixels)
    cdef View prepared = view_of(out)
    cdef Framing framing = framing_of(photo)
    cdef int status
    with nogil:
        status = prepare_photo(model, <const Finder*>model, &pixels, &framing, prepared)
    check_status(status)
    return box_or_none(&framing), framing.turn
