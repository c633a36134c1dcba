/* Stands in for Python's own, which describes the machine that builds and not the one that runs.
 * Python's headers only have to parse: none of the code that uses them is kept. */
#define _GNU_SOURCE 1 /* for ssize_t and M_PI, in a project that asks for strict C */
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define SIZEOF_WCHAR_T __SIZEOF_WCHAR_T__
#define ALIGNOF_LONG __alignof__(long)
#define ALIGNOF_SIZE_T __alignof__(size_t)
#define HAVE_SSIZE_T 1
#define HAVE_WCHAR_H 1
#define HAVE_PTHREAD_H 1

#include <stddef.h>
#include <sys/types.h>
