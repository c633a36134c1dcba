# Slides a patch's sketch over the whole coarse image, and hands out the cells from the most promising down.
# Uses: scratch, views, team, products, resize_taps, resize, sketch.

cdef enum:
    SURVEY_BAND_ROWS = 32
    SURVEY_PIECE_PRODUCTS = 1 << 30  # between looks for Ctrl-C, or one row's if that has more
    SURVEY_ONE = 1 << 24  # a correlation of 1
    SURVEY_PHASE_BITS = SKETCH_MOST_PHASES - 1  # of a score; they hold its phase
    SURVEY_TAKEN = -(1 << 30)


cdef extern from *:
    """
    #define SURVEY_ROUNDING 0.02  /* added to a coarse window's variance, so that rounding is not taken for a pattern */
    """
    const double SURVEY_ROUNDING


cdef struct Survey:
    Sketch sketch
    View image  # coarse
    Py_ssize_t rows, cols, pitch  # of the scores
    int32_t* scores
    int32_t* row_best


# A band of the coarse image less 128, with a line for each row and channel.
cdef struct SurveyBand:
    Py_ssize_t pitch
    int16_t* pairs  # each value with its right neighbour
    uint32_t* sums  # of all above and to the left, so there is one more row. They may wrap.
    uint32_t* squares  # likewise, of all the channels together


cdef inline void pair_up(const int16_t* values, Py_ssize_t cols, Int16Out pairs) noexcept nogil:
    cdef Py_ssize_t col
    for col in range(cols):
        pairs[2 * col], pairs[2 * col + 1] = values[col], values[col + 1]


cdef void fill_band(View image, Py_ssize_t top, Py_ssize_t rows, int16_t* line, SurveyBand band) noexcept nogil:
    cdef Py_ssize_t row, col, channel, pitch = band.pitch, channels = image.channels, cols = image.cols
    cdef const uint8_t* source
    cdef uint32_t* sums
    cdef uint32_t* squares
    cdef const uint32_t* sums_above
    cdef const uint32_t* squares_before
    cdef uint32_t total, total_square
    for row in range(rows):
        squares = band.squares + (row + 1) * pitch + 1
        for channel in range(channels):
            source = image.data + (top + row) * image.row_stride + channel * image.channel_stride
            if image.col_stride == 1:
                for col in range(cols):
                    line[col] = source[col] - 128
            else:
                for col in range(cols):
                    line[col] = source[col * image.col_stride] - 128
            pair_up(line, cols, band.pairs + 2 * (row * channels + channel) * pitch)
            sums = band.sums + ((row + 1) * channels + channel) * pitch + 1
            sums_above = sums - channels * pitch
            squares_before = squares if channel else squares - pitch
            total = total_square = 0
            for col in range(cols):
                total += line[col]
                total_square += line[col] * line[col]
                sums[col] = sums_above[col] + total
                squares[col] = squares_before[col] + total_square


cdef inline void add_block_sums(
    const uint32_t* table, Py_ssize_t line, CellBlock block, Py_ssize_t cols, DoubleOut out
) noexcept nogil:
    cdef const uint32_t* upper = table + block.top * line
    cdef const uint32_t* lower = table + block.bottom * line
    cdef Py_ssize_t col, left = block.left, right = block.right
    for col in range(cols):
        out[col] += <int32_t>(lower[col + right] - lower[col + left] - upper[col + right] + upper[col + left])


cdef void window_spreads(
    const Survey* survey, SurveyBand band, Py_ssize_t row, DoubleOut sums, DoubleOut spreads
) noexcept nogil:
    """For one row of windows, the sum of the squared differences from the channels' means."""
    cdef const Sketch* sketch = &survey.sketch
    cdef Py_ssize_t block, channel, col, cols = survey.cols, line = sketch.channels * band.pitch
    cdef double share = 1. / sketch.cells, least = SURVEY_ROUNDING * (sketch.cells if sketch.shrink > 1 else 1)
    for col in range(cols):
        spreads[col] = least
    for block in range(sketch.block_count):
        add_block_sums(band.squares + row * band.pitch, band.pitch, sketch.blocks[block], cols, spreads)
    for channel in range(sketch.channels):
        memset(sums, 0, 8 * cols)
        for block in range(sketch.block_count):
            add_block_sums(band.sums + row * line + channel * band.pitch, line, sketch.blocks[block], cols, sums)
        for col in range(cols):
            spreads[col] -= sums[col] * sums[col] * share


cdef inline void correlate_phases(
    const Survey* survey, SurveyBand band, Py_ssize_t row, int count, int32_t* out
) noexcept nogil:
    """The highest sum of any phase, with that phase in its lowest bits. `count` phases are taken at a time."""
    cdef const Sketch* sketch = &survey.sketch
    cdef Walk walk = Walk(sketch.rows * sketch.channels, sketch.pitch // 2, sketch.pitch, 4, 2 * band.pitch)
    cdef const int16_t* line = band.pairs + row * sketch.channels * walk.lane_line
    cdef const int16_t* places[PRODUCT_PLACES]
    cdef int32_t sums[PRODUCT_PLACES * PRODUCT_LANES]
    cdef Py_ssize_t col, group, place, lane, groups = sketch.steps * sketch.steps // count
    cdef Ints best, marked
    for group in range(groups):
        for place in range(count):
            places[place] = sketch.weights + (group * count + place) * walk.rows * sketch.pitch
        for col in range(0, survey.cols, 2 * FLOATS):
            sum_products(places, count, line + 2 * col, 2, walk, sums)
            for lane in range(0, PRODUCT_LANES, FLOATS):
                best = ints(out + col + lane) if group else same_ints(-0x7FFFFFFF)
                for place in range(count):
                    marked = ints(sums + place * PRODUCT_LANES + lane) & same_ints(~SURVEY_PHASE_BITS)
                    best = higher_ints(best, marked | same_ints(group * count + place))
                store_ints(out + col + lane, best)


cdef inline void normalise_row(const double* spreads, double norm, Py_ssize_t cols, Int32Out scores) noexcept nogil:
    cdef float score, gain = <int>SURVEY_ONE / norm
    cdef Py_ssize_t col
    for col in range(cols):
        score = <float>(scores[col] & ~SURVEY_PHASE_BITS) * gain / sqrtf(<float>spreads[col])
        scores[col] = <int32_t>score & ~SURVEY_PHASE_BITS | scores[col] & SURVEY_PHASE_BITS


cdef inline int32_t highest_of(const int32_t* scores, Py_ssize_t count) noexcept nogil:
    cdef int32_t best = SURVEY_TAKEN
    cdef Py_ssize_t index
    for index in range(count):
        best = max(best, scores[index])
    return best


cdef int survey_bands(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const Survey* survey = <Survey*>argument
    cdef Py_ssize_t channels = survey.image.channels, overlap = survey.sketch.rows - 1
    cdef Py_ssize_t pitch = survey.pitch + round_up(survey.sketch.pitch + 1, 16)
    cdef Py_ssize_t most = min(stop - start, <Py_ssize_t>SURVEY_BAND_ROWS) + overlap, top = start, rows, row
    cdef Scratch scratch = Scratch(NULL, False)
    cdef SurveyBand band = SurveyBand(
        pitch, <int16_t*>take_zeros(&scratch, 4 * most * channels * pitch),
        <uint32_t*>take_zeros(&scratch, 4 * (most + 1) * channels * pitch),
        <uint32_t*>take_zeros(&scratch, 4 * (most + 1) * pitch),
    )
    cdef int16_t* line = <int16_t*>take_zeros(&scratch, 2 * pitch)
    cdef double* spreads = <double*>take(&scratch, 2 * 8 * pitch)
    cdef int32_t* scores
    while top < stop and not scratch.failed:
        rows = min(stop - top, <Py_ssize_t>SURVEY_BAND_ROWS)
        fill_band(survey.image, top, rows + overlap, line, band)
        for row in range(rows):
            scores = survey.scores + (top + row) * survey.pitch
            if survey.sketch.steps == 1:
                correlate_phases(survey, band, row, 1, scores)
            else:
                correlate_phases(survey, band, row, PRODUCT_PLACES, scores)
            window_spreads(survey, band, row, spreads + pitch, spreads)
            normalise_row(spreads, survey.sketch.norm, survey.cols, scores)
            survey.row_best[top + row] = highest_of(scores, survey.cols)
        top += rows
    return release(&scratch)


cdef Survey take_survey(WorkQueue* queue, Scratch* scratch, View image, Sketch sketch) noexcept nogil:
    cdef Survey survey
    cdef Py_ssize_t shrink = sketch.shrink, rows = image.rows // shrink, cols = image.cols // shrink
    cdef Py_ssize_t channels = image.channels
    survey.sketch = sketch
    survey.image = image
    survey.rows, survey.cols = rows - sketch.rows + 1, cols - sketch.cols + 1
    survey.pitch = round_up(survey.cols, PRODUCT_LANES)
    survey.scores = <int32_t*>take(scratch, 4 * survey.rows * survey.pitch)
    survey.row_best = <int32_t*>take(scratch, 4 * survey.rows)
    if shrink > 1:
        survey.image = View(
            <uint8_t*>take(scratch, rows * cols * channels), rows, cols, channels, cols * channels, channels, 1, 1
        )
        scratch.failed = scratch.failed or resize_shared(
            queue, image, Region(0, 0, rows * shrink, cols * shrink), survey.image
        )
    cdef Py_ssize_t row_products = survey.pitch * sketch.rows * sketch.pitch * channels * sketch.steps * sketch.steps
    cdef Py_ssize_t piece_rows = min(SURVEY_PIECE_PRODUCTS // row_products + 1, <Py_ssize_t>SURVEY_BAND_ROWS)
    scratch.failed = scratch.failed or parallel_for(queue, survey_bands, &survey, survey.rows, piece_rows)
    return survey


cdef struct Lead:
    int32_t score
    Py_ssize_t row, col


cdef inline Py_ssize_t first_equal(const int32_t* scores, int32_t wanted) noexcept nogil:
    cdef Py_ssize_t index = 0
    while scores[index] != wanted:
        index += 1
    return index


cdef Lead best_lead(const Survey* survey) noexcept nogil:
    """Its score is `SURVEY_TAKEN` once no cell is left."""
    cdef int32_t score = highest_of(survey.row_best, survey.rows)
    cdef Py_ssize_t row = first_equal(survey.row_best, score)
    return Lead(score, row, first_equal(survey.scores + row * survey.pitch, score))


cdef void drop_leads(const Survey* survey, CellBlock block) noexcept nogil:
    """The block may reach outside the scores."""
    cdef Py_ssize_t row, col
    for row in range(max(block.top, 0), min(block.bottom, survey.rows)):
        for col in range(max(block.left, 0), min(block.right, survey.cols)):
            survey.scores[row * survey.pitch + col] = SURVEY_TAKEN
        survey.row_best[row] = highest_of(survey.scores + row * survey.pitch, survey.cols)
