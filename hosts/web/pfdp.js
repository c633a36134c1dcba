// Screening in the browser: the functions of pfdp.h, from the WebAssembly build. pfdp.d.ts describes each name.
// This file only moves bytes; the core decides every answer.

// Sizes, offsets and values of pfdp.h in 32-bit WebAssembly.
const FRAME = { sizeof: 68, format: 0, width: 4, height: 8, planes: 20 };
const PLANE = { data: 0, size: 4 };
const RESULT = {
  sizeof: 96, score: 0, label: 8, code: 12, problem: 16, uncertain: 24, has_box: 28, box: 32, turn: 48,
  reason_count: 52, reasons: 56,
};
const BOX = { top: 0, left: 4, bottom: 8, right: 12 };
const REASON = { sizeof: 12, text: 0, finding: 4, amount: 8 };
const PROGRESS = { sizeof: 24, seen: 0, usable: 4, used: 8, slots: 12, slot: 16 };
const PFDP = { OK: 0, OUT_OF_MEMORY: 1, RGBA: 1, TEXT_CLASS: 0, TEXT_CAUTION: 1, TEXT_LIMIT: 2 };

const decoder = new TextDecoder();

/** One instance and its memory. That memory may move in any call, so no view of it is kept. */
class Core {
  /** @param {any} exports */
  constructor(exports) {
    this.exports = exports;
    this.frame = this.allocate(FRAME.sizeof);
    this.result = this.allocate(RESULT.sizeof);
    /** For what a call gives besides a result: a pointer, a slot or a burst's progress. */
    this.extra = this.allocate(PROGRESS.sizeof);
  }

  get bytes() {
    return new Uint8Array(this.exports.memory.buffer);
  }

  get view() {
    return new DataView(this.exports.memory.buffer);
  }

  /** @param {number} status */
  check(status) {
    if (status !== PFDP.OK) {
      throw new Error(`pfdp: ${this.text(this.exports.pfdp_status_text(status))}`);
    }
  }

  /** @param {number} size */
  allocate(size) {
    const address = size < 2 ** 31 ? this.exports.malloc(Math.max(size, 1)) : 0;
    this.check(address ? PFDP.OK : PFDP.OUT_OF_MEMORY);
    return address;
  }

  /** @param {number} address */
  integer(address) {
    return this.view.getInt32(address, true);
  }

  /**
   * @param {number} address
   * @returns {any} A string, or null for NULL.
   */
  text(address) {
    return address ? decoder.decode(this.bytes.subarray(address, this.bytes.indexOf(0, address))) : null;
  }

  /**
   * @param {number} model
   * @param {number} kind
   */
  texts(model, kind) {
    /** @type {string[]} */
    const found = [];
    let address;
    while ((address = this.exports.pfdp_model_text(model, kind, found.length))) {
      found.push(this.text(address));
    }
    return found;
  }

  /**
   * Makes a call on a passing copy of some bytes.
   * @param {ArrayLike<number>} data
   * @param {(address: number) => number} call
   */
  callWith(data, call) {
    const address = this.allocate(data.length);
    try {
      this.bytes.set(data, address);
      this.check(call(address));
    } finally {
      this.exports.free(address);
    }
  }

  /**
   * Makes a call with `this.frame` filled in.
   * @param {import("./pfdp.js").Pixels} pixels
   * @param {() => number} call
   */
  callWithFrame(pixels, call) {
    const data = checkedBytes(pixels);
    this.callWith(data, (address) => {
      const { view, frame } = this;
      this.bytes.fill(0, frame, frame + FRAME.sizeof);
      view.setInt32(frame + FRAME.format, PFDP.RGBA, true);
      view.setInt32(frame + FRAME.width, pixels.width, true);
      view.setInt32(frame + FRAME.height, pixels.height, true);
      view.setInt32(frame + FRAME.planes + PLANE.data, address, true);
      view.setInt32(frame + FRAME.planes + PLANE.size, data.length, true);
      return call();
    });
  }

  /** @returns {import("./pfdp.js").Result} */
  readResult() {
    const integer = (/** @type {number} */ offset) => this.integer(this.result + offset);
    const text = (/** @type {number} */ offset) => this.text(integer(offset));
    const label = text(RESULT.label);
    const box = [BOX.top, BOX.left, BOX.bottom, BOX.right].map((side) => integer(RESULT.box + side));
    const reasons = Array.from({ length: integer(RESULT.reason_count) }, (_, n) => RESULT.reasons + n * REASON.sizeof);
    return {
      label,
      score: label === null ? null : this.view.getFloat64(this.result + RESULT.score, true),
      uncertain: integer(RESULT.uncertain) !== 0,
      code: text(RESULT.code),
      problem: text(RESULT.problem),
      box: integer(RESULT.has_box) ? /** @type {import("./pfdp.js").Box} */ (box) : null,
      turn: integer(RESULT.turn),
      reasons: reasons.map((at) => text(at + REASON.text)),
      findings: reasons.map((at) => ({ finding: text(at + REASON.finding), amount: integer(at + REASON.amount) })),
    };
  }

  /** @param {number} address */
  readSlot(address) {
    const slot = this.integer(address);
    return slot < 0 ? null : slot;
  }
}

/** @param {import("./pfdp.js").Pixels} pixels */
function checkedBytes({ data, width, height }) {
  if (!ArrayBuffer.isView(data) || data.BYTES_PER_ELEMENT !== 1) {
    throw new TypeError("pfdp: a frame's data must be a Uint8ClampedArray or a Uint8Array of RGBA");
  }
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) {
    throw new RangeError(`pfdp: a frame's width and height must be whole numbers above 0, not ${width} and ${height}`);
  }
  if (data.length !== 4 * width * height) {
    throw new RangeError(`pfdp: ${width}x${height} RGBA pixels take ${4 * width * height} bytes, not ${data.length}`);
  }
  // Of one type with the memory, so that the copy is a plain one.
  return new Uint8Array(data.buffer, data.byteOffset, data.length);
}

/** @param {import("./pfdp.js").Source} source */
async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (typeof source !== "string" && !(source instanceof URL)) {
    if (!(source?.byteLength >= 0)) {
      throw new TypeError("pfdp: wasm and model must each be bytes or a URL");
    }
    return new Uint8Array(source);
  }
  // The server is asked each time, or a replaced model could go on answering from the browser's cache.
  const response = await fetch(source, { cache: "no-cache" });
  if (!response.ok) {
    throw new Error(`pfdp: ${source} cannot be loaded (status ${response.status})`);
  }
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * @param {Core} core
 * @param {number} model
 * @returns {import("./pfdp.js").Burst}
 */
function openBurst(core, model) {
  const { exports, frame, result, extra } = core;
  core.check(exports.pfdp_open_burst(model, extra));
  let burst = core.integer(extra);
  function opened() {
    if (!burst) {
      throw new Error("pfdp: the burst is closed");
    }
    return burst;
  }
  return {
    add(pixels) {
      core.callWithFrame(pixels, () => exports.pfdp_add_frame(opened(), frame, result, extra));
      return { ...core.readResult(), slot: core.readSlot(extra) };
    },
    answer() {
      core.check(exports.pfdp_burst_answer(opened(), result, extra));
      return {
        ...core.readResult(),
        seen: core.integer(extra + PROGRESS.seen),
        usable: core.integer(extra + PROGRESS.usable),
        used: core.integer(extra + PROGRESS.used),
        slots: core.integer(extra + PROGRESS.slots),
        slot: core.readSlot(extra + PROGRESS.slot),
      };
    },
    close() {
      exports.pfdp_close_burst(burst);
      burst = 0;
    },
  };
}

/** @type {typeof import("./pfdp.js").load} */
export async function load({
  wasm = new URL("pfdp.wasm", import.meta.url),
  model: flat = new URL("model.bin", import.meta.url),
} = {}) {
  const [code, file] = await Promise.all([bytesOf(wasm), bytesOf(flat)]);
  // From bytes, since streaming needs a content type that not every file server sends.
  // Each model has an instance of its own, which is freed with it.
  const { instance } = await WebAssembly.instantiate(code);
  const core = new Core(instance.exports);
  const { exports, frame, result, extra } = core;
  core.callWith(file, (address) => exports.pfdp_open_model(address, file.length, extra));
  const model = core.integer(extra);
  return {
    classes: core.texts(model, PFDP.TEXT_CLASS),
    cautions: core.texts(model, PFDP.TEXT_CAUTION),
    limits: core.texts(model, PFDP.TEXT_LIMIT),
    screen(pixels) {
      core.callWithFrame(pixels, () => exports.pfdp_screen(model, frame, result));
      return core.readResult();
    },
    burst: () => openBurst(core, model),
  };
}
