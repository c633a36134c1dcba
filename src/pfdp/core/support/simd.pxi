# Declares the vector operations of simd.h.
# Cython takes a vector for a plain number and passes its operators on to C.
# LANES and FLOATS, the bytes and the floats in a vector, are compile-time constants from the build.
# Uses: nothing.

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset


cdef extern from "simd.h" nogil:
    bint HAS_AVX2, HAS_AVX512

    ctypedef unsigned int Bytes
    Bytes load(const void* address)
    void store(void* address, Bytes value)
    Bytes splat(int value)
    Bytes above(Bytes a, Bytes b)
    Bytes equal(Bytes a, Bytes b)
    Bytes load_blocks(const uint8_t* address, Py_ssize_t step)
    Bytes shuffle(Bytes table, Bytes index)
    int64_t sum_bytes(Bytes lanes)
    void prefetch "__builtin_prefetch"(const void* address)
    int lowest_bit "__builtin_ctz"(uint32_t bits)
    int lowest_of_64_bits "__builtin_ctzll"(uint64_t bits)

    void store_blocks(uint8_t* address, Py_ssize_t step, Bytes blocks)
    Bytes interleave(Bytes a, Bytes b, int half)

    ctypedef unsigned int Sums
    Sums same_sums(int32_t value)
    Bytes same_pairs(const int16_t* address)
    Sums pair_products(Bytes a, Bytes b)
    Sums shift_down(Sums sums, int bits)
    void store_sums(int32_t* address, Sums sums)

    ctypedef int Ints
    Ints ints(const int32_t* address)
    void store_ints(int32_t* address, Ints value)
    Ints same_ints(int32_t value)
    Ints equal_ints(Ints a, Ints b)
    Ints lower_ints(Ints a, Ints b)
    Ints higher_ints(Ints a, Ints b)

    ctypedef int Shorts
    Shorts same_shorts(int16_t value)
    Shorts byte_pair_products(Bytes levels, Bytes weights)
    Shorts scale_shorts(Shorts a, Shorts b)
    Shorts narrow_sums(Sums a, Sums b)
    Bytes narrow_shorts(Shorts a, Shorts b)

    ctypedef float Floats
    Floats floats(const float* address)
    void store_floats(float* address, Floats value)
    Floats same_floats(float value)
    Floats slide(Floats before, Floats current)
    Floats higher(Floats a, Floats b)
    uint32_t lanes_above(Floats a, Floats b)

    ctypedef float Quad
    Quad quad(const float* address)
    void store_quad(float* address, Quad value)

    # Outputs that overlap no input, so that plain loops vectorise without checks.
    ctypedef uint8_t* Uint8Out "uint8_t* __restrict"
    ctypedef uint16_t* Uint16Out "uint16_t* __restrict"
    ctypedef uint32_t* Uint32Out "uint32_t* __restrict"
    ctypedef int16_t* Int16Out "int16_t* __restrict"
    ctypedef int32_t* Int32Out "int32_t* __restrict"
    ctypedef float* FloatOut "float* __restrict"
    ctypedef double* DoubleOut "double* __restrict"


cdef enum:
    WORDS = LANES // 2  # the 16-bit numbers in a vector


cdef inline Py_ssize_t round_up(Py_ssize_t size, Py_ssize_t unit) noexcept nogil:
    return (size + unit - 1) // unit * unit


def instruction_sets():
    """The builds that this processor can run, slowest first."""
    builds = ["baseline"]
    if HAS_AVX2:
        builds.append("avx2")
    if HAS_AVX512:
        builds.append("avx512")
    return builds
