# Finds a subject in a photo. Templates propose windows; a small network scores each, and moves it onto the subject.
# Uses: scratch, views, resize_taps, resize, cells, network, windows, camera, conversion, proposals.

cdef enum:
    FINDER_CELLS = 12  # along each side of what the network sees; as in pfdp.features.finder.finder
    FINDER_MOST_LAYERS = 8  # as in pfdp.features.finder.finder
    FINDER_MOST_CHANNELS = 128  # as in pfdp.features.finder.layers
    FINDER_SIDE = 160  # the shorter side of the copy that is searched, which has about the pixels of the finest level
    FINDER_PROPOSALS = 12  # windows that the templates pass to the network
    FINDER_SECOND_LOOKS = 5  # the best windows, which are scored again after they have moved
    FINDER_LAST_LOOKS = 2  # and the best of those, which are also scored in a mirror


cdef extern from *:
    """
    #define FINDER_LONGEST_MOVE 0.4f   /* of an edge, over the window's size; less than half keeps a box from folding */
    #define FINDER_MOST_OUTSIDE 0.3f   /* of a window, past an edge of the photo that cuts the subject off */
    #define FINDER_FILLS_PHOTO 0.8f    /* the overlap with the whole photo from which a subject is a close-up */
    """
    const float FINDER_LONGEST_MOVE, FINDER_MOST_OUTSIDE, FINDER_FILLS_PHOTO


cdef struct Finder:  # as in pfdp.features.finder.finder
    TemplateBank templates
    float threshold  # the least score of a subject
    float certain  # a score for the whole photo that makes a search needless
    # A photo holds many more small or turned windows than large upright ones, so those need more evidence.
    float size_cost  # taken from the score of the smallest window, and in part from larger ones
    float turn_cost
    int32_t searches_upright  # whether a turned subject is sought again, in the photo turned upright
    int32_t depth
    Layer layers[FINDER_MOST_LAYERS]  # the last gives the score, then moves for the top, left, bottom and right


cdef struct Examiner:
    const uint8_t* model
    const Finder* finder
    View photo
    int16_t* cells
    int16_t* mirrored
    float* outputs


cdef void keep_in_reach(float* start, float* stop, float size) noexcept nogil:
    """Along one axis, leave at least a pixel of a window in the photo, and most of the window."""
    start[0] = min(start[0], size - <float>1)
    stop[0] = max(stop[0], start[0] + <float>1, <float>1)
    cdef float seen = min(stop[0], size) - max(start[0], <float>0)
    cdef float reach = seen * FINDER_MOST_OUTSIDE / (<float>1 - FINDER_MOST_OUTSIDE)
    start[0] = max(start[0], -reach)
    stop[0] = min(stop[0], size + reach)


cdef Window moved(Window window, const float* moves, Region whole) noexcept nogil:
    """`moves` are for the edges of the upright content, in its own size. Each is outwards where positive."""
    cdef float outwards[4]
    cdef int edge
    cdef Region box = window.box
    cdef float height = box.bottom - box.top, width = box.right - box.left
    for edge in range(4):  # a counter-clockwise turn takes each edge to the next: the top to the left
        outwards[edge] = min(max(moves[(edge + <int>window.turn) % 4], -FINDER_LONGEST_MOVE), FINDER_LONGEST_MOVE)
    box = Region(box.top - outwards[0] * height, box.left - outwards[1] * width,
                 box.bottom + outwards[2] * height, box.right + outwards[3] * width)
    keep_in_reach(&box.top, &box.bottom, whole.bottom)
    keep_in_reach(&box.left, &box.right, whole.right)
    window.box = box
    return window


cdef int examine(const Examiner* examiner, Window* window, bint with_mirror) noexcept nogil:
    """Give a window the network's score, and move it."""
    cdef const Finder* finder = examiner.finder
    cdef Cells cells = Cells(examiner.cells, FINDER_CELLS, FINDER_CELLS, CELL_CHANNELS)
    cdef Region whole = whole_region(&examiner.photo)
    cdef float* outputs = examiner.outputs
    cdef float predicted[5]
    cdef int index
    if window_cells(examiner.photo, window[0], cells):
        return -1
    if with_mirror:
        mirror_cells(cells, examiner.mirrored)
    run_network(examiner.model, finder.layers, finder.depth, cells, outputs)
    memcpy(predicted, outputs, sizeof(predicted))
    if with_mirror:
        cells.data = examiner.mirrored
        run_network(examiner.model, finder.layers, finder.depth, cells, outputs)
        outputs[2], outputs[4] = outputs[4], outputs[2]  # left and right
        for index in range(5):
            predicted[index] = (predicted[index] + outputs[index]) / 2
    window[0] = moved(window[0], predicted + 1, whole)
    cdef float share = box_area(common_part(window.box, whole)) / box_area(whole)
    window.score = predicted[0] - finder.size_cost * (<float>1 - sqrtf(share))
    if window.turn:
        window.score -= finder.turn_cost
    return 0


cdef Py_ssize_t examine_all(
    const Examiner* examiner, Window* windows, Py_ssize_t count, bint with_mirror, Py_ssize_t most
) noexcept nogil:
    """Examine windows, and leave the best `most` at the front. Returns their number, or -1 if memory ran out."""
    cdef Ranking ranking = Ranking(windows, 0, most)
    cdef Py_ssize_t index
    cdef Window window
    for index in range(count):
        window = windows[index]
        if examine(examiner, &window, with_mirror):
            return -1
        add_ranked(&ranking, window)
    return ranking.count


cdef int search_windows(const Examiner* examiner, Window* best) noexcept nogil:
    cdef Region whole = whole_region(&examiner.photo)
    cdef Window windows[4 + FINDER_PROPOSALS]
    cdef Py_ssize_t index, count
    best[0] = Window(whole, 0, 0)
    if examine(examiner, best, True):
        return -1
    if best.score >= examiner.finder.certain and overlap(best.box, whole) >= FINDER_FILLS_PHOTO:
        return 0
    for index in range(4):
        windows[index] = Window(whole, index, 0)
    count = propose(examiner.model, &examiner.finder.templates, examiner.photo, FINDER_PROPOSALS, windows + 4)
    if count < 0:
        return -1
    count = examine_all(examiner, windows, 4 + count, False, FINDER_SECOND_LOOKS)
    if count > 0:
        count = examine_all(examiner, windows, count, False, FINDER_LAST_LOOKS)
    if count > 0:
        count = examine_all(examiner, windows, count, True, 1)
    best[0] = windows[0]
    return 0 if count > 0 else -1


cdef int search_upright(Examiner examiner, Window* best) noexcept nogil:
    """Give a turned window the box that the upright photo would get, since the search is not alike at every turn.

    The score stays, so that a turned subject still needs more evidence.
    """
    cdef View photo = examiner.photo
    cdef int turn = <int>best.turn
    cdef Py_ssize_t row, rows = photo.cols if turn % 2 else photo.rows, cols = photo.rows if turn % 2 else photo.cols
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Window again
    examiner.photo = rgb_view(<uint8_t*>take(&scratch, 3 * rows * cols), rows, cols)
    if scratch.failed:
        return release(&scratch)
    cdef View copy = turned_back(examiner.photo, turn)
    for row in range(photo.rows):
        copy_pixels(photo.data + row * photo.row_stride, 3, 1, copy.data + row * copy.row_stride, copy.col_stride, 1,
                    photo.cols, 3)
    scratch.failed = search_windows(&examiner, &again)
    if not scratch.failed and again.turn == 0 and again.score >= examiner.finder.threshold:
        best.box = turned_clockwise(again.box, rows, cols, turn)
    return release(&scratch)


cdef Region rescaled(Region box, Region whole, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """A box on the picture `whole`, on the same picture at another size."""
    cdef float down = <float>rows / whole.bottom, across = <float>cols / whole.right
    return Region(box.top * down, box.left * across, box.bottom * down, box.right * across)


cdef Region visible_box(Region box, Region whole, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    """`rescaled`, in whole pixels and cut to the picture. It is never empty."""
    box = rescaled(box, whole, rows, cols)
    box.top = min(max(rintf(box.top), <float>0), <float>(rows - 1))
    box.left = min(max(rintf(box.left), <float>0), <float>(cols - 1))
    box.bottom = min(max(rintf(box.bottom), box.top + <float>1), <float>rows)
    box.right = min(max(rintf(box.right), box.left + <float>1), <float>cols)
    return box


cdef int find_window(
    const uint8_t* model, const Finder* finder, const CameraFrame* photo, Window* found
) noexcept nogil:
    """The likeliest window of a photo, whether or not its score reaches the threshold."""
    cdef double extent = max(min(photo.rows, photo.cols), max(photo.rows, photo.cols) / 2.0)
    cdef double scale = min(FINDER_SIDE / extent, 1.0)
    cdef Py_ssize_t rows = max(<Py_ssize_t>(photo.rows * scale + 0.5), 1)
    cdef Py_ssize_t cols = max(<Py_ssize_t>(photo.cols * scale + 0.5), 1)
    cdef Py_ssize_t room = FINDER_CELLS * FINDER_CELLS * FINDER_MOST_CHANNELS
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Examiner examiner = Examiner(
        model, finder, rgb_view(<uint8_t*>take(&scratch, 3 * rows * cols), rows, cols),
        <int16_t*>take(&scratch, 2 * room), <int16_t*>take(&scratch, 2 * room), <float*>take(&scratch, 4 * room),
    )
    scratch.failed = (
        scratch.failed or resize_frame(photo, whole_frame(photo), examiner.photo) or search_windows(&examiner, found)
    )
    if not scratch.failed and finder.searches_upright and found.turn != 0 and found.score >= finder.threshold:
        scratch.failed = search_upright(examiner, found)
    if not scratch.failed:
        found.box = rescaled(found.box, whole_region(&examiner.photo), photo.rows, photo.cols)
    return release(&scratch)


cdef tuple box_tuple(Region box):
    return <Py_ssize_t>box.top, <Py_ssize_t>box.left, <Py_ssize_t>box.bottom, <Py_ssize_t>box.right


def find(flat, image, tuple original):
    """`flat` starts with a `Finder`. Returns the box, in a photo of the size `original`, its turn and its score."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef CameraFrame photo = frame_of(image)
    cdef Window found
    cdef int status
    with nogil:
        status = find_window(model, <const Finder*>model, &photo, &found)
    check_status(status)
    found.box = visible_box(found.box, whole_frame(&photo), original[0], original[1])
    return box_tuple(found.box), <int>found.turn, found.score
