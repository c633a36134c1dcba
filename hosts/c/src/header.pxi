# Declares what the library uses of pfdp.h.

cdef extern from "pfdp.h" nogil:
    enum:
        PFDP_OK, PFDP_OUT_OF_MEMORY, PFDP_NULL_ARGUMENT, PFDP_NOT_A_MODEL
        PFDP_BAD_FORMAT, PFDP_BAD_SIZE, PFDP_BAD_STRIDE, PFDP_SHORT_PLANE
        PFDP_BAD_CHANNELS, PFDP_BAD_MASK, PFDP_BAD_TEMPLATES, PFDP_BAD_WINDOW, PFDP_BAD_OPTION
        PFDP_RGB, PFDP_RGBA, PFDP_BGRA, PFDP_NV12, PFDP_NV21, PFDP_I420, PFDP_BT601_FULL
        PFDP_TEXT_CLASS, PFDP_TEXT_CAUTION, PFDP_TEXT_LIMIT
        PFDP_MAX_REASONS, PFDP_MAX_SIDE

    ctypedef struct pfdp_model
    ctypedef struct pfdp_burst

    ctypedef struct pfdp_plane:
        const uint8_t* data
        size_t size
        int32_t row_stride, pixel_stride

    ctypedef struct pfdp_frame:
        int32_t format, width, height, rotation, matrix
        pfdp_plane planes[3]

    ctypedef struct pfdp_box:
        int32_t top, left, bottom, right

    ctypedef struct pfdp_reason:
        const char* text
        const char* finding
        int32_t amount

    ctypedef struct pfdp_result:
        double score
        const char* label
        const char* code
        const char* problem
        int32_t positive, uncertain, has_box
        pfdp_box box
        int32_t turn, reason_count
        pfdp_reason reasons[3]

    ctypedef struct pfdp_progress:
        int32_t seen, usable, used, slots, slot, number

    ctypedef struct pfdp_image:
        pfdp_plane plane
        int32_t width, height, channels

    ctypedef struct pfdp_templates:
        const uint8_t* low
        const uint8_t* high
        int32_t count
        uint32_t circular

    ctypedef struct pfdp_lbp_options:
        double radius
        int32_t points, method, square, border

    ctypedef struct pfdp_kaze_options:
        double threshold
        int32_t max_keypoints, octaves, sublevels, upright, extended

    ctypedef struct pfdp_keypoint

    ctypedef struct pfdp_keypoints:
        pfdp_keypoint* points
        float* descriptors
        int32_t count, length


cdef inline int status_of(int core_status) noexcept nogil:
    """Of a kernel, which gives 0, or -1 if memory ran out."""
    return PFDP_OUT_OF_MEMORY if core_status else PFDP_OK
