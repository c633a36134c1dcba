// Takes pixels from files and from the camera.

import { isWipedJpeg } from "./wiped.js";

// As pfdp reads a file: a large photo shrinks by a whole factor, to a shorter side of at least this.
// It also spares a phone the hundreds of megabytes that copies of a full photo would take.
const SEARCH_SIDE = 720;

/** A canvas in main memory, whose pixels are cheap to read. It starts black. */
function newContext() {
  const canvas = document.createElement("canvas");
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false, willReadFrequently: true }));
}

/**
 * Draws a picture on the whole canvas, and reads it back.
 * @param {CanvasRenderingContext2D} context
 * @param {CanvasImageSource} source
 * @param {number} width
 * @param {number} height
 */
function drawnPixels(context, source, width, height) {
  const shrinking = Math.max(Math.floor(Math.min(width, height) / SEARCH_SIDE), 1);
  const size = { width: Math.floor(width / shrinking), height: Math.floor(height / shrinking) };
  if (context.canvas.width !== size.width || context.canvas.height !== size.height) {
    Object.assign(context.canvas, size);
  }
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, size.width, size.height);
  return context.getImageData(0, 0, size.width, size.height);
}

/**
 * The browser turns the photo upright and brings it to sRGB. Gives null if it cannot, or the file is damaged.
 * @param {Blob} file
 */
export async function readPhoto(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) {
    return null;
  }
  try {
    if (isWipedJpeg(new Uint8Array(await file.arrayBuffer()))) {
      return null;
    }
    return drawnPixels(newContext(), bitmap, bitmap.width, bitmap.height);
  } finally {
    bitmap.close();
  }
}

/**
 * Whether `copyTo` gives a VideoFrame as it is shown. A browser may ignore the RGBA that is asked for, which the size
 * then tells, and it never turns or stretches a frame.
 * @param {any} frame
 */
function canBeCopied(frame) {
  return (
    ["I420", "NV12"].includes(frame.format) &&
    frame.rotation === 0 &&
    !frame.flip &&
    frame.allocationSize({ format: "RGBA" }) === 4 * frame.displayWidth * frame.displayHeight
  );
}

/** Reads a video's frames. A canvas serves in every browser, but takes as long as the screening itself. */
export class FrameReader {
  /** @param {HTMLVideoElement} video */
  constructor(video) {
    this.video = video;
    this.context = newContext();
    this.pixels = new ImageData(1, 1);
  }

  /** The frame that is shown. Its pixels last until the next call. */
  async read() {
    const { video } = this;
    const { VideoFrame } = /** @type {any} */ (globalThis);
    const frame = VideoFrame ? new VideoFrame(video) : null;
    try {
      if (!frame || !canBeCopied(frame)) {
        return drawnPixels(this.context, video, video.videoWidth, video.videoHeight);
      }
      if (this.pixels.width !== frame.displayWidth || this.pixels.height !== frame.displayHeight) {
        this.pixels = new ImageData(frame.displayWidth, frame.displayHeight);
      }
      await frame.copyTo(this.pixels.data, { format: "RGBA" });
      return this.pixels;
    } finally {
      frame?.close();
    }
  }
}
