# Models, frames and bursts.

from libc.math cimport NAN


cdef struct OpenModel:  # what a `pfdp_model*` points to
    Scratch memory  # which holds this struct too
    const uint8_t* flat


cdef struct OpenBurst:  # what a `pfdp_burst*` points to
    const uint8_t* flat
    Burst frames


cdef const char* library_opening_text "library_opening_text"(int status) noexcept nogil:
    return opening_message(status - PFDP_NOT_A_MODEL + OPENING_NOT_FLAT)


cdef int library_open_model "library_open_model"(const void* file, size_t size, pfdp_model** model) noexcept nogil:
    cdef Scratch memory = Scratch(NULL, False)
    cdef const uint8_t* flat = NULL
    if model == NULL:
        return PFDP_NULL_ARGUMENT
    model[0] = NULL
    if file == NULL:
        return PFDP_NULL_ARGUMENT
    cdef int status = open_flat(<const uint8_t*>file, size, &memory, &flat)
    if status == OPENING_NO_MEMORY:
        return PFDP_OUT_OF_MEMORY
    if status != OPENING_DONE:
        return PFDP_NOT_A_MODEL + status - OPENING_NOT_FLAT  # the header lists them in the core's order
    cdef OpenModel* opened = <OpenModel*>take(&memory, sizeof(OpenModel))
    if memory.failed:
        return status_of(release(&memory))
    opened[0] = OpenModel(memory, flat)
    model[0] = <pfdp_model*>opened
    return PFDP_OK


cdef void library_close_model "library_close_model"(pfdp_model* model) noexcept nogil:
    cdef Scratch memory
    if model != NULL:
        memory = (<OpenModel*>model).memory
        release(&memory)


cdef const char* library_model_text "library_model_text"(const pfdp_model* model, int kind, int index) noexcept nogil:
    if model == NULL:
        return NULL
    cdef const uint8_t* flat = (<const OpenModel*>model).flat
    if kind == PFDP_TEXT_CLASS:
        return model_text(flat, TEXT_CLASS, index)
    if kind == PFDP_TEXT_CAUTION:
        return model_text(flat, TEXT_CAUTION, index)
    if kind == PFDP_TEXT_LIMIT:
        return model_text(flat, TEXT_LIMIT, index)
    return NULL


cdef void clear_result(pfdp_result* result) noexcept nogil:
    """So that a caller who ignores an error cannot take the last frame's answer for this one's."""
    if result != NULL:
        memset(result, 0, sizeof(pfdp_result))
        result.score = NAN


cdef void fill_result(
    const uint8_t* flat, const Verdict* verdict, const Framing* framing, pfdp_result* result
) noexcept nogil:
    """`result` is clear."""
    cdef Region box = framing.box
    cdef Finding finding
    cdef int index
    if framing.sighting == SIGHTING_SEEN:
        result.has_box = True
        result.box = pfdp_box(<int32_t>box.top, <int32_t>box.left, <int32_t>box.bottom, <int32_t>box.right)
    result.turn = framing.turn
    if verdict.fault != FAULT_NONE:
        result.code = model_text(flat, TEXT_CODE, verdict.fault)
        result.problem = model_text(flat, TEXT_PROBLEM, verdict.fault)
        return
    result.score = verdict.probabilities[1]
    result.positive = verdict.positive
    result.uncertain = verdict.uncertain
    result.label = model_text(flat, TEXT_CLASS, verdict.positive)
    result.reason_count = min(verdict.reasons, <int>PFDP_MAX_REASONS)
    for index in range(result.reason_count):
        finding = verdict.findings[index]
        result.reasons[index] = pfdp_reason(
            reason_text(flat, finding), model_text(flat, TEXT_FINDING, finding.group), finding.amount
        )


cdef int core_format(int format) noexcept nogil:
    """The core's `PixelFormat`, or -1 for one that is unknown or was left out."""
    if format == PFDP_RGBA:
        return CAMERA_RGBA
    if format == PFDP_RGB:
        return CAMERA_RGB
    if format == PFDP_BGRA:
        return CAMERA_BGRA
    if format == PFDP_NV12:
        return CAMERA_NV12
    if format == PFDP_NV21:
        return CAMERA_NV21
    return CAMERA_I420 if format == PFDP_I420 else -1


cdef int judge_given_frame(
    const uint8_t* flat, const pfdp_frame* given, Verdict* verdict, Framing* framing
) noexcept nogil:
    cdef CameraBuffer buffer
    cdef CameraFrame frame
    cdef pfdp_plane plane
    cdef int index
    if given.planes[0].data == NULL:
        return PFDP_NULL_ARGUMENT
    buffer.format = core_format(given.format)
    buffer.matrix = CAMERA_BT601_FULL
    if buffer.format >= <int>CAMERA_NV12:  # the header lists the matrices in the core's order, after 0 for none
        buffer.matrix += max(given.matrix, 0) - PFDP_BT601_FULL
    buffer.rotation = given.rotation
    buffer.width, buffer.height = given.width, given.height
    for index in range(3):
        plane = given.planes[index]
        buffer.planes[index] = CameraPlane(
            plane.data, min(plane.size, <size_t>PY_SSIZE_T_MAX), plane.row_stride, plane.pixel_stride
        )
    cdef int error = open_frame(&buffer, &frame)
    if error != CAMERA_OK:
        return PFDP_BAD_FORMAT + error - CAMERA_BAD_FORMAT  # the header lists them in the core's order
    framing[0] = Framing(frame.rows, frame.cols, SIGHTING_NOT_SOUGHT, Region(0, 0, 0, 0), 0)
    memset(verdict, 0, sizeof(Verdict))
    cdef Scratch scratch = Scratch(NULL, False)
    cdef double* counts = <double*>take_zeros(&scratch, text_count(flat, TEXT_TEMPLATE) * sizeof(double))
    scratch.failed = scratch.failed or screen_photo(flat, &frame, framing, verdict, counts)
    return status_of(release(&scratch))


cdef int library_screen "library_screen"(
    const pfdp_model* model, const pfdp_frame* frame, pfdp_result* result
) noexcept nogil:
    cdef Verdict verdict
    cdef Framing framing
    clear_result(result)
    if model == NULL or frame == NULL or result == NULL:
        return PFDP_NULL_ARGUMENT
    cdef const uint8_t* flat = (<const OpenModel*>model).flat
    cdef int status = judge_given_frame(flat, frame, &verdict, &framing)
    if status == PFDP_OK:
        fill_result(flat, &verdict, &framing, result)
    return status


cdef int library_open_burst "library_open_burst"(const pfdp_model* model, pfdp_burst** burst) noexcept nogil:
    if burst == NULL:
        return PFDP_NULL_ARGUMENT
    burst[0] = NULL
    if model == NULL:
        return PFDP_NULL_ARGUMENT
    cdef OpenBurst* opened = <OpenBurst*>malloc(sizeof(OpenBurst))
    if opened == NULL:
        return PFDP_OUT_OF_MEMORY
    opened.flat = (<const OpenModel*>model).flat
    start_burst(&opened.frames)
    burst[0] = <pfdp_burst*>opened
    return PFDP_OK


cdef int library_add_frame "library_add_frame"(
    pfdp_burst* burst, const pfdp_frame* frame, pfdp_result* result, int32_t* slot
) noexcept nogil:
    cdef OpenBurst* opened = <OpenBurst*>burst
    cdef Verdict verdict
    cdef Framing framing
    clear_result(result)
    if slot != NULL:
        slot[0] = -1
    if burst == NULL or frame == NULL or result == NULL:
        return PFDP_NULL_ARGUMENT
    cdef int status = judge_given_frame(opened.flat, frame, &verdict, &framing)
    if status != PFDP_OK:
        return status
    fill_result(opened.flat, &verdict, &framing, result)
    cdef int taken = add_to_burst(&opened.frames, &verdict, &framing)
    if slot != NULL:
        slot[0] = taken
    return PFDP_OK


cdef int library_burst_answer "library_burst_answer"(
    const pfdp_burst* burst, pfdp_result* result, pfdp_progress* progress
) noexcept nogil:
    cdef const OpenBurst* opened = <const OpenBurst*>burst
    clear_result(result)
    if burst == NULL or result == NULL:
        return PFDP_NULL_ARGUMENT
    cdef BurstAnswer answer = answer_of_burst(opened.flat, &opened.frames)
    fill_result(opened.flat, &answer.verdict, &answer.framing, result)
    if progress != NULL:
        progress[0] = pfdp_progress(answer.seen, answer.usable, answer.used, BURST_FRAMES, answer.slot, answer.number)
    return PFDP_OK
