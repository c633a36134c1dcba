# The finder's first stage: templates slide over a pyramid of the photo, and the best distinct windows are proposed.
# Uses: scratch, views, resize_taps, cells, network, windows.

cdef enum:  # as in pfdp.features.finder.finder
    PROPOSAL_CELLS = 10  # across a subject; the templates see all but one at each side
    PROPOSAL_SHAPES = 2
    PROPOSAL_POOL = 256  # windows that are kept until those which repeat a better one are dropped


cdef extern from *:
    """
    #define PROPOSAL_PYRAMID_STEP 1.26f  /* three levels halve the size; the second stage mends what lies between */
    #define PROPOSAL_OVERLAP 0.5f        /* a window that shares more with a better one, at the same turn, repeats it */
    #define PROPOSAL_NARROWEST 4.f       /* pixels; keeps the pyramid of a tiny photo short */
    #define PROPOSAL_WIDEST 1.1f         /* of the photo's longer side, for a subject that overfills it */
    """
    const float PROPOSAL_PYRAMID_STEP, PROPOSAL_OVERLAP, PROPOSAL_NARROWEST, PROPOSAL_WIDEST


cdef struct TemplateBank:  # as in pfdp.features.finder.finder
    Layer bank  # an output for each shape at each turn
    float heights[PROPOSAL_SHAPES]  # of each shape, over its width
    float smallest  # the narrowest subject, over the photo's shorter side


# The best windows so far, the best first.
cdef struct Ranking:
    Window* windows
    Py_ssize_t count, most


cdef inline bint would_rank(const Ranking* ranking, float score) noexcept nogil:
    return ranking.count < ranking.most or score > ranking.windows[ranking.count - 1].score


cdef void add_ranked(Ranking* ranking, Window window) noexcept nogil:
    if not would_rank(ranking, window.score):
        return
    ranking.count = min(ranking.count + 1, ranking.most)
    cdef Py_ssize_t place = ranking.count - 1
    while place > 0 and window.score > ranking.windows[place - 1].score:
        ranking.windows[place] = ranking.windows[place - 1]
        place -= 1
    ranking.windows[place] = window


cdef Py_ssize_t keep_distinct(const Ranking* ranking, Py_ssize_t most, Window* out) noexcept nogil:
    cdef Py_ssize_t index, earlier, count = 0
    cdef Window window
    for index in range(ranking.count):
        window = ranking.windows[index]
        for earlier in range(count):
            if out[earlier].turn == window.turn and overlap(out[earlier].box, window.box) > PROPOSAL_OVERLAP:
                break
        else:
            out[count] = window
            count += 1
            if count == most:
                break
    return count


cdef void rank_level(
    const TemplateBank* templates, const float* scores, Cells cells, Region region, float cell, Ranking* ranking
) noexcept nogil:
    """Rank the windows that score higher than their four neighbours. A cell is `cell` pixels of the photo wide."""
    cdef Py_ssize_t side = templates.bank.side, rows = cells.rows - side + 1, cols = cells.cols - side + 1
    cdef Py_ssize_t outputs = templates.bank.outputs, line = cols * outputs, row, col, output
    cdef float score, half_height, half_width, y, x
    cdef const float* here
    for row in range(rows):
        for col in range(cols):
            for output in range(outputs):
                here = scores + row * line + col * outputs + output
                score = here[0]
                if not would_rank(ranking, score):
                    continue
                if (col > 0 and here[-outputs] > score) or (col + 1 < cols and here[outputs] > score):
                    continue
                if (row > 0 and here[-line] > score) or (row + 1 < rows and here[line] > score):
                    continue
                half_width = cell * <float>(PROPOSAL_CELLS // 2)
                half_height = half_width * templates.heights[output // 4]
                if output % 2:
                    half_height, half_width = half_width, half_height
                y = region.top + cell * <float>(row + side // 2)
                x = region.left + cell * <float>(col + side // 2)
                add_ranked(ranking, Window(
                    Region(y - half_height, x - half_width, y + half_height, x + half_width), output % 4, score
                ))


cdef int scan_level(
    const uint8_t* model, const TemplateBank* templates, View photo, float cell, Ranking* ranking
) noexcept nogil:
    """The level reaches at least half a cell past each edge, so that a window can hold a subject at the edge."""
    cdef Py_ssize_t side = templates.bank.side
    cdef Py_ssize_t rows = max(<Py_ssize_t>(photo.rows / cell) + 2, side)
    cdef Py_ssize_t cols = max(<Py_ssize_t>(photo.cols / cell) + 2, side)
    cdef float above = (cell * rows - photo.rows) / 2, beside = (cell * cols - photo.cols) / 2
    cdef Region region = Region(-above, -beside, photo.rows + above, photo.cols + beside)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Cells cells = Cells(<int16_t*>take(&scratch, 2 * rows * cols * CELL_CHANNELS), rows, cols, CELL_CHANNELS)
    cdef float* scores = <float*>take(&scratch, 4 * rows * cols * templates.bank.outputs)
    scratch.failed = scratch.failed or window_cells(photo, Window(region, 0, 0), cells)
    if not scratch.failed:
        correlate(model, &templates.bank, cells, scores)
        rank_level(templates, scores, cells, region, cell, ranking)
    return release(&scratch)


cdef Py_ssize_t propose(
    const uint8_t* model, const TemplateBank* templates, View photo, Py_ssize_t most, Window* out
) noexcept nogil:
    """Fill `out` with up to `most` windows, the best first. Returns their number, or -1 if memory ran out."""
    cdef Window pool[PROPOSAL_POOL]
    cdef Ranking ranking = Ranking(&pool[0], 0, min(4 * most, PROPOSAL_POOL))
    cdef float shorter = min(photo.rows, photo.cols), longer = max(photo.rows, photo.cols)
    # The widest subject is wider than the photo is high, and the narrowest in a panorama goes by its length.
    cdef float extent = max(shorter, longer / 2)
    cdef float widest = min(longer * PROPOSAL_WIDEST, extent * 2)
    cdef float width = max(templates.smallest * extent, PROPOSAL_NARROWEST)
    while width < widest:
        if scan_level(model, templates, photo, width / PROPOSAL_CELLS, &ranking):
            return -1
        width *= PROPOSAL_PYRAMID_STEP
    return keep_distinct(&ranking, most, out)


def propose_windows(flat, image, windows):
    """`flat` starts with `TemplateBank`. Returns how many rows of `windows` were filled."""
    cdef const uint8_t* model = <uint8_t*>address_of(flat)
    cdef View photo = view_of(image), out = view_of(windows)
    cdef Py_ssize_t count
    with nogil:
        count = propose(model, <const TemplateBank*>model, photo, out.rows, <Window*>out.data)
    return check_status(count)
