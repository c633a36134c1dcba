# Looks up the words of a flat model: its class names, problems, reasons and limits.
# Uses: views, findings, screening.

cdef enum TextKind:  # as in pfdp.models.flat.texts
    TEXT_CLASS  # the negative one, and then the positive one
    TEXT_CODE  # by `Fault`
    TEXT_PROBLEM  # by `Fault`
    TEXT_TEMPLATE  # the name of each count
    TEXT_FINDING  # by `Finding.group`
    TEXT_REASON  # by `Finding.group`, and within that by `Amount`
    TEXT_CAUTION
    TEXT_LIMIT
    TEXT_KINDS


cdef struct Texts:  # as in pfdp.models.flat.texts
    int32_t starts[<int>TEXT_KINDS + 1]  # each kind's first row in the table, and then the number of rows
    # From the model's start. The pool is UTF-8 with a zero after each text, and a row is an int32 offset into it.
    int32_t table_at, pool_at, pool_size


cdef inline const Texts* texts_of(const uint8_t* model) noexcept nogil:
    return <const Texts*>(model + (<const Screening*>model).texts_at)


cdef int text_count(const uint8_t* model, int kind) noexcept nogil:
    cdef const Texts* texts = texts_of(model)
    if not 0 <= kind < <int>TEXT_KINDS:
        return 0
    return texts.starts[kind + 1] - texts.starts[kind]


cdef const char* model_text(const uint8_t* model, int kind, int index) noexcept nogil:
    """It lasts as long as the model. NULL if there is no such text."""
    cdef const Texts* texts = texts_of(model)
    cdef const int32_t* table = <const int32_t*>(model + texts.table_at)
    if not 0 <= index < text_count(model, kind):
        return NULL
    return <const char*>(model + texts.pool_at + table[texts.starts[kind] + index])


cdef const char* reason_text(const uint8_t* model, Finding finding) noexcept nogil:
    return model_text(model, TEXT_REASON, finding.group * <int>AMOUNT_COUNT + finding.amount)


def flat_text(flat, int kind, int index):
    """`flat` is what `opened_flat` gave. Returns None if there is no such text."""
    cdef const char* text = model_text(<uint8_t*>address_of(flat), kind, index)
    return None if text == NULL else text.decode("utf-8")
