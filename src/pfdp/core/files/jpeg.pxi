# Walks the segments of a JPEG file, as ITU-T T.81 lays them out. In Python, this would hold the GIL for longer than
# all the rest of reading a photo.
# Uses: nothing.

from libc.string cimport memchr


cdef enum:  # the second bytes of markers, as in pfdp.io.images.jpeg.segments
    JPEG_FIRST_RESTART = 0xD0
    JPEG_START_OF_IMAGE = 0xD8
    JPEG_END_OF_IMAGE = 0xD9
    JPEG_START_OF_SCAN = 0xDA
    JPEG_HUFFMAN_TABLES = 0xC4
    JPEG_QUANTISATION_TABLES = 0xDB
    JPEG_JFIF = 0xE0


cdef enum:
    JPEG_MOST_SEGMENTS = 5000  # far more than any encoder writes, so that a damaged file is soon given up
    JPEG_ZEROS_STEP = 64  # bytes between the places where a scan is sampled for zeros


cdef Py_ssize_t next_marker(const uint8_t* data, Py_ssize_t at, Py_ssize_t size) noexcept nogil:
    """Where the next marker starts, or `size`. Restart markers and a stuffed zero belong to a scan's data."""
    cdef const uint8_t* found
    while at + 1 < size:
        found = <const uint8_t*>memchr(data + at, 0xFF, size - 1 - at)
        if found == NULL:
            break
        at = found - data
        if found[1] != 0 and found[1] != 0xFF and not JPEG_FIRST_RESTART <= found[1] < JPEG_START_OF_IMAGE:
            return at
        at += 1
    return size


def jpeg_segments(bytes file, bint header_only):
    """Each segment's marker, where its content starts and stops, and where the next marker starts.

    The header ends with the first scan's segment, and is given without its tables.
    """
    cdef const uint8_t* data = file
    cdef Py_ssize_t size = len(file), at = next_marker(data, 2, size), start, stop, _count
    cdef int marker
    segments = []
    for _count in range(JPEG_MOST_SEGMENTS):
        if at == size:
            return segments
        marker = data[at + 1]
        if marker == JPEG_END_OF_IMAGE or marker == JPEG_START_OF_IMAGE:
            return [*segments, (marker, at, at, at)]
        start = at + 4
        stop = at + 2 + max(256 * data[at + 2] + data[at + 3], 2) if start <= size else start
        if stop > size:
            return segments
        if header_only and marker == JPEG_START_OF_SCAN:
            segments.append((marker, start, stop, stop))
            return segments
        at = next_marker(data, stop, size)
        if not (header_only and marker in (JPEG_HUFFMAN_TABLES, JPEG_QUANTISATION_TABLES, JPEG_JFIF)):
            segments.append((marker, start, stop, at))
    raise ValueError(f"it has over {JPEG_MOST_SEGMENTS} segments")


def may_be_wiped(bytes file, Py_ssize_t start):
    """Whether a quick look finds zeros from `start` on. It misses no run of twice `JPEG_ZEROS_STEP`."""
    cdef const uint8_t* data = file
    cdef int64_t words[2]  # too many zeros to come by chance
    cdef Py_ssize_t at
    for at in range(start, len(file) - <Py_ssize_t>sizeof(words), JPEG_ZEROS_STEP):
        memcpy(words, data + at, sizeof(words))
        if words[0] == 0 and words[1] == 0:
            return True
    return False
