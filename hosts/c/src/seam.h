/* The seam: Cython's output for one instruction set, without Python.
 *
 * Cython writes a Python module in which every function is static, but for the one that starts the module. Here that
 * one is made static too. Nothing calls it, so the compiler drops it, and with it all the code that touches Python.
 * What is left is what the `library_` functions reach, and that runs without the GIL. If any of it does call Python,
 * the shared library fails to link.
 *
 * The build sets LANES, and CYTHON_OUTPUT to the name of the file. */
#define Py_LIMITED_API 0x030e0000 /* the least of Python's headers, and no code for one processor */
#define PY_SSIZE_T_CLEAN
#include "Python.h"

#undef PyMODINIT_FUNC
#define PyMODINIT_FUNC static __attribute__((unused)) PyObject *

#ifdef __wasm__
#define PFDP_API
#else
#define PFDP_API __attribute__((visibility("default")))
#endif

#include CYTHON_OUTPUT

/* The functions that run over pixels, which each instruction set has its own copy of. */
typedef struct {
    const char *name;
    __typeof__(library_screen) *screen;
    __typeof__(library_add_frame) *add_frame;
    __typeof__(library_match_ranges) *match_ranges;
    __typeof__(library_lbp) *lbp;
    __typeof__(library_lbp_histogram) *lbp_histogram;
    __typeof__(library_kaze) *kaze;
} Build;

#define THIS_BUILD(name) \
    {name, library_screen, library_add_frame, library_match_ranges, library_lbp, library_lbp_histogram, library_kaze}
