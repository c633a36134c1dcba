/* Checks what pfdp.h promises apart from its answers: contract CHECK MODEL FRAME, with one 1920x1080 NV21 frame.
 * The linker passes the library's calls of malloc, realloc and free through this file. */
#undef NDEBUG
#include <assert.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "pfdp.h"

enum { WIDTH = 1920, HEIGHT = 1080, SIDE = 96, THREADS = 4, STACK_BYTES = 128 << 10 };

static uint8_t file[1 << 20], pixels[WIDTH * HEIGHT * 3 / 2];
static size_t file_size;
static pfdp_model *model;
static const pfdp_frame frame = {PFDP_NV21, WIDTH, HEIGHT, 0, PFDP_BT601_FULL, {{pixels, sizeof pixels, 0, 0}}};
/* A square from the middle of the frame. */
static const pfdp_image gray = {{pixels + 500 * WIDTH + 800, SIDE * WIDTH, WIDTH, 0}, SIDE, SIDE, 1};
static const pfdp_templates templates = {(const uint8_t[]){60}, (const uint8_t[]){160}, 1, 0};

static atomic_long held, peak;      /* bytes */
static atomic_long until_failure = -1; /* allocations; only the one that finds it at 0 fails */

void *__real_malloc(size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

static void *counted(void *block) {
    long now = held += malloc_usable_size(block);
    if (now > peak) peak = now;
    return block;
}

void *__wrap_malloc(size_t size) { return until_failure-- == 0 ? NULL : counted(__real_malloc(size)); }

void *__wrap_realloc(void *block, size_t size) {
    if (until_failure-- == 0) return NULL;
    held -= malloc_usable_size(block);
    return counted(__real_realloc(block, size));
}

void __wrap_free(void *block) {
    held -= malloc_usable_size(block);
    __real_free(block);
}

/* Each call leaves one number that stands for its answer. */
typedef pfdp_status Call(double *answer);

static pfdp_status call_open(double *answer) {
    pfdp_model *opened;
    pfdp_status status = pfdp_open_model(file, file_size, &opened);
    assert((opened == NULL) == (status != PFDP_OK));
    *answer = opened ? strlen(pfdp_model_text(opened, PFDP_TEXT_CLASS, 1)) : 0;
    pfdp_close_model(opened);
    return status;
}

static pfdp_status call_screen(double *answer) {
    pfdp_result result;
    pfdp_status status = pfdp_screen(model, &frame, &result);
    assert((result.label == NULL) == (status != PFDP_OK) && result.code == NULL);
    *answer = result.score;
    return status;
}

static pfdp_status call_burst(double *answer) {
    pfdp_burst *burst;
    pfdp_result result;
    pfdp_progress progress;
    pfdp_status status = pfdp_open_burst(model, &burst);
    if (status != PFDP_OK) return status;
    status = pfdp_add_frame(burst, &frame, &result, NULL);
    assert(pfdp_burst_answer(burst, &result, &progress) == PFDP_OK && progress.seen == (status == PFDP_OK));
    *answer = result.score;
    pfdp_close_burst(burst);
    return status;
}

static pfdp_status call_match(double *answer) {
    int64_t count;
    pfdp_status status = pfdp_match_ranges(&gray, NULL, &templates, 2, 2, &count, NULL);
    *answer = count;
    return status;
}

static pfdp_status call_histogram(double *answer) {
    int64_t counts[256];
    pfdp_status status = pfdp_lbp_histogram(&gray, NULL, NULL, 1, 1, counts);
    *answer = counts[255];
    return status;
}

static pfdp_status call_kaze(double *answer) {
    pfdp_keypoints found;
    pfdp_status status = pfdp_kaze(&gray, NULL, &(pfdp_kaze_options){.max_keypoints = 5}, &found);
    assert(found.count == (status == PFDP_OK ? 5 : 0));
    *answer = found.count ? found.points[4].response : 0;
    pfdp_free_keypoints(&found);
    pfdp_free_keypoints(&found); /* it is empty now */
    return status;
}

static Call *const calls[] = {call_open, call_screen, call_burst, call_match, call_histogram, call_kaze};
enum { CALLS = sizeof calls / sizeof *calls };
static double expected[CALLS];

static void *call_all(void *first) {
    for (size_t step = 0; step < CALLS; step++) {
        size_t index = ((size_t)first + step) % CALLS;
        double answer;
        assert(calls[index](&answer) == PFDP_OK && answer == expected[index]);
    }
    return NULL;
}

static void check_threads(void) {
    pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert(pthread_attr_setstacksize(&small, STACK_BYTES) == 0);
    for (size_t at = 0; at < THREADS; at++) assert(pthread_create(&threads[at], &small, call_all, (void *)at) == 0);
    for (size_t at = 0; at < THREADS; at++) pthread_join(threads[at], NULL);
}

/* Fails each allocation of each call in turn. */
static void check_exhaustion(void) {
    long before = held;
    for (int index = 0; index < CALLS; index++) {
        for (long failing = 0;; failing++) {
            double answer;
            until_failure = failing;
            pfdp_status status = calls[index](&answer);
            assert(held == before);
            if (until_failure >= 0) { /* the call makes fewer than that */
                assert(failing > 0 && status == PFDP_OK && answer == expected[index]);
                break;
            }
            assert(status == PFDP_OUT_OF_MEMORY);
            if (calls[index] == call_burst && failing == 2) break; /* the rest are screening's again */
        }
    }
    until_failure = -1;
}

/* Prints the most bytes that were held while a frame was screened, the model's included. */
static void check_memory(void) {
    double answer;
    peak = held;
    call_screen(&answer);
    printf("%ld\n", (long)peak);
}

/* Prints the pages that are faulted in for one frame of a stream. */
static void check_faults(void) {
    struct rusage before, after;
    double answer;
    call_screen(&answer);
    getrusage(RUSAGE_SELF, &before);
    call_screen(&answer);
    getrusage(RUSAGE_SELF, &after);
    printf("%ld\n", after.ru_minflt - before.ru_minflt);
}

static void check_nulls(void) {
    pfdp_model *opened = model;
    pfdp_burst *burst;
    pfdp_result result;
    pfdp_keypoints found;
    int64_t counts[256];
    uint32_t code;
    int32_t slot = 0;
    assert(pfdp_open_burst(model, &burst) == PFDP_OK && pfdp_screen(model, &frame, &result) == PFDP_OK);
    assert(pfdp_screen(model, NULL, &result) == PFDP_NULL_ARGUMENT);
    assert(result.label == NULL && result.code == NULL && isnan(result.score)); /* the last answer is gone */
    pfdp_status statuses[] = {
        pfdp_open_model(NULL, file_size, &opened),
        pfdp_open_model(file, file_size, NULL),
        pfdp_screen(NULL, &frame, &result),
        pfdp_screen(model, &frame, NULL),
        pfdp_screen(model, &(pfdp_frame){.width = 1}, &result),
        pfdp_open_burst(NULL, &(pfdp_burst *){NULL}),
        pfdp_open_burst(model, NULL),
        pfdp_add_frame(NULL, &frame, &result, &slot),
        pfdp_add_frame(burst, NULL, &result, NULL),
        pfdp_add_frame(burst, &frame, NULL, NULL),
        pfdp_burst_answer(NULL, &result, NULL),
        pfdp_burst_answer(burst, NULL, NULL),
        pfdp_match_ranges(NULL, NULL, &templates, 1, 1, counts, NULL),
        pfdp_match_ranges(&gray, NULL, NULL, 1, 1, counts, NULL),
        pfdp_match_ranges(&gray, NULL, &(pfdp_templates){.count = 1}, 1, 1, counts, NULL),
        pfdp_lbp(NULL, NULL, &code),
        pfdp_lbp(&gray, NULL, NULL),
        pfdp_lbp_histogram(&(pfdp_image){.width = 1}, NULL, NULL, 1, 1, counts),
        pfdp_lbp_histogram(&gray, NULL, NULL, 1, 1, NULL),
        pfdp_kaze(NULL, NULL, NULL, &found),
        pfdp_kaze(&gray, NULL, NULL, NULL),
    };
    for (size_t at = 0; at < sizeof statuses / sizeof *statuses; at++) assert(statuses[at] == PFDP_NULL_ARGUMENT);
    assert(opened == NULL && slot == -1 && found.count == 0);
    assert(pfdp_model_text(NULL, PFDP_TEXT_CLASS, 0) == NULL && pfdp_lbp_bins(NULL) == 256);
    assert(pfdp_status_text((pfdp_status)63) != NULL);
    pfdp_close_burst(burst);
    pfdp_close_burst(NULL);
    pfdp_close_model(NULL);
    pfdp_free_keypoints(NULL);
}

static size_t read_file(const char *path, void *data, size_t room) {
    FILE *stream = fopen(path, "rb");
    size_t size = fread(data, 1, room, stream);
    fclose(stream);
    return size;
}

int main(int argc, char **argv) {
    assert(argc == 4);
    file_size = read_file(argv[2], file, sizeof file);
    assert(read_file(argv[3], pixels, sizeof pixels) == sizeof pixels);
    held = 0; /* whatever the C library keeps for files */
    assert(pfdp_open_model(file, file_size, &model) == PFDP_OK);
    for (int index = 0; index < CALLS; index++) {
        assert(calls[index](&expected[index]) == PFDP_OK && expected[index] > 0);
    }
    void (*checks[])(void) = {check_threads, check_exhaustion, check_memory, check_faults, check_nulls};
    const char *names[] = {"threads", "exhaustion", "memory", "faults", "nulls"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        if (strcmp(argv[1], names[index]) == 0) {
            checks[index]();
            return 0;
        }
    }
    return 1;
}
