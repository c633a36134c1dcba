/* Vector types, and the few single operations that compilers do not find by themselves.
 * GCC and Clang give the types their arithmetic and logic; every algorithm stays in Cython.
 * The build sets LANES, the bytes in a vector. */
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
#define HAS_AVX512 (HAS_AVX2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") \
                    && __builtin_cpu_supports("avx512vl"))
#else
#define HAS_AVX2 0
#define HAS_AVX512 0
#endif
#if defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Cython's `inline` functions are specialised by their constant arguments, so they must really inline. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))

#define VECTOR(type, name) typedef type name __attribute__((vector_size(LANES), aligned(1), may_alias))
VECTOR(uint8_t, Bytes);

#define load(address) (*(const Bytes *)(address))
#define store(address, value) (*(Bytes *)(address) = (value))
#define splat(value) ((Bytes){0} + (uint8_t)(value))
#define above(a, b) ((Bytes)((a) > (b)))
#define equal(a, b) ((Bytes)((a) == (b)))

/* A vector is a row of 16-byte blocks. Block k is read from address + k * step. */
static inline Bytes load_blocks(const uint8_t *address, ptrdiff_t step) {
#define BLOCK(k) _mm_loadu_si128((const __m128i *)(address + (k) * step))
#if LANES == 64
    __m512i blocks = _mm512_broadcast_i32x4(BLOCK(0));
    blocks = _mm512_mask_broadcast_i32x4(blocks, 0x00F0, BLOCK(1));
    blocks = _mm512_mask_broadcast_i32x4(blocks, 0x0F00, BLOCK(2));
    return (Bytes)_mm512_mask_broadcast_i32x4(blocks, 0xF000, BLOCK(3));
#elif LANES == 32
    return (Bytes)_mm256_set_m128i(BLOCK(1), BLOCK(0));
#else
    return load(address);
#endif
}

/* Within each block, table[index] for an index under 16, and 0 for one of 128 or more. */
static inline Bytes shuffle(Bytes table, Bytes index) {
#if LANES == 64
    return (Bytes)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
#elif LANES == 32
    return (Bytes)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
#elif defined(__x86_64__)
    return (Bytes)_mm_shuffle_epi8((__m128i)table, (__m128i)index);
#elif defined(__aarch64__)
    return (Bytes)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)index);
#else
    Bytes picked;
    for (int lane = 0; lane < LANES; lane++) picked[lane] = index[lane] < 16 ? table[index[lane]] : 0;
    return picked;
#endif
}

static inline int64_t sum_bytes(Bytes bytes) {
#if LANES == 64
    return _mm512_reduce_add_epi64(_mm512_sad_epu8((__m512i)bytes, _mm512_setzero_si512()));
#elif LANES == 32
    __m256i sums = _mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
    return sums[0] + sums[1] + sums[2] + sums[3];
#elif defined(__x86_64__)
    __m128i sums = _mm_sad_epu8((__m128i)bytes, _mm_setzero_si128());
    return sums[0] + sums[1];
#else
    uint16_t sum = 0;
    for (int lane = 0; lane < LANES; lane++) sum += bytes[lane];
    return sum;
#endif
}

VECTOR(float, Floats);
typedef float Quad __attribute__((vector_size(16), aligned(1)));

#define floats(address) (*(const Floats *)(address))
#define store_floats(address, value) (*(Floats *)(address) = (value))
#define same_floats(value) ((Floats){0} + (float)(value))
#define quad(address) (*(const Quad *)(address))
#define store_quad(address, value) (*(Quad *)(address) = (value))

/* Each lane's left neighbour: the last lane of `before`, then all but the last of `current`. */
static inline Floats slide(Floats before, Floats current) {
#if LANES == 64
    return (Floats)_mm512_alignr_epi32((__m512i)current, (__m512i)before, 15);
#elif LANES == 32
    return (Floats)_mm256_alignr_epi8((__m256i)current, (__m256i)_mm256_permute2f128_ps(before, current, 0x21), 12);
#elif defined(__x86_64__)
    return (Floats)_mm_alignr_epi8((__m128i)current, (__m128i)before, 12);
#else
    return (Floats){before[3], current[0], current[1], current[2]};
#endif
}

static inline Floats higher(Floats a, Floats b) {
#if LANES == 64
    return _mm512_max_ps(a, b);
#elif LANES == 32
    return _mm256_max_ps(a, b);
#elif defined(__x86_64__)
    return _mm_max_ps(a, b);
#else
    Bytes first = (Bytes)(a > b);
    return (Floats)((first & (Bytes)a) | (~first & (Bytes)b));
#endif
}

/* One bit for each lane where a > b. */
static inline uint32_t lanes_above(Floats a, Floats b) {
#if LANES == 64
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#elif LANES == 32
    return _mm256_movemask_ps((__m256)(a > b));
#elif defined(__x86_64__)
    return _mm_movemask_ps((__m128)(a > b));
#else
    VECTOR(int32_t, Flags);
    Flags bits = (Flags)(a > b) & (Flags){1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}
