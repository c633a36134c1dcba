// Opens the camera and its light, and names what went wrong by a key of `texts.camera`.

import { element } from "./view.js";

// The camera's nearest size is taken as it is, or the browser would crop and scale each frame to this one.
const WANTED = { facingMode: "environment", width: 1280, height: 720, resizeMode: "none" };
/** @type {Record<string, "refused" | "absent">} */
const CAUSES = { NotAllowedError: "refused", SecurityError: "refused", NotFoundError: "absent" };

export class CameraError extends Error {
  /** @param {"refused" | "absent" | "busy" | "insecure" | "stopped"} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

/** The rear camera, or the only one. */
export async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new CameraError(isSecureContext ? "absent" : "insecure");
  }
  try {
    return await navigator.mediaDevices.getUserMedia({ video: WANTED });
  } catch (error) {
    throw new CameraError(CAUSES[/** @type {Error} */ (error).name] ?? "busy");
  }
}

/**
 * Turns the camera's light on, if it has one, and gives it the button.
 * @param {any} track
 */
export function offerLight(track) {
  const button = element("light");
  /** @param {boolean} torch */
  function setLight(torch) {
    track.applyConstraints({ ...WANTED, advanced: [{ torch }] }).then(
      () => button.setAttribute("aria-pressed", torch),
      () => (button.hidden = true),
    );
  }
  button.hidden = !track.getCapabilities?.().torch;
  button.onclick = () => setLight(button.getAttribute("aria-pressed") !== "true");
  if (!button.hidden) {
    setLight(true);
  }
}
