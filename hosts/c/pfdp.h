/* pfdp: image screening, range matching, LBP and KAZE. It is the core that Python runs, and needs only libc and libm.
 *
 * The library keeps no global state, starts no thread and opens no file. Any number of threads may call it at once,
 * and share a model. A burst belongs to one thread at a time. No call keeps a pointer to the pixels that it is given.
 *
 * Zero is the default of every option, so start a struct with `= {0}` or with designated initialisers.
 * Texts are UTF-8. Those that come from a model live until it is closed, and all others for ever. */
#ifndef PFDP_H
#define PFDP_H

#include <stddef.h>
#include <stdint.h>

#ifndef PFDP_API
#define PFDP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum pfdp_status {
    PFDP_OK = 0,
    PFDP_OUT_OF_MEMORY = 1,
    PFDP_NULL_ARGUMENT = 2,

    PFDP_NOT_A_MODEL = 11,
    PFDP_MODEL_OTHER_VERSION = 12,
    PFDP_MODEL_CUT_SHORT = 13,
    PFDP_MODEL_ALTERED = 14,
    PFDP_MODEL_UNSOUND = 15,

    PFDP_BAD_FORMAT = 21,
    PFDP_BAD_MATRIX = 22,
    PFDP_BAD_ROTATION = 23,
    PFDP_BAD_SIZE = 24,
    PFDP_BAD_STRIDE = 25,
    PFDP_SHORT_PLANE = 26,

    PFDP_BAD_CHANNELS = 31,
    PFDP_BAD_MASK = 32,
    PFDP_BAD_TEMPLATES = 33,
    PFDP_BAD_WINDOW = 34,
    PFDP_BAD_OPTION = 35
} pfdp_status;

/* A sentence that says what went wrong. It is never NULL. */
PFDP_API const char *pfdp_status_text(pfdp_status status);

/* The code that runs on this processor: "avx2", or "baseline" for SSE4.2 and for ARM. Both give the same results. */
PFDP_API const char *pfdp_instruction_set(void);

/* ---- Models ---- */

typedef struct pfdp_model pfdp_model;

/* Checks and copies the bytes of a file from `pfdp export`. They may have any alignment, and be freed afterwards.
 * After an error `*model` is NULL. */
PFDP_API pfdp_status pfdp_open_model(const void *bytes, size_t size, pfdp_model **model);

/* Close a model's bursts first. NULL is allowed. */
PFDP_API void pfdp_close_model(pfdp_model *model);

typedef enum pfdp_text_kind {
    PFDP_TEXT_CLASS = 0,   /* the negative class, then the positive one */
    PFDP_TEXT_CAUTION = 1, /* warnings from the model's fit */
    PFDP_TEXT_LIMIT = 2    /* what the model cannot tell: show these with every answer */
} pfdp_text_kind;

/* Count `index` up from 0 until this gives NULL. */
PFDP_API const char *pfdp_model_text(const pfdp_model *model, pfdp_text_kind kind, int32_t index);

/* ---- Camera frames ---- */

typedef enum pfdp_format {
    PFDP_RGBA = 1, /* alpha is ignored */
    PFDP_RGB = 2,
    PFDP_BGRA = 3,
    PFDP_NV12 = 4, /* a plane of Y, then one of U and V by turns at half the size */
    PFDP_NV21 = 5, /* likewise with V first */
    PFDP_I420 = 6  /* planes of Y, U and V. With their pixel strides, this is Android's YUV_420_888. */
} pfdp_format;

/* How Y, U and V stand for colours. Y spans 0 to 255 in the full range, and 16 to 235 in the video range.
 * The bytes do not tell, and the wrong one changes answers, so there is no default. */
typedef enum pfdp_matrix {
    PFDP_BT601_FULL = 1, /* JPEG, and Android's camera */
    PFDP_BT601_VIDEO = 2,
    PFDP_BT709_FULL = 3,
    PFDP_BT709_VIDEO = 4, /* most HD video */
    PFDP_BT2020_FULL = 5,
    PFDP_BT2020_VIDEO = 6
} pfdp_matrix;

typedef struct pfdp_plane {
    const uint8_t *data;
    size_t size;          /* the bytes that may be read. The last row needs no padding. */
    int32_t row_stride;   /* in bytes; 0 if rows have no padding */
    int32_t pixel_stride; /* in bytes; 0 for the format's own */
} pfdp_plane;

typedef struct pfdp_frame {
    int32_t format;        /* a pfdp_format */
    int32_t width, height; /* as stored, before the rotation: 1 to 32768, odd or even */
    int32_t rotation;      /* 0, 90, 180 or 270 degrees clockwise, to bring it upright */
    int32_t matrix;        /* a pfdp_matrix, which NV12, NV21 and I420 need */
    pfdp_plane planes[3];  /* for a frame in one buffer, fill in only the first */
} pfdp_frame;

/* ---- Screening ---- */

#define PFDP_MAX_REASONS 3

/* Half open, in the upright frame's pixels. */
typedef struct pfdp_box {
    int32_t top, left, bottom, right;
} pfdp_box;

typedef struct pfdp_reason {
    const char *text;    /* the whole sentence */
    const char *finding; /* what it is about. With `amount`, this is a key for translations. */
    int32_t amount;      /* the number of its phrase, such as "none" or "about twice" */
} pfdp_reason;

/* A frame gets either a label, or else a code and a problem. */
typedef struct pfdp_result {
    double score;        /* the probability of the positive class; NaN without a label */
    const char *label;   /* the class's name, or NULL */
    const char *code;    /* NULL, or the problem's stable name, such as "no_subject" or "too_dark" */
    const char *problem; /* NULL, or a sentence that says what to do about it */
    int32_t positive;    /* 1 if the label is the positive class */
    int32_t uncertain;   /* 1 if the score is too near the threshold to rely on */
    int32_t has_box;     /* 1 if the subject was found, which it may be in a frame with a problem */
    pfdp_box box;
    int32_t turn;        /* the counter-clockwise quarter turns that brought the subject upright */
    int32_t reason_count;
    pfdp_reason reasons[PFDP_MAX_REASONS];
} pfdp_result;

/* Finds the subject in a whole frame, checks it and judges it. A frame that cannot be judged is no error: it gives
 * PFDP_OK and a `code`. After an error the result has neither a label nor a code. */
PFDP_API pfdp_status pfdp_screen(const pfdp_model *model, const pfdp_frame *frame, pfdp_result *result);

/* ---- One answer from many frames ---- */

/* It holds the verdicts on the best frames and none of their pixels, so its size is fixed. */
typedef struct pfdp_burst pfdp_burst;

typedef struct pfdp_progress {
    int32_t seen, usable; /* the frames added, and those of them that got a label */
    int32_t used;         /* the frames that the answer rests on */
    int32_t slots;        /* the most that a burst keeps. A live camera has enough once `usable` reaches this. */
    int32_t slot, number; /* of the frame whose box and reasons the answer has; `slot` is -1 if none is used */
} pfdp_progress;

/* Open one for each patient. After an error `*burst` is NULL. */
PFDP_API pfdp_status pfdp_open_burst(const pfdp_model *model, pfdp_burst **burst);

/* NULL is allowed. */
PFDP_API void pfdp_close_burst(pfdp_burst *burst);

/* Screens a frame into `result`, and keeps its verdict if it is among the best so far. `*slot` is then the place that
 * it took, and otherwise -1: an app that shows the answer's picture keeps one picture for each slot.
 * `slot` may be NULL. After an error the burst is unchanged. */
PFDP_API pfdp_status pfdp_add_frame(pfdp_burst *burst, const pfdp_frame *frame, pfdp_result *result, int32_t *slot);

/* The answer so far. With no usable frame, or too few among many that show no subject, it has their commonest
 * problem. `progress` may be NULL. */
PFDP_API pfdp_status pfdp_burst_answer(const pfdp_burst *burst, pfdp_result *result, pfdp_progress *progress);

/* ---- Kernels ---- */

#define PFDP_MAX_SIDE 16384

/* Bytes, with a pixel's channels side by side. A frame's plane of Y is a grey image as it stands, and RGBA is RGB
 * with a pixel stride of 4. */
typedef struct pfdp_image {
    pfdp_plane plane;
    int32_t width, height; /* 1 to PFDP_MAX_SIDE */
    int32_t channels;      /* 1 to 4 */
} pfdp_image;

/* A `mask` is NULL, or an image of the same size with one channel that is not zero where pixels count. */

typedef struct pfdp_templates {
    const uint8_t *low, *high; /* [count][channels]: each channel's range, with both ends included */
    int32_t count;             /* 1 to 2^20 */
    uint32_t circular;         /* bit c lets channel c wrap round, as a hue does: `low` may then exceed `high` */
} pfdp_templates;

/* Finds the windows whose every pixel lies within a template's ranges. `counts` gets their number for each template.
 * `map` gets 1 at the top-left corner of each and 0 elsewhere, as
 * [count][height - window_height + 1][width - window_width + 1]. Either of the two may be NULL. */
PFDP_API pfdp_status pfdp_match_ranges(const pfdp_image *image, const pfdp_image *mask, const pfdp_templates *templates,
                                       int32_t window_height, int32_t window_width, int64_t *counts, uint8_t *map);

typedef enum pfdp_lbp_method {
    PFDP_LBP_DEFAULT = 0,    /* the bits as a number */
    PFDP_LBP_ROR = 1,        /* the least of that number's rotations */
    PFDP_LBP_UNIFORM = 2,    /* the number of ones, or points + 1 if the ring changes more than twice */
    PFDP_LBP_NRI_UNIFORM = 3 /* one number for each uniform pattern, and one for all the rest */
} pfdp_lbp_method;

typedef enum pfdp_border { PFDP_MIRROR = 0, PFDP_REFLECT = 1, PFDP_NEAREST = 2, PFDP_CONSTANT = 3 } pfdp_border;

typedef struct pfdp_lbp_options {
    double radius;  /* in pixels, 0.001 to 1000; by default 1 */
    int32_t points; /* 1 to 32; by default 8 */
    int32_t method; /* a pfdp_lbp_method */
    int32_t square; /* 1 for the eight neighbours themselves, which needs 8 points at radius 1 */
    int32_t border; /* a pfdp_border, for codes. A histogram leaves out each pixel with a sample beyond the border. */
} pfdp_lbp_options;

/* Local binary patterns, with scikit-image's conventions, into codes[height][width][channels].
 * `options` may be NULL here and below. */
PFDP_API pfdp_status pfdp_lbp(const pfdp_image *image, const pfdp_lbp_options *options, uint32_t *codes);

/* The length of one histogram. It is 0 if the options are bad, or would need more than 2^24 bins. */
PFDP_API int32_t pfdp_lbp_bins(const pfdp_lbp_options *options);

/* Counts the codes in each cell of a grid, into counts[channels][grid_rows][grid_cols][bins]: at most 2^24 in all. */
PFDP_API pfdp_status pfdp_lbp_histogram(const pfdp_image *image, const pfdp_image *mask,
                                        const pfdp_lbp_options *options, int32_t grid_rows, int32_t grid_cols,
                                        int64_t *counts);

typedef struct pfdp_kaze_options {
    double threshold;      /* the least response; by default 0.001, or none with `max_keypoints` */
    int32_t max_keypoints; /* keep only the strongest; by default all */
    int32_t octaves;       /* 1 to 8; by default 4 */
    int32_t sublevels;     /* 1 to 16; by default 4. There must be 3 levels or more in all. */
    int32_t upright;       /* 1 to skip the orientation */
    int32_t extended;      /* 1 for descriptors of 128 values in place of 64 */
} pfdp_kaze_options;

typedef struct pfdp_keypoint {
    float x, y, size; /* in pixels */
    float angle;      /* in degrees */
    float response;
    int32_t level;
} pfdp_keypoint;

typedef struct pfdp_keypoints {
    pfdp_keypoint *points; /* strongest first */
    float *descriptors;    /* [count][length] */
    int32_t count, length;
} pfdp_keypoints;

/* Detects and describes KAZE keypoints in an image of one channel, with OpenCV's conventions. It works in 48 bytes
 * for each pixel, or in up to 24 MB for a small image with `max_keypoints`. After an error `found` is empty. */
PFDP_API pfdp_status pfdp_kaze(const pfdp_image *gray, const pfdp_image *mask, const pfdp_kaze_options *options,
                               pfdp_keypoints *found);

/* Frees the arrays and leaves `found` empty. NULL is allowed. */
PFDP_API void pfdp_free_keypoints(pfdp_keypoints *found);

#ifdef __cplusplus
}
#endif

#endif
