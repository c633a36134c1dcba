// Tells a JPEG in which a card has wiped a sector. A browser shows what follows as if it were the picture, and gives
// none of the decoder's warnings that Python goes by.

const SECTOR_BYTES = 512;
const MARKER = 0xff;
const START_OF_IMAGE = 0xd8;
const END_OF_IMAGE = 0xd9;
const START_OF_SCAN = 0xda;

/**
 * Where the picture's own data starts: after the segments that may hold zeros and a thumbnail by right.
 * @param {Uint8Array} bytes
 */
function firstScan(bytes) {
  let at = 2;
  while (bytes[at] === MARKER && bytes[at + 1] !== START_OF_SCAN) {
    at += bytes[at + 1] === MARKER ? 1 : 2 + 256 * bytes[at + 2] + bytes[at + 3];
  }
  return at;
}

/**
 * Whether a sector's worth of zeros lies amid the picture's data. Zeros before the end marker are only padding.
 * @param {Uint8Array} bytes
 */
export function isWipedJpeg(bytes) {
  if (bytes[0] !== MARKER || bytes[1] !== START_OF_IMAGE) {
    return false;
  }
  let zeros = 0;
  for (let at = firstScan(bytes); at < bytes.length; at++) {
    if (bytes[at] === 0) {
      zeros++;
    } else if (bytes[at] === MARKER && bytes[at + 1] === END_OF_IMAGE) {
      return false;
    } else if (zeros >= SECTOR_BYTES) {
      return true;
    } else {
      zeros = 0;
    }
  }
  return false;
}
