// Has the service worker save the page, and moves to a new version when that disturbs nobody.

/**
 * Resolves once a worker is in use or has failed.
 * @param {ServiceWorker} worker
 * @param {string} state
 */
function reaching(worker, state) {
  return new Promise((resolve) => {
    worker.addEventListener("statechange", () => {
      if (worker.state === state || worker.state === "redundant") {
        resolve(undefined);
      }
    });
  });
}

/**
 * @param {ServiceWorkerRegistration} registration
 * @param {() => boolean} isUntouched
 */
async function takeUpdate(registration, isUntouched) {
  // This fails without a network, and the saved version then stays.
  await registration.update().catch(() => null);
  if (registration.installing) {
    await reaching(registration.installing, "installed");
  }
  if (registration.waiting && isUntouched()) {
    navigator.serviceWorker.oncontrollerchange = () => isUntouched() && location.reload();
    registration.waiting.postMessage("take over");
  }
}

/**
 * Call it once all of the page's files are loaded. Gives a key of `texts.offline`.
 * @param {() => boolean} isUntouched Whether the page can be loaded again without losing any work.
 */
export async function saveForOffline(isUntouched) {
  if (!isSecureContext) {
    return "insecure";
  }
  try {
    const registration = await navigator.serviceWorker.register("service-worker.js");
    if (registration.active) {
      takeUpdate(registration, isUntouched);
    } else if (registration.installing) {
      await reaching(registration.installing, "activated");
    }
    return registration.active && (await caches.match("index.html")) ? "saved" : "failed";
  } catch {
    return "failed";
  }
}
