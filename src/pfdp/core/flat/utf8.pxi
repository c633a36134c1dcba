# Tells well-formed UTF-8. Hosts pass a model's texts on as they are, and some, such as Java's, abort on anything else.
# Uses: nothing.

cdef int utf8_length(const uint8_t* text, Py_ssize_t room) noexcept nogil:
    """The bytes of the first character, or 0 if it is not well formed."""
    cdef uint32_t point, least
    cdef int index, length
    if text[0] < 0x80:
        return 1
    if text[0] >> 5 == 0b110:
        length, point, least = 2, text[0] & 0x1F, 0x80
    elif text[0] >> 4 == 0b1110:
        length, point, least = 3, text[0] & 0x0F, 0x800
    elif text[0] >> 3 == 0b11110:
        length, point, least = 4, text[0] & 0x07, 0x10000
    else:
        return 0
    if length > room:
        return 0
    for index in range(1, length):
        if text[index] >> 6 != 0b10:
            return 0
        point = (point << 6) | (text[index] & 0x3F)
    cdef bint is_surrogate = 0xD800 <= point <= 0xDFFF
    return length if least <= point <= 0x10FFFF and not is_surrogate else 0


cdef bint is_utf8(const uint8_t* text, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at = 0
    cdef int length
    while at < size:
        length = utf8_length(text + at, size - at)
        if length == 0:
            return False
        at += length
    return True
