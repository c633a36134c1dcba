# Histograms. Neighbouring pixels often fall in one bin, and each increment would wait for the last,
# so a small histogram is kept as four copies that take turns.
# Uses: scratch.

cdef enum:
    TALLY_MOST_COPIED_BINS = 1024  # four copies then take 16 KiB, about half of the first-level cache


cdef struct Tally:
    uint32_t* counts
    Py_ssize_t bins  # a value equal to this is not counted
    Py_ssize_t apart  # from one copy to the next, or 0 for one copy


cdef Tally take_tally(Scratch* scratch, Py_ssize_t bins) noexcept nogil:
    cdef Py_ssize_t apart = bins + 1 if bins <= TALLY_MOST_COPIED_BINS else 0
    return Tally(<uint32_t*>take_zeros(scratch, 4 * (3 * apart + bins + 1)), bins, apart)


cdef void tally_row(Tally tally, const uint32_t* values, Py_ssize_t size, Py_ssize_t step) noexcept nogil:
    cdef Py_ssize_t _index, copy
    for _index in range(size // 4):
        for copy in range(4):
            (tally.counts + copy * tally.apart)[values[copy * step]] += 1
        values += 4 * step
    for copy in range(size % 4):
        tally.counts[values[copy * step]] += 1


cdef void flush_tally(Tally tally, int64_t* shared) noexcept nogil:
    """Move the counts into a histogram that other threads may be adding to."""
    cdef Py_ssize_t index, copy
    cdef int64_t total
    for index in range(tally.bins):
        total = 0
        for copy in range(4 if tally.apart else 1):
            total += tally.counts[copy * tally.apart + index]
            tally.counts[copy * tally.apart + index] = 0
        if total:
            add_count(shared + index, total)
