# Many small matching passes over one image in one call, each with its own zone, window and templates.
# Uses: views, team, match.

cdef struct Pass:
    int64_t top, left, bottom, right, height, width, first, stop  # the last two are rows of `low` and `high`


cdef struct Passes:
    const Pass* passes
    const uint8_t* low
    const uint8_t* high
    Py_ssize_t count, templates
    int64_t* counts


cdef int match_passes(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    cdef const Passes* job = <const Passes*>options
    cdef Py_ssize_t index, skipped
    cdef View zone
    cdef Pass current
    for index in range(job.count):
        current = job.passes[index]
        zone = item.image[0]
        crop(&zone, current.top, current.left, current.bottom, current.right)
        skipped = current.first * zone.channels
        if match_windows(
            &zone, NULL, job.low + skipped, job.high + skipped, current.stop - current.first,
            current.height, current.width, NULL, job.counts + item.index * job.templates + current.first, NULL,
        ):
            return -1
    return 0


def match_zones(Team team, images, passes, low, high, counts):
    cdef Passes options = Passes(
        <Pass*>address_of(passes), <uint8_t*>address_of(low), <uint8_t*>address_of(high), len(passes), len(low),
        <int64_t*>address_of(counts),
    )
    run_kernel(team, match_passes, &options, images, None, None)
