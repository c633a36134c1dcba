// Keeps and draws the picture that goes with an answer.

const LONGEST_SIDE = 640;
// Of the box's size, on each side: enough of the mouth to see whether the box is on the throat.
const MARGIN = 0.35;
// White on black shows on any ground, and suggests no verdict. Widths are shares of the picture's longer side.
const STROKES = [
  { colour: "#000", width: 0.018 },
  { colour: "#fff", width: 0.01 },
];

/** @typedef {{pixels: ImageData, box: number[] | null}} CloseUp */

/**
 * A small copy of the box and its surroundings, or of the whole frame if there is no box.
 * It only picks pixels, since the live view makes one for every frame that the core keeps.
 * @param {ImageData} frame
 * @param {import("./pfdp.js").Box | null} box
 * @returns {CloseUp}
 */
export function closeUp(frame, box) {
  const [top, left, bottom, right] = box ?? [0, 0, frame.height, frame.width];
  const margin = Math.round(MARGIN * Math.max(bottom - top, right - left));
  const x = Math.max(left - margin, 0);
  const y = Math.max(top - margin, 0);
  const width = Math.min(right + margin, frame.width) - x;
  const height = Math.min(bottom + margin, frame.height) - y;
  const step = Math.ceil(Math.max(width, height) / LONGEST_SIDE);

  const cols = Math.ceil(width / step);
  const rows = Math.ceil(height / step);
  const pixels = new ImageData(cols, rows);
  const source = new Int32Array(frame.data.buffer);
  const target = new Int32Array(pixels.data.buffer);
  for (let row = 0; row < rows; row++) {
    const start = (y + row * step) * frame.width + x;
    if (step === 1) {
      target.set(source.subarray(start, start + cols), row * cols);
      continue;
    }
    for (let col = 0; col < cols; col++) {
      target[row * cols + col] = source[start + col * step];
    }
  }
  return { pixels, box: box && [top - y, left - x, bottom - y, right - x].map((side) => side / step) };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CloseUp} picture
 */
export function drawCloseUp(canvas, { pixels, box }) {
  canvas.width = pixels.width;
  canvas.height = pixels.height;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.putImageData(pixels, 0, 0);
  if (box) {
    const [top, left, bottom, right] = box;
    for (const { colour, width } of STROKES) {
      context.strokeStyle = colour;
      context.lineWidth = width * Math.max(pixels.width, pixels.height);
      context.strokeRect(left, top, right - left, bottom - top);
    }
  }
}
