"""How large a picture may be."""

from pfdp.errors import ImageError

#: Above the 200 megapixels of the largest phone cameras.
MAX_PIXELS = 250_000_000
LIMIT_IN_WORDS = f"the limit of {MAX_PIXELS // 10**6} megapixels"
#: Of a file that is held in memory whole. It has room for that many pixels of 16-bit RGB.
MAX_BYTES = 2 * 10**9


def require_within_limit(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ImageError(f"{height}x{width} pixels is over {LIMIT_IN_WORDS}")
