/* The few services of the compiler and the operating system that the core needs. */
#include <stdint.h>
#include <time.h>

#define shared_read(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define shared_write(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
#define shared_add(address, value) __atomic_fetch_add(address, value, __ATOMIC_ACQ_REL)
#define shared_swap(address, expected, value) __sync_bool_compare_and_swap(address, expected, value)

#ifdef _WIN32
__declspec(dllimport) int __stdcall SwitchToThread(void);
#define give_way SwitchToThread
#elif defined(__wasm__)
#define give_way() (void)0 /* there is one thread */
#else
#include <sched.h>
#include <sys/mman.h>
#define give_way sched_yield
#endif

static inline double seconds(void) {
    struct timespec now;
#ifdef _WIN32
    timespec_get(&now, TIME_UTC);
#else
    clock_gettime(CLOCK_REALTIME, &now); /* Android has timespec_get only from version 10 */
#endif
    return now.tv_sec + now.tv_nsec * 1e-9;
}

#ifdef __GLIBC__
#define HAS_GLIBC 1
#else
#define HAS_GLIBC 0
#endif

/* Faulting in a large plane one small page at a time costs as much as filtering it. */
static inline void prefer_huge_pages(char *block, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)block % 4096;
    if (size >= (4 << 20)) madvise(block + skipped, size - skipped, MADV_HUGEPAGE);
#endif
}

/* Diffusion into a black area makes subnormal numbers, which some x86 processors take 100 times longer over. */
#ifdef __x86_64__
#include <xmmintrin.h>
static inline unsigned flush_subnormals(void) {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040 /* as results and as inputs */);
    return mode;
}
#define restore_subnormals _mm_setcsr
#else
#define flush_subnormals() 0
#define restore_subnormals(mode) (void)(mode)
#endif
