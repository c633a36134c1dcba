# Declares the services of system.h: atomic counters, the clock, huge pages and the floating-point mode.
# Uses: nothing.

cdef extern from "system.h" nogil:
    bint HAS_GLIBC
    Py_ssize_t shared_read(Py_ssize_t* address)
    void shared_write(Py_ssize_t* address, Py_ssize_t value)
    Py_ssize_t shared_add(Py_ssize_t* address, Py_ssize_t value)
    void add_count "shared_add"(int64_t* address, int64_t value)
    bint shared_swap(Py_ssize_t* address, Py_ssize_t expected, Py_ssize_t value)
    void give_way()
    double seconds()
    void prefer_huge_pages(char* block, size_t size)
    unsigned int flush_subnormals()
    void restore_subnormals(unsigned int mode)
