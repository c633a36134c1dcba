# The runs of matching windows along each row, for each template.
# A window's place is one number, row * pitch + column, with a gap after each row. A run is two edges: the place of
# its first window, and the place after its last.
# Uses: scratch, views, match.

cdef enum:
    # The rows of a band: a base, and more for each row of the window, since bands overlap by that many.
    RUNS_BAND_ROWS = 64
    RUNS_BAND_PER_OVERLAP = 8


cdef struct RunsJob:
    MatchJob match  # of up to eight templates
    Py_ssize_t rows, cols, pitch  # of the windows' places
    Py_ssize_t band_rows, bands
    Growing* edges  # uint32, for each band and then each of eight templates


cdef RunsJob plan_runs(MatchJob match) noexcept nogil:
    cdef RunsJob job
    job.match = match
    job.rows = min(match.bottom, match.item.image.rows) - match.top - match.height + 1
    job.cols = min(match.right, match.item.image.cols) - match.left - match.width + 1
    job.pitch = round_up(job.cols + 1, 8)
    job.band_rows = RUNS_BAND_ROWS + RUNS_BAND_PER_OVERLAP * match.height
    job.bands = (job.rows - 1) // job.band_rows + 1
    return job


cdef void add_edges(const uint8_t* bits, Py_ssize_t size, uint32_t first_place, Growing* edges) noexcept nogil:
    """Eight places at a time: each bit that differs from the same template's bit at the place before is an edge."""
    cdef uint32_t* ends[8]
    cdef uint64_t word, changes, before = 0
    cdef Py_ssize_t col
    cdef int bit, template
    for template in range(8):
        ends[template] = <uint32_t*>edges[template].items + edges[template].count
    for col in range(0, size, 8):
        memcpy(&word, bits + col, 8)
        changes = word ^ (word << 8 | before >> 56)
        before = word
        while changes:
            bit = lowest_of_64_bits(changes)
            changes &= changes - 1
            ends[bit & 7][0] = first_place + col + (bit >> 3)
            ends[bit & 7] += 1
    for template in range(8):
        edges[template].count = ends[template] - <uint32_t*>edges[template].items


cdef int find_band_runs(const RunsJob* job, Py_ssize_t band, uint8_t* bits) noexcept nogil:
    cdef const MatchJob* match = &job.match
    cdef Py_ssize_t top = band * job.band_rows, rows = min(job.band_rows, job.rows - top), row, template
    cdef Py_ssize_t bottom = match.top + top + rows + match.height - 1
    cdef View found = View(bits, rows, job.cols, 1, job.pitch, 1, 0, 1)
    cdef View image = match.item.image[0], mask
    cdef Growing* edges = job.edges + 8 * band
    crop(&image, match.top + top, match.left, bottom, match.right)
    if match.item.mask != NULL:
        mask = match.item.mask[0]
        crop(&mask, match.top + top, match.left, bottom, match.right)
    if scan_windows(
        &image, &mask if match.item.mask != NULL else NULL, match.low, match.high, match.templates, match.height,
        match.width, NULL, NULL, &found, True,
    ):
        return -1
    for row in range(rows):
        for template in range(match.templates):
            if reserve(&edges[template], job.pitch, 4):
                return -1
        if match.templates == 1:  # the matcher then sets all eight bits
            keep_first_bits(bits + row * job.pitch, job.pitch)
        add_edges(bits + row * job.pitch, job.pitch, (top + row) * job.pitch, edges)
    return 0


cdef inline void keep_first_bits(uint8_t* bits, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(size):
        bits[at] &= 1


cdef int find_runs(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const RunsJob* job = <RunsJob*>argument
    cdef Py_ssize_t band
    cdef Scratch scratch = Scratch(NULL, False)
    cdef uint8_t* bits = <uint8_t*>take_zeros(&scratch, min(job.band_rows, job.rows) * job.pitch)
    for band in range(start, stop):
        scratch.failed = scratch.failed or find_band_runs(job, band, bits)
    return release(&scratch)
