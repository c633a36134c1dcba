/* Screens a 1080p NV21 frame: library MODEL FRAME.
 * Prints the least seconds, the process's peak bytes before and after the library's work, the answer and the build. */
#include <stdio.h>
#include <time.h>

#include "pfdp.h"

enum { WIDTH = 1920, HEIGHT = 1080, CALLS = 50 };

static uint8_t file[1 << 24], pixels[WIDTH * HEIGHT * 3 / 2];

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static long peak_bytes(void) {
    char line[256];
    long kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &kilobytes);
    return 1024 * kilobytes;
}

int main(int argc, char **argv) {
    if (argc != 3) return 1;
    size_t size = fread(pixels, 1, sizeof pixels, fopen(argv[2], "rb"));
    long before = peak_bytes();
    pfdp_model *model;
    if (pfdp_open_model(file, fread(file, 1, sizeof file, fopen(argv[1], "rb")), &model) != PFDP_OK) return 1;
    pfdp_frame frame = {PFDP_NV21, WIDTH, HEIGHT, 0, PFDP_BT601_FULL, {{pixels, size, 0, 0}}};
    pfdp_result result;
    double least = 1e9;
    for (int call = 0; call < CALLS; call++) {
        double start = seconds();
        if (pfdp_screen(model, &frame, &result) != PFDP_OK) return 1;
        double taken = seconds() - start;
        if (taken < least) least = taken;
    }
    const char *answer = result.label ? result.label : result.code;
    printf("%.9f %ld %ld %s %s\n", least, before, peak_bytes(), answer, pfdp_instruction_set());
    return 0;
}
