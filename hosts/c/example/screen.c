/* Screens a file of NV21 frames, as an Android camera gives them, and then gives one answer for them all.
 *
 *     pfdp export throat --out model.bin
 *     screen model.bin frames.nv21 1280 720
 */
#include <stdio.h>
#include <stdlib.h>

#include "pfdp.h"

enum { MAX_MODEL_BYTES = 1 << 24 };

static void fail(const char *message) {
    fprintf(stderr, "screen: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(pfdp_status status) {
    if (status != PFDP_OK) fail(pfdp_status_text(status));
}

static FILE *open_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (memory == NULL) check(PFDP_OUT_OF_MEMORY);
    return memory;
}

static pfdp_model *read_model(const char *path) {
    FILE *file = open_file(path);
    void *bytes = allocate(MAX_MODEL_BYTES);
    pfdp_model *model;
    check(pfdp_open_model(bytes, fread(bytes, 1, MAX_MODEL_BYTES, file), &model));
    free(bytes);
    fclose(file);
    return model;
}

static void print_result(const pfdp_result *result) {
    if (result->label != NULL) {
        printf("%s, score %.4f%s", result->label, result->score, result->uncertain ? ", uncertain" : "");
    } else {
        printf("%s: %s", result->code, result->problem);
    }
    if (result->has_box) {
        pfdp_box box = result->box;
        printf(", box (%d, %d, %d, %d)", box.top, box.left, box.bottom, box.right);
    }
    printf("\n");
}

int main(int argc, char **argv) {
    if (argc != 5) fail("give a flat model, a file of NV21 frames, their width and their height");
    int width = atoi(argv[3]), height = atoi(argv[4]);
    if (width < 1 || height < 1 || width > PFDP_MAX_SIDE || height > PFDP_MAX_SIDE) check(PFDP_BAD_SIZE);
    size_t size = (size_t)width * height + 2 * (size_t)((width + 1) / 2) * ((height + 1) / 2);
    uint8_t *pixels = allocate(size);
    pfdp_frame frame = {
        .format = PFDP_NV21,
        .matrix = PFDP_BT601_FULL,
        .width = width,
        .height = height,
        .planes = {{.data = pixels, .size = size}},
    };

    pfdp_model *model = read_model(argv[1]);
    pfdp_burst *burst;
    check(pfdp_open_burst(model, &burst));

    FILE *frames = open_file(argv[2]);
    pfdp_result result;
    size_t filled;
    while ((filled = fread(pixels, 1, size, frames)) == size) {
        check(pfdp_add_frame(burst, &frame, &result, NULL));
        print_result(&result);
    }
    if (filled > 0) fail("the file ends within a frame: are the width and the height right?");

    pfdp_progress progress;
    check(pfdp_burst_answer(burst, &result, &progress));
    printf("From %d of %d frames: ", progress.used, progress.seen);
    print_result(&result);
    for (int index = 0; index < result.reason_count; index++) printf("- %s\n", result.reasons[index].text);
    const char *limit;
    for (int index = 0; (limit = pfdp_model_text(model, PFDP_TEXT_LIMIT, index)); index++) printf("%s\n", limit);

    fclose(frames);
    free(pixels);
    pfdp_close_burst(burst);
    pfdp_close_model(model);
    return EXIT_SUCCESS;
}
