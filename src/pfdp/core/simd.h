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
