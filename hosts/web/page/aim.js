// The live view: screens each frame, draws its box and gives advice, until there are enough good frames.

import { CameraError, offerLight, openCamera } from "./camera.js";
import { closeUp } from "./close-up.js";
import { FrameReader } from "./pixels.js";
import { element, problemText, texts } from "./view.js";

// Times are in milliseconds. The first good frames come while the user is still aiming, so wait for better ones.
const LEAST_TIME = 2000;
// After so long without a good frame, the next throat may be another patient's.
const FORGET_AFTER = 4000;
// Advice stays this long, so that it can be read or heard.
const ADVICE_TIME = 1200;
const CAMERA_SILENCE = 10000;

/** Shows the commonest state of the last moments, where each frame's own would flicker. */
class Advice {
  constructor() {
    /** @type {Map<{title: string, advice: string}, number>} */
    this.votes = new Map();
    this.since = -Infinity;
    this.show(texts.aim.waiting);
  }

  /**
   * @param {string | null} code
   * @param {number} now
   */
  add(code, now) {
    const text = code ? problemText(code) : texts.aim.good;
    this.votes.set(text, (this.votes.get(text) ?? 0) + 1);
    if (now - this.since >= ADVICE_TIME) {
      const [[commonest]] = [...this.votes].sort((first, second) => second[1] - first[1]);
      this.show(commonest);
      this.votes.clear();
      this.since = now;
    }
  }

  /** @param {{title: string, advice: string}} text */
  show(text) {
    // A screen reader would repeat a text that is set again.
    if (element("advice-title").textContent !== text.title) {
      element("advice-title").textContent = text.title;
      element("advice-text").textContent = text.advice;
      element("aim").classList.toggle("good", text === texts.aim.good);
    }
  }
}

/** One patient's frames, with the pictures of those that the core keeps. */
class Take {
  /** @param {import("./pfdp.js").Model} model */
  constructor(model) {
    this.burst = model.burst();
    /** @type {import("./close-up.js").CloseUp[]} */
    this.pictures = [];
    this.firstGood = Infinity;
    this.lastGood = Infinity;
    /** The good frames, less those without a throat. */
    this.lead = 0;
  }

  /**
   * @param {ImageData} pixels
   * @param {number} now
   */
  add(pixels, now) {
    const result = this.burst.add(pixels);
    if (!result.code) {
      this.firstGood = Math.min(this.firstGood, now);
      this.lastGood = now;
      this.lead += 1;
    } else if (result.code === "no_subject") {
      this.lead -= 1;
    }
    if (result.slot !== null) {
      this.pictures[result.slot] = closeUp(pixels, result.box);
    }
    return result;
  }

  /**
   * A throat is found in frame after frame. What is found only now and then is a false alarm, and must not add up.
   * @param {number} now
   */
  isLost(now) {
    return this.lead < 0 || now - this.lastGood > FORGET_AFTER;
  }

  /**
   * From 0 to 1.
   * @param {number} now
   */
  progress(now) {
    const { usable, slots } = this.burst.answer();
    return Math.max(Math.min(usable / slots, (now - this.firstGood) / LEAST_TIME, 1), 0);
  }
}

/**
 * @param {ImageData} frame
 * @param {import("./pfdp.js").Result} result
 */
function drawBox(frame, { box, code }) {
  const [top, left, bottom, right] = box ?? [0, 0, 0, 0];
  const attributes = { x: left, y: top, width: right - left, height: bottom - top, class: code ? "" : "good" };
  element("overlay").setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
  for (const [name, value] of Object.entries(attributes)) {
    element("box").setAttribute(name, value);
  }
}

/**
 * Each frame comes once, so that none counts twice.
 * @param {any} video
 * @returns {Promise<number>}
 */
function nextFrame(video) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new CameraError("stopped")), CAMERA_SILENCE);
    video.requestVideoFrameCallback((/** @type {number} */ now) => {
      clearTimeout(timer);
      resolve(now);
    });
  });
}

/**
 * @param {import("./pfdp.js").Model} model
 * @param {Advice} advice
 * @param {Promise<never>} ended
 */
async function watch(model, advice, ended) {
  const video = element("video");
  const reader = new FrameReader(video);
  let take = new Take(model);
  try {
    while (true) {
      const now = await Promise.race([ended, nextFrame(video)]);
      const pixels = await Promise.race([ended, reader.read()]);
      if (take.isLost(now)) {
        take.burst.close();
        take = new Take(model);
      }
      const result = take.add(pixels, now);
      const progress = take.progress(now);
      drawBox(pixels, result);
      advice.add(result.code, now);
      element("progress").value = progress;
      if (progress === 1) {
        const answer = take.burst.answer();
        return { answer, picture: take.pictures[/** @type {number} */ (answer.slot)] };
      }
    }
  } finally {
    take.burst.close();
  }
}

/**
 * Gives one answer and its picture. However it ends, the camera is released.
 * @param {import("./pfdp.js").Model} model
 * @param {AbortSignal} signal
 */
export async function aim(model, signal) {
  const advice = new Advice();
  const video = element("video");
  element("progress").value = 0;
  element("box").setAttribute("width", 0);
  element("light").hidden = true;

  const stream = await openCamera();
  const [track] = stream.getVideoTracks();
  try {
    if (signal.aborted) {
      throw new CameraError("stopped");
    }
    /** @type {Promise<never>} */
    const ended = new Promise((_, reject) => {
      signal.onabort = track.onended = () => reject(new CameraError("stopped"));
    });
    video.srcObject = stream;
    await Promise.race([ended, video.play()]);
    offerLight(track);
    return await watch(model, advice, ended);
  } finally {
    track.stop();
    if (video.srcObject === stream) {
      video.srcObject = null;
    }
  }
}
