# From the bytes of a flat model's file to the checked, aligned block that screening reads.
# Uses: scratch, views, audit.

from libc.stdint cimport int8_t
from libc.string cimport memcmp


cdef enum:  # as in pfdp.models.flat.file
    OPENING_VERSION = 1
    OPENING_MOST_BYTES = 1 << 24  # of the file, and of its block
    OPENING_CHECKED_FROM = 20  # the checksum covers all that follows it


cdef enum Opening:
    OPENING_NO_MEMORY = -1
    OPENING_DONE = 0
    OPENING_NOT_FLAT
    OPENING_OTHER_VERSION
    OPENING_CUT_SHORT
    OPENING_ALTERED
    OPENING_UNSOUND


cdef extern from *:
    """
    #define OPENING_MAGIC "PFDPFLAT"
    #define OPENING_POLYNOMIAL 0xEDB88320u  /* of zlib's CRC-32, with its bits reversed */
    """
    const char* OPENING_MAGIC
    const uint32_t OPENING_POLYNOMIAL


# Numbers are little-endian, as on every processor that the core is built for.
cdef struct FileHeader:
    char magic[8]
    uint32_t version, file_size, checksum, block_size


# The block follows in pieces. Each has bytes that are copied, and then int8 weights that become int16.
cdef struct PieceHeader:
    uint32_t plain, narrow


cdef const char* opening_message(int status) noexcept nogil:
    if status == OPENING_DONE:
        return "the model is open"
    if status == OPENING_NO_MEMORY:
        return "there is not enough memory to open the model"
    if status == OPENING_NOT_FLAT:
        return "the file is not a flat model; write one with pfdp export"
    if status == OPENING_OTHER_VERSION:
        return "the flat model is of another version; export it again with the pfdp that this library was built from"
    if status == OPENING_CUT_SHORT:
        return "the flat model is cut short; copy it again"
    if status == OPENING_ALTERED:
        return "the flat model has changed since it was written; copy it again"
    return "the flat model's parts do not fit together, or are over the limits"


cdef uint32_t checksum_of(const uint8_t* data, size_t size) noexcept nogil:
    """CRC-32, a bit at a time, which needs no table."""
    cdef uint32_t remainder = ~(<uint32_t>0)
    cdef size_t at
    cdef int _bit
    for at in range(size):
        remainder ^= data[at]
        for _bit in range(8):
            remainder = (remainder >> 1) ^ (OPENING_POLYNOMIAL * (remainder & 1))
    return ~remainder


cdef int read_file_header(const uint8_t* file, size_t size, FileHeader* header) noexcept nogil:
    """Returns an `Opening`: whether the file is whole, and as it was written."""
    if size > 0 and memcmp(file, OPENING_MAGIC, min(size, sizeof(header.magic))) != 0:
        return OPENING_NOT_FLAT
    if size < sizeof(FileHeader):
        return OPENING_CUT_SHORT
    memcpy(header, file, sizeof(FileHeader))
    if header.version != OPENING_VERSION:
        return OPENING_OTHER_VERSION
    if size < header.file_size:
        return OPENING_CUT_SHORT
    if size > header.file_size:
        return OPENING_ALTERED
    if size > <size_t>OPENING_MOST_BYTES:
        return OPENING_UNSOUND
    if checksum_of(file + <int>OPENING_CHECKED_FROM, size - OPENING_CHECKED_FROM) != header.checksum:
        return OPENING_ALTERED
    return OPENING_DONE if header.block_size <= OPENING_MOST_BYTES else OPENING_UNSOUND


cdef bint unpack_pieces(const uint8_t* pieces, int64_t size, uint8_t* block, int64_t room) noexcept nogil:
    """Whether the pieces end with the file, and exactly fill the block."""
    cdef PieceHeader piece
    cdef int64_t index, plain, narrow
    cdef int16_t weight
    while size >= <int64_t>sizeof(PieceHeader):
        memcpy(&piece, pieces, sizeof(PieceHeader))
        pieces += sizeof(PieceHeader)
        plain, narrow = piece.plain, piece.narrow
        size -= <int64_t>sizeof(PieceHeader) + plain + narrow
        room -= plain + 2 * narrow
        if size < 0 or room < 0:
            return False
        memcpy(block, pieces, plain)
        for index in range(narrow):
            weight = <int8_t>pieces[plain + index]
            memcpy(block + plain + 2 * index, &weight, 2)
        pieces += plain + narrow
        block += plain + 2 * narrow
    return size == 0 and room == 0


cdef int open_flat(const uint8_t* file, size_t size, Scratch* memory, const uint8_t** model) noexcept nogil:
    """Returns an `Opening`. `memory` starts empty, and holds the model until it is released, or nothing on a failure.

    The model starts with a `Screening`, and does not point into `file`, which may have any alignment.
    """
    cdef FileHeader header
    cdef int status = read_file_header(file, size, &header)
    model[0] = NULL
    if status != OPENING_DONE:
        return status
    cdef uint8_t* block = <uint8_t*>take(memory, header.block_size)
    if memory.failed:
        return OPENING_NO_MEMORY
    if not (
        unpack_pieces(file + sizeof(FileHeader), size - sizeof(FileHeader), block, header.block_size)
        and model_is_sound(block, header.block_size)
    ):
        release(memory)
        return OPENING_UNSOUND
    model[0] = block
    return OPENING_DONE


def opened_flat(file):
    """The block of a file's bytes, as a host would hold it. Raises `ValueError` with the message that a host gets."""
    cdef const uint8_t* data = <uint8_t*>address_of(file)
    cdef Scratch memory = Scratch(NULL, False)
    cdef const uint8_t* model
    cdef FileHeader header
    cdef int status = check_status(open_flat(data, len(file), &memory, &model))
    if status != OPENING_DONE:
        raise ValueError(opening_message(status).decode("utf-8"))
    memcpy(&header, data, sizeof(FileHeader))
    try:
        return (<const char*>model)[:header.block_size]
    finally:
        release(&memory)
