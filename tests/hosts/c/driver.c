/* Makes the calls that driver.py asks for, so that one set of tests serves every processor, emulated ones too.
 *
 * A request is a command's number and its arguments. A number travels as a double. Bytes travel as their length, or -1
 * for NULL, and then themselves. Each buffer ends at a page that cannot be touched, so an overrun is a crash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pfdp.h"

enum { GUARD = 1 << 16, MOST_BUFFERS = 16, PATIENCE_SECONDS = 120 };

static struct {
    char *start;
    size_t size;
} mappings[MOST_BUFFERS];
static int mapped;
static pfdp_model *model;
static pfdp_burst *burst;

static double number(void) {
    double value;
    if (fread(&value, sizeof value, 1, stdin) != 1) exit(EXIT_SUCCESS); /* the tests are over */
    return value;
}

/* It lasts until the request is answered, and holds rubbish. */
static void *buffer(double length) {
    if (length < 0) return NULL;
    size_t size = length, room = (size / GUARD + 1) * GUARD;
    char *start = mmap(NULL, room + GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + room, GUARD, PROT_NONE)) abort();
    mappings[mapped].start = start;
    mappings[mapped++].size = room + GUARD;
    return memset(start + room - size, 0xA5, size);
}

static const uint8_t *bytes(size_t *size) {
    double length = number();
    uint8_t *data = buffer(length);
    *size = data ? fread(data, 1, length, stdin) : 0;
    return data;
}

static pfdp_plane plane(void) {
    pfdp_plane plane;
    plane.data = bytes(&plane.size);
    plane.row_stride = number();
    plane.pixel_stride = number();
    return plane;
}

static pfdp_frame frame(void) {
    pfdp_frame frame;
    frame.format = number();
    frame.width = number();
    frame.height = number();
    frame.rotation = number();
    frame.matrix = number();
    for (int index = 0; index < 3; index++) frame.planes[index] = plane();
    return frame;
}

/* Fills `image` and gives it back, or NULL if there are no pixels. */
static const pfdp_image *image(pfdp_image *image) {
    image->plane = plane();
    image->width = number();
    image->height = number();
    image->channels = number();
    return image->plane.data ? image : NULL;
}

static pfdp_lbp_options lbp_options(void) {
    pfdp_lbp_options options;
    options.points = number();
    options.radius = number();
    options.method = number();
    options.square = number();
    options.border = number();
    return options;
}

static void put_number(double value) { fwrite(&value, sizeof value, 1, stdout); }

static void put_bytes(const void *data, size_t size) {
    put_number(data ? (double)size : -1);
    if (data) fwrite(data, 1, size, stdout);
}

static void put_text(const char *text) { put_bytes(text, text ? strlen(text) : 0); }

/* Gives whether the rest of the answer follows. */
static int put_status(pfdp_status status) {
    put_number(status);
    put_text(pfdp_status_text(status));
    return status == PFDP_OK;
}

static void put_result(const pfdp_result *result) {
    put_text(result->label);
    put_text(result->code);
    put_text(result->problem);
    pfdp_box box = result->box;
    double numbers[] = {result->score, result->positive, result->uncertain, result->turn, result->has_box,
                        box.top,       box.left,         box.bottom,        box.right,    result->reason_count};
    fwrite(numbers, sizeof numbers, 1, stdout);
    for (int index = 0; index < result->reason_count; index++) {
        put_text(result->reasons[index].text);
        put_text(result->reasons[index].finding);
    }
}

static void instruction_set(void) {
    put_status(PFDP_OK);
    put_text(pfdp_instruction_set());
}

static void open_model(void) {
    size_t size;
    const uint8_t *file = bytes(&size);
    pfdp_close_burst(burst);
    burst = NULL;
    pfdp_close_model(model);
    pfdp_status status = pfdp_open_model(file, size, &model);
    put_status(status == PFDP_OK ? pfdp_open_burst(model, &burst) : status);
}

static void model_text(void) {
    int kind = number(), index = number();
    put_status(PFDP_OK);
    put_text(pfdp_model_text(model, kind, index));
}

static void screen(void) {
    pfdp_frame given = frame();
    pfdp_result *result = buffer(sizeof *result);
    if (put_status(pfdp_screen(model, &given, result))) put_result(result);
}

static void add_frame(void) {
    pfdp_frame given = frame();
    pfdp_result *result = buffer(sizeof *result);
    int32_t slot;
    if (!put_status(pfdp_add_frame(burst, &given, result, &slot))) return;
    put_result(result);
    put_number(slot);
}

static void burst_answer(void) {
    pfdp_result *result = buffer(sizeof *result);
    pfdp_progress progress;
    if (!put_status(pfdp_burst_answer(burst, result, &progress))) return;
    put_result(result);
    put_bytes(&progress, sizeof progress);
}

static void match_ranges(void) {
    pfdp_image images[2];
    const pfdp_image *pixels = image(&images[0]), *mask = image(&images[1]);
    pfdp_templates templates;
    size_t size;
    templates.low = bytes(&size);
    templates.high = bytes(&size);
    templates.count = number();
    templates.circular = number();
    int height = number(), width = number();
    double counts_size = number(), map_size = number();
    void *counts = buffer(counts_size), *map = buffer(map_size);
    if (!put_status(pfdp_match_ranges(pixels, mask, &templates, height, width, counts, map))) return;
    put_bytes(counts, counts ? counts_size : 0);
    put_bytes(map, map ? map_size : 0);
}

static void lbp(void) {
    pfdp_image given;
    const pfdp_image *pixels = image(&given);
    pfdp_lbp_options options = lbp_options();
    size_t size = number();
    uint32_t *codes = buffer(size);
    if (put_status(pfdp_lbp(pixels, &options, codes))) put_bytes(codes, size);
}

static void lbp_histogram(void) {
    pfdp_image images[2];
    const pfdp_image *pixels = image(&images[0]), *mask = image(&images[1]);
    pfdp_lbp_options options = lbp_options();
    int rows = number(), cols = number();
    size_t size = sizeof(int64_t) * pixels->channels * rows * cols * pfdp_lbp_bins(&options);
    int64_t *counts = buffer(size);
    if (put_status(pfdp_lbp_histogram(pixels, mask, &options, rows, cols, counts))) put_bytes(counts, size);
}

static void kaze(void) {
    pfdp_image images[2];
    const pfdp_image *pixels = image(&images[0]), *mask = image(&images[1]);
    pfdp_kaze_options options;
    options.threshold = number();
    options.max_keypoints = number();
    options.octaves = number();
    options.sublevels = number();
    options.upright = number();
    options.extended = number();
    pfdp_keypoints found;
    if (!put_status(pfdp_kaze(pixels, mask, &options, &found))) return;
    put_number(found.length);
    put_bytes(found.points, found.count * sizeof *found.points);
    put_bytes(found.descriptors, found.count * found.length * sizeof(float));
    pfdp_free_keypoints(&found);
}

/* In the order of COMMANDS in driver.py. */
static void (*const commands[])(void) = {
    instruction_set, open_model, model_text, screen, add_frame, burst_answer, match_ranges, lbp, lbp_histogram, kaze,
};

int main(void) {
    for (;;) {
        alarm(PATIENCE_SECONDS); /* so that a hang fails its test */
        commands[(int)number()]();
        fflush(stdout);
        for (; mapped > 0; mapped--) munmap(mappings[mapped - 1].start, mappings[mapped - 1].size);
    }
}
