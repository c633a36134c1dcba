/** A file's bytes, or its address. */
export type Source = ArrayBuffer | ArrayBufferView | URL | string;

/** RGBA with no padding, as `ImageData` holds it. Alpha is ignored. */
export interface Pixels {
  data: Uint8ClampedArray | Uint8Array;
  width: number;
  height: number;
}

/** Half open, in the frame's pixels. */
export type Box = [top: number, left: number, bottom: number, right: number];

/** A frame gets either a label and a score, or else a code and a problem. */
export interface Result {
  label: string | null;
  /** The probability of the positive class. */
  score: number | null;
  /** Whether the score is too near the threshold to rely on. */
  uncertain: boolean;
  /** A stable name for the problem, such as "no_subject" or "too_dark". */
  code: string | null;
  /** What is wrong and what to do, in English. */
  problem: string | null;
  /** Where the subject is. A frame with a problem may have one too. */
  box: Box | null;
  /** The counter-clockwise quarter turns that make the subject upright. */
  turn: number;
  /** What moved the score most, in English. */
  reasons: string[];
  /** Each reason's parts, for translation: what it is about, and the number of its phrase. */
  findings: { finding: string; amount: number }[];
}

export interface BurstAnswer extends Result {
  /** The frames added, those that got a label, and those that the answer rests on. */
  seen: number;
  usable: number;
  used: number;
  /** A live camera has enough once `usable` reaches this. */
  slots: number;
  /** Of the frame whose box and reasons these are; null without a label. */
  slot: number | null;
}

/** One answer from many frames of one patient. It keeps no pixels. */
export interface Burst {
  /** The frame's own result. If it is among the best, keep its picture under `slot`. */
  add(frame: Pixels): Result & { slot: number | null };
  /** The answer so far. With too few usable frames it has the commonest problem. */
  answer(): BurstAnswer;
  /** Frees its few kilobytes. */
  close(): void;
}

export interface Model {
  /** The negative class, then the positive one. */
  readonly classes: string[];
  /** Warnings from the model's fit, and what it cannot tell. Show both with every answer. */
  readonly cautions: string[];
  readonly limits: string[];
  /** A frame that cannot be judged gets a `code`. It throws only for malformed pixels, or when memory runs out. */
  screen(frame: Pixels): Result;
  burst(): Burst;
}

/** Opens a model from `pfdp export`. By default the files are pfdp.wasm and model.bin beside pfdp.js. */
export function load(files?: { wasm?: Source; model?: Source }): Promise<Model>;
