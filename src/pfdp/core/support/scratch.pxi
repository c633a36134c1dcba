# Working memory for one call. Each block is its own allocation, so that AddressSanitizer guards each.
# Uses: nothing.

from cpython.exc cimport PyErr_Occurred
from libc.stdlib cimport free, malloc, realloc


cdef enum:
    SCRATCH_ALIGNMENT = 64  # a cache line, and the widest vector


cdef struct Scratch:
    void* newest  # each block starts with the address of the one before it
    bint failed


cdef void* take(Scratch* scratch, Py_ssize_t size) noexcept nogil:
    """Uninitialised memory on a cache line's edge. Check `scratch.failed` before using any of it."""
    cdef char* block = <char*>malloc(size + SCRATCH_ALIGNMENT)
    if block == NULL:
        scratch.failed = True
        return NULL
    prefer_huge_pages(block, size)
    (<void**>block)[0] = scratch.newest
    scratch.newest = block
    return block + SCRATCH_ALIGNMENT - <size_t>block % <size_t>SCRATCH_ALIGNMENT


cdef void* take_zeros(Scratch* scratch, Py_ssize_t size) noexcept nogil:
    cdef void* block = take(scratch, size)
    return memset(block, 0, size) if block != NULL else NULL


cdef int release(Scratch* scratch) noexcept nogil:
    """Free every block. Returns a kernel's status: 0, or -1 if memory ran out."""
    cdef void* block
    while scratch.newest != NULL:
        block = scratch.newest
        scratch.newest = (<void**>block)[0]
        free(block)
    return -1 if scratch.failed else 0


# A list whose length is not known beforehand. It starts as zeros, and its owner frees `items`.
cdef struct Growing:
    void* items
    Py_ssize_t count, room


cdef inline int reserve(Growing* growing, Py_ssize_t more, Py_ssize_t item_size) noexcept nogil:
    """Make room for `more` items. Returns 0, or -1 if memory ran out."""
    if growing.count + more <= growing.room:
        return 0
    cdef Py_ssize_t room = 2 * growing.count + more + 4
    cdef void* grown = realloc(growing.items, room * item_size)
    if grown == NULL:
        return -1
    growing.items = grown
    growing.room = room
    return 0


cdef int check_status(int status) except -1:
    """Raise the error that a negative status stands for. Any other is returned."""
    if status < 0:
        if PyErr_Occurred():  # Ctrl-C
            return -1
        raise MemoryError("not enough memory for the kernel's working rows")
    return status
