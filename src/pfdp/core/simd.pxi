# Declarations for simd.h. Cython takes a vector for a plain number and passes its operators on to C.
# LANES, the bytes in a vector, is a compile-time constant from the build.

from libc.stdint cimport int64_t, uint8_t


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


cdef inline Py_ssize_t round_up(Py_ssize_t size, Py_ssize_t unit) noexcept nogil:
    return (size + unit - 1) // unit * unit


def instruction_sets():
    """The builds that this processor can run, slowest first."""
    return ["baseline"] + ["avx2"] * bool(HAS_AVX2) + ["avx512"] * bool(HAS_AVX512)
