# Checks every offset, count and number of a flat model that the core trusts, since the file may come from anywhere.
# A model that passes screens any photo within its own memory, in bounded time, and with a score from 0 to 1.
# Each test is written so that NaN fails it.
# Uses: scratch, match_zones, quality, cells, network, proposals, finder, checks, decision, findings, screening, texts,
# utf8.

from libc.string cimport strlen


cdef enum:
    AUDIT_LEAST_SIDE = 20  # the smoothing and the quality measures need this many pixels
    AUDIT_MOST_SIDE = 1024  # as in pfdp.models.flat.file; it bounds the working memory
    AUDIT_MOST_TEMPLATES = 4096  # as in pfdp.models.flat.file
    AUDIT_MOST_NOTES = 256  # of cautions and of limits, since a host shows them all
    AUDIT_MOST_TEXT_BYTES = 1 << 24  # of a copy of every text. Rows may share one, so the file's size is no bound.
    AUDIT_MOST_GAIN = 1000  # of local contrast
    AUDIT_PASS_ROWS = 16  # setting up a pass costs about as much as this many more rows


# The largest magnitudes are those that a model file admits. With them, every sum stays finite.
cdef extern from *:
    """
    #define AUDIT_MOST_WORK 4e9    /* pixels times templates: thousands of times the bundled model's */
    #define AUDIT_MOST_WEIGHT 1e30
    #define AUDIT_MOST_USUAL 1e12
    #define AUDIT_MOST_LAYER_NUMBER 1e9
    #define AUDIT_MOST_SETTING 1e6
    """
    const double AUDIT_MOST_WORK, AUDIT_MOST_WEIGHT, AUDIT_MOST_USUAL, AUDIT_MOST_LAYER_NUMBER, AUDIT_MOST_SETTING


cdef struct Audit:
    const uint8_t* model
    int64_t size


cdef bint holds_array(Audit audit, int64_t at, int64_t count, int64_t item_size) noexcept nogil:
    """Whether an array lies aligned behind the header, with a spare vector after it. `count` must be under 2 ** 32."""
    if count < 0 or at < <int64_t>sizeof(Screening) or at % SCRATCH_ALIGNMENT != 0:
        return False
    return at + count * item_size + SCRATCH_ALIGNMENT <= audit.size


cdef bint holds_doubles(Audit audit, int32_t at, int32_t count, double least, double most) noexcept nogil:
    if not holds_array(audit, at, count, sizeof(double)):
        return False
    cdef const double* values = <const double*>(audit.model + at)
    cdef int32_t index
    for index in range(count):
        if not least <= values[index] <= most:
            return False
    return True


cdef bint holds_indices(Audit audit, int32_t at, int32_t count, int32_t stop) noexcept nogil:
    if not holds_array(audit, at, count, sizeof(int32_t)):
        return False
    cdef const int32_t* values = <const int32_t*>(audit.model + at)
    cdef int32_t index
    for index in range(count):
        if not 0 <= values[index] < stop:
            return False
    return True


cdef bint checks_are_sound(const Checks* checks) noexcept nogil:
    cdef int measure
    for measure in range(<int>MEASURE_COUNT):
        if not checks.least[measure] <= checks.most[measure]:
            return False
    return checks.min_side >= 1


cdef bint pass_is_sound(const Pass* one, int64_t rows, int64_t cols, int64_t templates) noexcept nogil:
    return (
        0 <= one.top < one.bottom <= rows
        and 0 <= one.left < one.right <= cols
        and 1 <= one.height <= one.bottom - one.top
        and 1 <= one.width <= one.right - one.left
        and 0 <= one.first < one.stop <= templates
    )


cdef double work_of_pass(const Pass* one) noexcept nogil:
    """The matcher takes whole vectors, and eight templates at a time."""
    cdef double rows = one.bottom - one.top + AUDIT_PASS_ROWS
    return rows * round_up(one.right - one.left, SCRATCH_ALIGNMENT) * round_up(one.stop - one.first, 8)


cdef bint counting_is_sound(Audit audit, const Counting* counting, int32_t rows, int32_t cols) noexcept nogil:
    cdef int32_t index, templates = counting.templates
    cdef double work = 0
    for index in range(3):
        if not 0 <= counting.gains[index] <= AUDIT_MOST_GAIN:
            return False
    if not (
        1 <= templates <= AUDIT_MOST_TEMPLATES
        and holds_array(audit, counting.low_at, templates, 3)
        and holds_array(audit, counting.high_at, templates, 3)
        and holds_indices(audit, counting.places_at, templates, templates)
        and holds_array(audit, counting.passes_at, counting.passes, sizeof(Pass))
    ):
        return False
    if counting.in_contrast:
        rows, cols = rows // 2, cols // 2
    cdef const Pass* passes = <const Pass*>(audit.model + counting.passes_at)
    for index in range(counting.passes):
        if not pass_is_sound(&passes[index], rows, cols, templates):
            return False
        work += work_of_pass(&passes[index])
    return work <= AUDIT_MOST_WORK


cdef bint decision_is_sound(Audit audit, const Decision* decision, int32_t templates) noexcept nogil:
    if decision.inputs != templates or decision.classes != 2 or not 0 <= decision.at_least <= templates:
        return False
    if decision.at_least:
        return holds_doubles(audit, decision.centre_at, templates, 1, AUDIT_MOST_WEIGHT)
    return (
        holds_doubles(audit, decision.centre_at, templates, -AUDIT_MOST_WEIGHT, AUDIT_MOST_WEIGHT)
        and holds_doubles(audit, decision.weights_at, 2 * templates, -AUDIT_MOST_WEIGHT, AUDIT_MOST_WEIGHT)
        and holds_doubles(audit, decision.biases_at, 2, -AUDIT_MOST_WEIGHT, AUDIT_MOST_WEIGHT)
    )


cdef bint findings_are_sound(Audit audit, const Findings* findings, int32_t templates) noexcept nogil:
    """The groups must follow each other through the members."""
    cdef int32_t index, reached = 0
    if findings.groups == 0:
        return True
    if not (
        holds_array(audit, findings.groups_at, findings.groups, sizeof(Group))
        and holds_indices(audit, findings.members_at, templates, templates)
        and holds_doubles(audit, findings.usual_at, templates, 0, AUDIT_MOST_USUAL)
    ):
        return False
    cdef const Group* groups = <const Group*>(audit.model + findings.groups_at)
    for index in range(findings.groups):
        if groups[index].start != reached or groups[index].stop <= reached:
            return False
        reached = groups[index].stop
    return reached == templates


cdef bint layer_is_sound(Audit audit, const Layer* layer, int32_t most_side, int32_t inputs) noexcept nogil:
    if not (
        1 <= layer.side <= most_side
        and layer.inputs == inputs
        and 1 <= layer.outputs <= FINDER_MOST_CHANNELS
        and layer.outputs % LAYER_UNIT == 0
        and 0 <= layer.scale <= AUDIT_MOST_LAYER_NUMBER
        and holds_array(audit, layer.weights_at, layer.side * layer.side * inputs * layer.outputs, sizeof(int16_t))
        and holds_array(audit, layer.biases_at, layer.outputs, sizeof(float))
    ):
        return False
    cdef const float* biases = <const float*>(audit.model + layer.biases_at)
    cdef int32_t output
    for output in range(layer.outputs):
        if not fabsf(biases[output]) <= AUDIT_MOST_LAYER_NUMBER:
            return False
    return True


cdef bint bank_is_sound(Audit audit, const TemplateBank* templates) noexcept nogil:
    """The heights and the smallest subject have the ranges of pfdp.features.finder.finder, which bound the pyramid."""
    cdef int32_t shape, side = PROPOSAL_CELLS - 2
    for shape in range(PROPOSAL_SHAPES):
        if not 0.4 <= templates.heights[shape] <= 2:
            return False
    return (
        0.1 <= templates.smallest <= 1
        and templates.bank.side == side
        and templates.bank.outputs == 4 * PROPOSAL_SHAPES
        and layer_is_sound(audit, &templates.bank, side, CELL_CHANNELS)
    )


cdef bint network_is_sound(Audit audit, const Layer* layers, int32_t depth) noexcept nogil:
    """Each layer must take what the one before it gives, and the last must give one set of outputs."""
    cdef int32_t index, side = FINDER_CELLS, channels = CELL_CHANNELS
    if not 1 <= depth <= FINDER_MOST_LAYERS:
        return False
    for index in range(depth):
        if not layer_is_sound(audit, &layers[index], side, channels):
            return False
        side, channels = side - layers[index].side + 1, layers[index].outputs
        if layers[index].pooled:
            side //= 2
    return side == 1 and not layers[depth - 1].pooled


cdef bint finder_is_sound(Audit audit, const Finder* finder) noexcept nogil:
    return (
        fabsf(finder.threshold) <= AUDIT_MOST_SETTING
        and fabsf(finder.certain) <= AUDIT_MOST_SETTING
        and fabsf(finder.size_cost) <= AUDIT_MOST_SETTING
        and fabsf(finder.turn_cost) <= AUDIT_MOST_SETTING
        and bank_is_sound(audit, &finder.templates)
        and network_is_sound(audit, finder.layers, finder.depth)
    )


cdef bint rows_are_sound(const uint8_t* pool, const int32_t* table, int32_t rows) noexcept nogil:
    """Each row must be the start of a text. The pool ends with a zero, and the rows lie inside it."""
    cdef int64_t total = 0
    cdef int32_t row
    for row in range(rows):
        if table[row] > 0 and pool[table[row] - 1] != 0:
            return False
        total += strlen(<const char*>(pool + table[row])) + 1
        if total > AUDIT_MOST_TEXT_BYTES:
            return False
    return True


cdef bint texts_are_sound(Audit audit, const Screening* screening) noexcept nogil:
    """Every text must be whole UTF-8, and there must be one for everything that a verdict can hold."""
    if not holds_array(audit, screening.texts_at, 1, sizeof(Texts)):
        return False
    cdef const Texts* texts = texts_of(audit.model)
    cdef int32_t kind, rows = texts.starts[<int>TEXT_KINDS]
    for kind in range(<int>TEXT_KINDS):
        if not 0 <= texts.starts[kind] <= texts.starts[kind + 1]:
            return False
    if not (
        texts.pool_size >= 1
        and holds_array(audit, texts.pool_at, texts.pool_size, 1)
        and holds_indices(audit, texts.table_at, rows, texts.pool_size)
    ):
        return False
    cdef const uint8_t* pool = audit.model + texts.pool_at
    cdef const int32_t* table = <const int32_t*>(audit.model + texts.table_at)
    return (
        pool[texts.pool_size - 1] == 0
        and is_utf8(pool, texts.pool_size)
        and rows_are_sound(pool, table, rows)
        and text_count(audit.model, TEXT_CLASS) == 2
        and text_count(audit.model, TEXT_CODE) == <int>FAULT_FIRST_MEASURE + <int>MEASURE_COUNT
        and text_count(audit.model, TEXT_PROBLEM) == text_count(audit.model, TEXT_CODE)
        and text_count(audit.model, TEXT_TEMPLATE) == screening.counting.templates
        and text_count(audit.model, TEXT_FINDING) == screening.findings.groups
        and text_count(audit.model, TEXT_REASON) == screening.findings.groups * <int>AMOUNT_COUNT
        and text_count(audit.model, TEXT_CAUTION) <= AUDIT_MOST_NOTES
        and text_count(audit.model, TEXT_LIMIT) <= AUDIT_MOST_NOTES
    )


cdef bint model_is_sound(const uint8_t* model, int64_t size) noexcept nogil:
    """`model` is aligned. Each part is checked before a later one relies on its counts."""
    cdef const Screening* screening = <const Screening*>model
    cdef Audit audit = Audit(model, size)
    return (
        size >= <int64_t>sizeof(Screening)
        and 0 < screening.threshold <= 1
        and 0 <= screening.uncertain_from <= screening.uncertain_to <= 1
        and AUDIT_LEAST_SIDE <= screening.rows <= AUDIT_MOST_SIDE
        and AUDIT_LEAST_SIDE <= screening.cols <= AUDIT_MOST_SIDE
        and checks_are_sound(&screening.checks)
        and counting_is_sound(audit, &screening.counting, screening.rows, screening.cols)
        and decision_is_sound(audit, &screening.findings.decision, screening.counting.templates)
        and findings_are_sound(audit, &screening.findings, screening.counting.templates)
        and (not screening.has_finder or finder_is_sound(audit, &screening.finder))
        and texts_are_sound(audit, screening)
    )
