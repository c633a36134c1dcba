// Loads the model, and leads from the start view through a photo or the camera to an answer, and back.

import { aim } from "./aim.js";
import { showAnswer, showPicture, showProblem } from "./answer.js";
import { CameraError } from "./camera.js";
import { closeUp } from "./close-up.js";
import { saveForOffline } from "./offline.js";
import { load } from "./pfdp.js";
import { readPhoto } from "./pixels.js";
import { element, showView, texts } from "./view.js";

/** Of the screening under way. Once it is aborted, nothing of that one is shown. */
let screening = new AbortController();
let isUntouched = true;

function showStart(notice = "") {
  screening.abort();
  showPicture(null);
  showView("start");
  element("notice").textContent = notice;
}

/**
 * @param {string} view
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
async function screenIn(view, work) {
  screening.abort();
  screening = new AbortController();
  const { signal } = screening;
  // One entry, so that the phone's back button leads to the start view.
  if (!history.state) {
    history.pushState("screening", "");
  }
  showView(view);
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) {
      return;
    }
    if (error instanceof CameraError) {
      showStart(texts.camera[error.code]);
    } else {
      console.error(error);
      showProblem("failed");
    }
  }
}

/** @param {import("./pfdp.js").Model} model */
function screenCamera(model) {
  screenIn("aim", async (signal) => {
    const { answer, picture } = await aim(model, signal);
    navigator.vibrate?.(100); // the user is looking at the patient
    showAnswer(model, answer, picture);
  });
}

/**
 * @param {import("./pfdp.js").Model} model
 * @param {File} file
 */
function screenFile(model, file) {
  screenIn("working", async (signal) => {
    const pixels = await readPhoto(file);
    if (signal.aborted) {
      return;
    }
    if (pixels) {
      const result = model.screen(pixels);
      showAnswer(model, result, closeUp(pixels, result.box));
    } else {
      showProblem("unreadable");
    }
  });
}

/** @param {import("./pfdp.js").Model} model */
function connectButtons(model) {
  element("use-camera").onclick = () => screenCamera(model);
  for (const [button, input] of [["take-photo", "photo"], ["choose-file", "file"]]) {
    element(button).onclick = () => element(input).click();
    element(input).onchange = () => {
      const [file] = element(input).files;
      element(input).value = ""; // or the same file could not be chosen twice
      if (file) {
        screenFile(model, file);
      }
    };
  }
  element("cancel").onclick = element("again").onclick = onpopstate = () => showStart();
  // Neither the camera nor its light stays on behind another app.
  document.onvisibilitychange = () => {
    if (document.hidden && element("video").srcObject) {
      showStart(texts.camera.stopped);
    }
  };
  element("sources").disabled = false;
}

async function start() {
  history.replaceState(null, "");
  addEventListener("click", () => (isUntouched = false));
  try {
    connectButtons(await load());
  } catch (error) {
    console.error(error);
    const isOld = !globalThis.WebAssembly || error instanceof WebAssembly.CompileError;
    element("notice").textContent = isOld ? texts.loading.old_browser : texts.loading.failed;
    element("status").textContent = "";
    return;
  }
  element("status").textContent = texts.offline.saving;
  element("status").textContent = texts.offline[await saveForOffline(() => isUntouched)];
}

start();
