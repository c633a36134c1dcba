/* The names of pfdp.h. Each passes its call on to library.pyx, in the best build that the processor can run. */
#include "seam.h"

static const Build baseline_build = THIS_BUILD("baseline");

static const Build *best_build(void) {
#ifdef __x86_64__
    extern const Build pfdp_avx2_build;
    if (HAS_AVX2) return &pfdp_avx2_build;
#endif
    return &baseline_build;
}

const char *pfdp_instruction_set(void) { return best_build()->name; }

const char *pfdp_status_text(pfdp_status status) {
    switch (status) {
    case PFDP_OK: return "no error";
    case PFDP_OUT_OF_MEMORY: return "not enough memory";
    case PFDP_NULL_ARGUMENT: return "a pointer that is needed is NULL";
    case PFDP_NOT_A_MODEL:
    case PFDP_MODEL_OTHER_VERSION:
    case PFDP_MODEL_CUT_SHORT:
    case PFDP_MODEL_ALTERED:
    case PFDP_MODEL_UNSOUND: return library_opening_text(status);
    case PFDP_BAD_FORMAT: return "the frame's `format` must be a pfdp_format, such as PFDP_NV21";
    case PFDP_BAD_MATRIX: return "a YUV frame must state its `matrix`, such as PFDP_BT601_FULL for Android's";
    case PFDP_BAD_ROTATION: return "the rotation must be 0, 90, 180 or 270 degrees";
    case PFDP_BAD_SIZE: return "the width or the height is under 1, or too large";
    case PFDP_BAD_STRIDE: return "a stride does not suit the width and the format; strides are in bytes, or 0 for none";
    case PFDP_SHORT_PLANE: return "a plane has fewer bytes than its width, height and strides need; check its `size`";
    case PFDP_BAD_CHANNELS: return "an image must have 1 to 4 channels, and 1 for KAZE";
    case PFDP_BAD_MASK: return "a mask must have one channel, and its image's width and height";
    case PFDP_BAD_TEMPLATES: return "templates must number 1 to 2^20, with no `low` over `high` unless `circular`";
    case PFDP_BAD_WINDOW: return "a window or a grid must be at least 1x1, and fit the image";
    case PFDP_BAD_OPTION: return "an option is outside the range that pfdp.h gives for it";
    }
    return "the status is unknown";
}

pfdp_status pfdp_open_model(const void *bytes, size_t size, pfdp_model **model) {
    return library_open_model(bytes, size, model);
}

void pfdp_close_model(pfdp_model *model) { library_close_model(model); }

const char *pfdp_model_text(const pfdp_model *model, pfdp_text_kind kind, int32_t index) {
    return library_model_text(model, kind, index);
}

pfdp_status pfdp_screen(const pfdp_model *model, const pfdp_frame *frame, pfdp_result *result) {
    return best_build()->screen(model, frame, result);
}

pfdp_status pfdp_open_burst(const pfdp_model *model, pfdp_burst **burst) { return library_open_burst(model, burst); }

void pfdp_close_burst(pfdp_burst *burst) { free(burst); }

pfdp_status pfdp_add_frame(pfdp_burst *burst, const pfdp_frame *frame, pfdp_result *result, int32_t *slot) {
    return best_build()->add_frame(burst, frame, result, slot);
}

pfdp_status pfdp_burst_answer(const pfdp_burst *burst, pfdp_result *result, pfdp_progress *progress) {
    return library_burst_answer(burst, result, progress);
}

pfdp_status pfdp_match_ranges(const pfdp_image *image, const pfdp_image *mask, const pfdp_templates *templates,
                              int32_t window_height, int32_t window_width, int64_t *counts, uint8_t *map) {
    return best_build()->match_ranges(image, mask, templates, window_height, window_width, counts, map);
}

pfdp_status pfdp_lbp(const pfdp_image *image, const pfdp_lbp_options *options, uint32_t *codes) {
    return best_build()->lbp(image, options, codes);
}

int32_t pfdp_lbp_bins(const pfdp_lbp_options *options) { return library_lbp_bins(options); }

pfdp_status pfdp_lbp_histogram(const pfdp_image *image, const pfdp_image *mask, const pfdp_lbp_options *options,
                               int32_t grid_rows, int32_t grid_cols, int64_t *counts) {
    return best_build()->lbp_histogram(image, mask, options, grid_rows, grid_cols, counts);
}

pfdp_status pfdp_kaze(const pfdp_image *gray, const pfdp_image *mask, const pfdp_kaze_options *options,
                      pfdp_keypoints *found) {
    return best_build()->kaze(gray, mask, options, found);
}

void pfdp_free_keypoints(pfdp_keypoints *found) { library_free_keypoints(found); }
