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
#if defined(__ARM_NEON)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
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
#elif defined(__ARM_NEON)
    uint8x8x2_t halves = {{vget_low_u8((uint8x16_t)table), vget_high_u8((uint8x16_t)table)}};
    uint8x16_t picks = (uint8x16_t)index;
    return (Bytes)vcombine_u8(vtbl2_u8(halves, vget_low_u8(picks)), vtbl2_u8(halves, vget_high_u8(picks)));
#elif defined(__wasm_simd128__)
    return (Bytes)wasm_i8x16_swizzle((v128_t)table, (v128_t)index);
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
#elif defined(__wasm_simd128__)
    v128_t sums = wasm_u32x4_extadd_pairwise_u16x8(wasm_u16x8_extadd_pairwise_u8x16((v128_t)bytes));
    return sums[0] + sums[1] + sums[2] + sums[3];
#else
    uint16_t sum = 0;
    for (int lane = 0; lane < LANES; lane++) sum += bytes[lane];
    return sum;
#endif
}

/* The inverse of `load_blocks`. */
static inline void store_blocks(uint8_t *address, ptrdiff_t step, Bytes blocks) {
#define PUT(k, block) _mm_storeu_si128((__m128i *)(address + (k) * step), block)
#if LANES == 64
    PUT(0, _mm512_castsi512_si128((__m512i)blocks));
    PUT(1, _mm512_extracti32x4_epi32((__m512i)blocks, 1));
    PUT(2, _mm512_extracti32x4_epi32((__m512i)blocks, 2));
    PUT(3, _mm512_extracti32x4_epi32((__m512i)blocks, 3));
#elif LANES == 32
    PUT(0, _mm256_castsi256_si128((__m256i)blocks));
    PUT(1, _mm256_extracti128_si256((__m256i)blocks, 1));
#else
    store(address, blocks);
#endif
}

VECTOR(int16_t, Shorts);
VECTOR(uint16_t, Halves);
VECTOR(int32_t, Ints);
VECTOR(uint32_t, Sums); /* unsigned, so that an overflow wraps in the same way everywhere */

#define same_shorts(value) ((Shorts){0} + (int16_t)(value))
#define same_sums(value) ((Sums){0} + (uint32_t)(value))
#define same_pairs(address) ((Bytes)same_sums(*(const Pair *)(address)))
#define shift_down(sums, bits) ((Sums)((Ints)(sums) >> (bits)))
#define store_sums(address, sums) (*(Sums *)(address) = (sums))
typedef uint32_t Pair __attribute__((aligned(1), may_alias));

/* An x86 instruction that has one name at every width. */
#if LANES == 64
#define X86(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif LANES == 32
#define X86(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#elif defined(__x86_64__)
#define X86(name, a, b) _mm_##name((__m128i)(a), (__m128i)(b))
#endif

/* Within each block, the bytes of the lower halves (0) or the upper halves (1) of a and b, by turns. */
static inline Bytes interleave(Bytes a, Bytes b, int half) {
#ifdef X86
    return (Bytes)(half ? X86(unpackhi_epi8, a, b) : X86(unpacklo_epi8, a, b));
#elif defined(__ARM_NEON)
    return (Bytes)vzipq_u8((uint8x16_t)a, (uint8x16_t)b).val[half];
#elif defined(__wasm_simd128__)
    if (half) return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
#else
    Bytes mixed;
    for (int lane = 0; lane < LANES; lane++) mixed[lane] = (lane % 2 ? b : a)[8 * half + lane / 2];
    return mixed;
#endif
}

/* Takes a and b as signed 16-bit numbers, multiplies them, and adds each pair of products. */
static inline Sums pair_products(Bytes a, Bytes b) {
#ifdef X86
    return (Sums)X86(madd_epi16, a, b);
#elif defined(__aarch64__)
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (Sums)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
#elif defined(__ARM_NEON)
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    int32x4_t low = vmull_s16(vget_low_s16(x), vget_low_s16(y)), high = vmull_s16(vget_high_s16(x), vget_high_s16(y));
    return (Sums)vcombine_s32(vpadd_s32(vget_low_s32(low), vget_high_s32(low)),
                              vpadd_s32(vget_low_s32(high), vget_high_s32(high)));
#elif defined(__wasm_simd128__)
    return (Sums)wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b);
#else
    Shorts x = (Shorts)a, y = (Shorts)b;
    Sums sums;
    for (int at = 0; at < LANES / 4; at++) sums[at] = (uint32_t)(x[2 * at] * y[2 * at]) + x[2 * at + 1] * y[2 * at + 1];
    return sums;
#endif
}

/* Multiplies unsigned bytes by signed ones, and adds each pair of products. The sums must fit 16 bits. */
static inline Shorts byte_pair_products(Bytes levels, Bytes weights) {
#ifdef X86
    return (Shorts)X86(maddubs_epi16, levels, weights);
#else
    Halves pairs = (Halves)levels;
    Shorts first = (Shorts)((Halves)weights << 8) >> 8, second = (Shorts)weights >> 8;
    return (Shorts)(pairs & 255) * first + (Shorts)(pairs >> 8) * second;
#endif
}

/* a * b / 32768, rounded. */
static inline Shorts scale_shorts(Shorts a, Shorts b) {
#ifdef X86
    return (Shorts)X86(mulhrs_epi16, a, b);
#elif defined(__ARM_NEON)
    return (Shorts)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
#elif defined(__wasm_simd128__)
    return (Shorts)wasm_i16x8_q15mulr_sat((v128_t)a, (v128_t)b);
#else
    Shorts scaled;
    for (int at = 0; at < LANES / 2; at++) scaled[at] = (a[at] * b[at] + 16384) >> 15;
    return scaled;
#endif
}

/* Within each block, the signed numbers of a and then b, held to 0..255. */
static inline Bytes narrow_shorts(Shorts a, Shorts b) {
#ifdef X86
    return (Bytes)X86(packus_epi16, a, b);
#elif defined(__ARM_NEON)
    return (Bytes)vcombine_u8(vqmovun_s16((int16x8_t)a), vqmovun_s16((int16x8_t)b));
#elif defined(__wasm_simd128__)
    return (Bytes)wasm_u8x16_narrow_i16x8((v128_t)a, (v128_t)b);
#else
    Bytes bytes;
    for (int lane = 0; lane < LANES; lane++) {
        int16_t value = (lane < 8 ? a : b)[lane % 8];
        bytes[lane] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
    return bytes;
#endif
}

/* Likewise from 32 bits to 16, for numbers that fit. */
static inline Shorts narrow_sums(Sums a, Sums b) {
#ifdef X86
    return (Shorts)X86(packs_epi32, a, b);
#elif defined(__wasm_simd128__)
    return (Shorts)wasm_i16x8_narrow_i32x4((v128_t)a, (v128_t)b);
#else
    return (Shorts){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
#endif
}

#define ints(address) (*(const Ints *)(address))
#define store_ints(address, value) (*(Ints *)(address) = (value))
#define equal_ints(a, b) ((Ints)((a) == (b)))
#define same_ints(value) ((Ints){0} + (int32_t)(value))

static inline Ints lower_ints(Ints a, Ints b) {
#ifdef X86
    return (Ints)X86(min_epi32, a, b);
#else
    return ((a < b) & a) | (~(a < b) & b);
#endif
}

static inline Ints higher_ints(Ints a, Ints b) {
#ifdef X86
    return (Ints)X86(max_epi32, a, b);
#else
    return ((a > b) & a) | (~(a > b) & b);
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
#elif defined(__wasm_simd128__)
    return (Floats)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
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
#elif defined(__wasm_simd128__)
    return wasm_i32x4_bitmask((v128_t)(a > b));
#else
    Ints bits = (Ints)(a > b) & (Ints){1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}
