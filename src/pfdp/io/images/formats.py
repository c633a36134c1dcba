"""Recognises pictures and videos by their first bytes, both those that are read and those that can only be named."""

import re
from enum import Enum


class Format(Enum):
    """What is read. For a format that Pillow decodes, the value is its spelling of the plug-in and the class."""

    DICOM = "Dicom"
    JPEG = "Jpeg"
    PNG = "Png"
    TIFF = "Tiff"
    BMP = "Bmp"
    WEBP = "WebP"
    GIF = "Gif"
    AVIF = "Avif"
    HEIF = "Heif"
    JPEG_2000 = "Jpeg2K"
    NETPBM = "Ppm"


class Unread(Enum):
    """What is only named. The value tells the user what the file is, and what to do."""

    RAW = "it is a camera's raw file, which is not read; develop it and save it as JPEG, PNG or TIFF"
    VIDEO = "it is a video, which is not read as a picture; save a frame of it as JPEG or PNG"
    JPEG_XL = "it is JPEG XL, which is not read; save it as JPEG or PNG"
    JPEG_XR = "it is JPEG XR, which is not read; save it as JPEG or PNG"
    PHOTOSHOP = "it is a Photoshop file, which is not read; save it as JPEG or PNG"
    OTHER = "it is a picture in a format that is not read; save it as JPEG or PNG"


NAMES = "JPEG, PNG, TIFF, BMP, WebP, GIF, AVIF, JPEG 2000, PGM, PPM, HEIC or DICOM"
#: Enough of a file to hold any signature. The latest is a transport stream's third packet.
SIGNATURE_BYTES = 400

_READ_EXTENSIONS = """
    .jpg .jpeg .jpe .jfif .mpo .png .apng .tif .tiff .bmp .webp .gif .avif .heic .heif .hif .dcm .dicom
    .jp2 .j2k .j2c .jpf .jpx .pgm .ppm .pnm
"""
#: Some of these formats have no signature, so the name must say that the file is worth a row.
_UNREAD_EXTENSIONS = {
    Unread.RAW: ".3fr .arw .cr2 .cr3 .crw .dng .iiq .mrw .nef .nrw .orf .pef .raf .raw .rw2 .sr2 .srw .x3f",
    Unread.VIDEO: ".3g2 .3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .webm .wmv",
    Unread.JPEG_XL: ".jxl",
    Unread.JPEG_XR: ".jxr .wdp",
    Unread.PHOTOSHOP: ".psb .psd",
    Unread.OTHER: """
        .dds .emf .exr .fits .hdr .ico .jls .mha .mhd .nii .nii.gz .nrrd .pam .pbm .pcx .pfm .qoi .sgi
        .svg .tga .wmf .xcf
    """,
}
#: Of all pictures and videos, read or not.
EXTENSIONS = tuple(" ".join([_READ_EXTENSIONS, *_UNREAD_EXTENSIONS.values()]).split())

#: The first that fits decides.
_SIGNATURES: dict[Format | Unread, bytes] = {
    # First, since a DICOM file's preamble may hold a TIFF header. Some have no preamble, and start with group 2 or 8.
    Format.DICOM: (
        rb".{128}DICM|DICM\x02\0|(?:\x02\0[\0\1\2\x10]|\x08\0[\0\1\5\x08\x16])\0(?:[A-Z]{2}|.\0\0\0)"
        rb"|\0\x08\0[\0\1\5\x08\x16][A-Z]{2}"  # big-endian, which always names each field's type
    ),
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    # Other raw files are TIFF, and are told by their tags.
    Unread.RAW: rb"II\*\0.{4}CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|.{4}ftypcrx |II.{4}HEAPCCDR|FOVb|\0MRM",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.BMP: rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    Format.WEBP: rb"RIFF....WEBP",
    Format.GIF: rb"GIF8[79]a",
    Format.AVIF: rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}?avi[fs])",
    Format.HEIF: rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    Format.JPEG_2000: rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    Format.NETPBM: rb"P[2356]\s+(?:#|\d+\s+(?:#|\d+\s))",
    Unread.JPEG_XL: rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    Unread.JPEG_XR: rb"II\xbc[\0\1]",
    Unread.PHOTOSHOP: rb"8BPS\0[\1\2]",
    Unread.VIDEO: (
        rb"\0\0..(?:ftyp(?!M4[ABP])|moov|mdat|wide)|RIFF....AVI |\x1a\x45\xdf\xa3|FLV\x01|\0\0\x01[\xba\xb3]"
        rb"|\x30\x26\xb2\x75\x8e\x66\xcf\x11|(?:....)?G\x40.{186}(?:....)?G.{187}(?:....)?G"
    ),
    Unread.OTHER: (
        rb"\x76\x2f\x31\x01|#\?(?:RADIANCE|RGBE)|qoif|DDS \x7c|gimp xcf|SIMPLE  =|NRRD000|P7\nWIDTH"
        rb"|P[14Ff]\s+(?:#|\d+\s+\d+\s)|.{344}n[+i]1\0"
    ),
}
_KINDS = list(_SIGNATURES)
_ANY_SIGNATURE = re.compile(b"|".join(b"(%s)" % signature for signature in _SIGNATURES.values()), re.DOTALL)


def identify(header: bytes) -> Format | Unread | None:
    found = _ANY_SIGNATURE.match(header)
    if found is None or found.lastindex is None:
        return None
    return _KINDS[found.lastindex - 1]


def why_not_read(name: str | None) -> str:
    """For a file that `identify` does not know."""
    for kind, extensions in _UNREAD_EXTENSIONS.items():
        if name and name.lower().endswith(tuple(extensions.split())):
            return kind.value
    return f"not an image (expected {NAMES})"
