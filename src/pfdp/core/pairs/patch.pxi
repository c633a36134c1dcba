# The best places of a patch, coarse to fine: the survey's leads are followed at full size until the rest are hopeless.
# Where even the best place scores low, the coarse scale may have misled, and the search is made again more finely.
# The constants were set by trial on real patches with noise added.
# Uses: scratch, views, team, planes, patch_score, sketch, survey.

cdef enum:
    PATCH_NO_SCORE = -2
    PATCH_LEAST_CELLS = 30  # that count in a sketch; a mask that leaves fewer needs a finer one
    # The places scored for the first result: about this many pixels' worth, and within these limits.
    PATCH_PIXELS_TO_TRY = 3000000
    PATCH_FEWEST_TRIES = 400
    PATCH_MOST_TRIES = 4000
    PATCH_MOST_PRODUCTS = 1100  # for each pixel of the image, in a search that is made again
    PATCH_LARGEST_FINE = 160 * 160  # pixels of a fine pattern that may be sought at full size


cdef extern from *:
    """
    #define PATCH_MARGIN 0.15       /* a place gains no more than this over its lead, nor by a climb */
    #define PATCH_EXACT_MARGIN 0.01 /* likewise at full size, where only the weights are rounded */
    #define PATCH_DOUBTFUL 0.6      /* a score under this is sought again with more phases */
    #define PATCH_POOR 0.35         /* and one under this at finer scales */
    #define PATCH_LEAST_KEPT 0.15   /* of a patch's variance, times the pixels in a cell; white noise keeps 0.45 */
    """
    const double PATCH_MARGIN, PATCH_EXACT_MARGIN, PATCH_DOUBTFUL, PATCH_POOR, PATCH_LEAST_KEPT


cdef struct PatchOptions:
    View pixels
    Patch patch
    Py_ssize_t count  # of places wanted
    double least  # score
    bint exhaustive
    Py_ssize_t* found  # for each image, how many places it has


cdef struct PatchSearch:
    const Patch* patch
    Splitter image
    Survey survey
    Vicinity near
    double margin
    Growing tried  # the places at which leads have ended, and that lie on none of those found
    Place* found
    Py_ssize_t count


cdef inline bint same_spot(const Patch* patch, Place one, Place other) noexcept nogil:
    """Whether they are at most half of the patch apart, both down and across."""
    return 2 * llabs(one.top - other.top) <= patch.rows and 2 * llabs(one.left - other.left) <= patch.cols


cdef Place follow_lead(PatchSearch* search, Lead lead, double to_beat, Py_ssize_t* tries) noexcept nogil:
    cdef const Sketch* sketch = &search.survey.sketch
    cdef const View* image = &search.image.image
    cdef Py_ssize_t phase = lead.score & SURVEY_PHASE_BITS
    cdef Py_ssize_t top = lead.row * sketch.shrink - phase_offset(sketch, phase // sketch.steps)
    cdef Py_ssize_t left = lead.col * sketch.shrink - phase_offset(sketch, phase % sketch.steps)
    cdef Place place = Place(
        0, min(max(top, 0), image.rows - search.patch.rows), min(max(left, 0), image.cols - search.patch.cols)
    )
    drop_leads(&search.survey, CellBlock(lead.row, lead.col, lead.row + 1, lead.col + 1))
    move_vicinity(&search.near, search.patch, &search.image, place)
    place.score = score_at(search.patch, &search.near, place.top, place.left)
    tries[0] += 2
    if sketch.shrink == 1 or place.score < to_beat - search.margin:  # at full size, each neighbour is a lead too
        return place
    return climb(search.patch, &search.near, place, tries)


cdef bint is_found(const PatchSearch* search, Place place) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(search.count):
        if same_spot(search.patch, search.found[index], place):
            return True
    return False


cdef Place accept_place(PatchSearch* search, Place place) noexcept nogil:
    """Returns the best of the tried places that remain."""
    cdef Place best = Place(PATCH_NO_SCORE, 0, 0)
    cdef Place* tried = <Place*>search.tried.items
    cdef Py_ssize_t index, kept = 0, shrink = search.survey.sketch.shrink
    cdef Py_ssize_t down = search.patch.rows // 2, across = search.patch.cols // 2
    index = search.count
    while index > 0 and is_better(place, search.found[index - 1]):
        search.found[index] = search.found[index - 1]
        index -= 1
    search.found[index] = place
    search.count += 1
    drop_leads(&search.survey, CellBlock(
        (place.top - down + 2 * shrink - 2) // shrink, (place.left - across + 2 * shrink - 2) // shrink,
        (place.top + down) // shrink + 1, (place.left + across) // shrink + 1,
    ))
    for index in range(search.tried.count):
        if not same_spot(search.patch, tried[index], place):
            if is_better(tried[index], best):
                best = tried[index]
            tried[kept] = tried[index]
            kept += 1
    search.tried.count = kept
    return best


cdef int follow_leads(WorkQueue* queue, PatchSearch* search, Py_ssize_t wanted, double least) noexcept nogil:
    """It ends after the first place that scores under `least`. A lead's own score is too rough to end it sooner."""
    cdef Py_ssize_t tries = 0, most = PATCH_PIXELS_TO_TRY // (search.patch.rows * search.patch.cols)
    cdef Place best = Place(PATCH_NO_SCORE, 0, 0), place
    cdef Lead lead
    cdef bint promising
    most = min(max(most, <Py_ssize_t>PATCH_FEWEST_TRIES), <Py_ssize_t>PATCH_MOST_TRIES)
    while search.count < wanted:
        if check_queue(queue):
            return -1
        lead = best_lead(&search.survey)
        promising = lead.score / <double><int>SURVEY_ONE + search.margin >= best.score
        if promising and (tries < most or best.score == PATCH_NO_SCORE):
            # A place that cannot be the next result may still be a later one.
            place = follow_lead(search, lead, best.score if search.count + 1 == wanted else PATCH_NO_SCORE, &tries)
            if is_found(search, place):
                continue
            if reserve(&search.tried, 1, sizeof(Place)):
                return -1
            (<Place*>search.tried.items)[search.tried.count] = place
            search.tried.count += 1
            if is_better(place, best):
                best = place
        elif best.score != PATCH_NO_SCORE:
            best = accept_place(search, best)
            tries = most - most // 8  # the later results build on what has been tried
            if search.found[search.count - 1].score < least:
                break
        else:
            break
    return 0


cdef bint is_too_coarse(const Sketch* sketch, const Patch* patch) noexcept nogil:
    """Whether the mask leaves too few cells, or shrinking has wiped out a fine pattern, such as a grating."""
    cdef double area = sketch.shrink * sketch.shrink, variance = patch.spread / patch.pixels / patch.pixels
    if sketch.cells < PATCH_LEAST_CELLS:
        return True
    return patch.rows * patch.cols <= PATCH_LARGEST_FINE and sketch.variance * area < PATCH_LEAST_KEPT * variance


cdef Py_ssize_t search_at_scale(
    WorkQueue* queue, const PatchOptions* options, Item item, Py_ssize_t shrink, Py_ssize_t steps
) noexcept nogil:
    """Returns how many places there are in `item.out`, or -1 if memory ran out."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef PatchSearch search
    cdef Sketch sketch = take_sketch(&scratch, &options.patch, options.pixels, shrink, steps)
    while shrink > 1 and not scratch.failed and is_too_coarse(&sketch, &options.patch):
        shrink = 2 * shrink // 3
        sketch = take_sketch(&scratch, &options.patch, options.pixels, shrink, steps)
    if scratch.failed:
        return release(&scratch)
    search.patch = &options.patch
    search.survey = take_survey(queue, &scratch, item.image[0], sketch)
    search.near = take_vicinity(&scratch, search.patch, shrink)
    search.margin = PATCH_MARGIN if shrink > 1 else PATCH_EXACT_MARGIN
    search.tried = Growing(NULL, 0, 0)
    search.found = <Place*>item.out.data
    search.count = 0
    prepare_splitter(item.image, 0, &search.image)
    scratch.failed = scratch.failed or follow_leads(queue, &search, options.count, options.least)
    free(search.tried.items)
    return release(&scratch) or search.count


cdef Py_ssize_t first_shrink(const Patch* patch) noexcept nogil:
    """4 for a patch of 32 pixels and 8 for one of 128, which makes every size cost about the same."""
    cdef double side = sqrt(patch.rows * patch.cols)
    cdef double shrink = min(0.71 * sqrt(side), side / 7.5, min(patch.rows, patch.cols) / 4.)
    return max(<Py_ssize_t>shrink, 1)


cdef inline bint is_affordable(const Patch* patch, Py_ssize_t shrink) noexcept nogil:
    cdef Py_ssize_t phases = 4 if shrink > 1 else 1
    return phases * patch.rows * patch.cols <= PATCH_MOST_PRODUCTS * shrink * shrink * shrink * shrink


cdef int patch_item(WorkQueue* queue, const void* argument, Item item) noexcept nogil:
    cdef const PatchOptions* options = <const PatchOptions*>argument
    cdef const Place* best = <Place*>item.out.data
    cdef Py_ssize_t shrink = 1 if options.exhaustive else first_shrink(&options.patch)
    cdef Py_ssize_t count = search_at_scale(queue, options, item, shrink, 2)
    if options.patch.spread > 0:
        if count > 0 and shrink >= 4 and best.score < PATCH_DOUBTFUL:
            count = search_at_scale(queue, options, item, shrink, 4)
        while count > 0 and shrink > 1 and best.score < PATCH_POOR and is_affordable(&options.patch, shrink // 2):
            shrink //= 2
            count = search_at_scale(queue, options, item, shrink, 2)
    while count > 0 and best[count - 1].score < options.least:
        count -= 1
    options.found[item.index] = count
    return -1 if count < 0 else 0


def find_patch(Team team, images, patch, mask, Py_ssize_t count, double least, bint exhaustive, places, found):
    """Each of `places` has room for `count`, and `found` gets the number that it holds."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef PatchOptions options
    cdef View inside
    if mask is not None:
        inside = view_of(mask)
    if team is None:  # a thin patch, a sparse mask or many places take far longer than foreseen: watch for Ctrl-C
        team = Team(1, 0)
    options.pixels = view_of(patch)
    options.count, options.least, options.exhaustive = count, least, exhaustive
    options.found = <Py_ssize_t*>address_of(found)
    try:
        options.patch = take_patch(&scratch, &options.pixels, &inside if mask is not None else NULL)
        check_status(-scratch.failed)
        run_kernel(team, patch_item, &options, images, None, places)
    finally:
        release(&scratch)
