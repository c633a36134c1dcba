// Serves the page from a saved copy. A version is saved whole or not at all, so files of two are never mixed.

const VERSION = {{ version | tojson }};
// Each file's digest. A file that is missing, half uploaded or stale on the server fails the whole version.
const DIGESTS = {{ digests | tojson }};
// Several folders on one site share its caches.
const PREFIX = `pfdp ${registration.scope} `;
const CACHE = PREFIX + VERSION;

async function save() {
  const downloads = Object.entries(DIGESTS).map(async ([name, integrity]) => {
    const response = await fetch(name, { integrity, cache: "no-cache" });
    // A copy, since a page may not be opened from a response that the server redirected.
    return [name, new Response(await response.blob(), { headers: response.headers })];
  });
  const files = await Promise.all(downloads);
  const cache = await caches.open(CACHE);
  await Promise.all(files.map(([name, response]) => cache.put(name, response)));
}

async function dropOtherVersions() {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

async function respond(request) {
  // Another app on the same site may have wiped the copy. Without a network this fails, as the request then will.
  if (request.mode === "navigate" && !(await caches.has(CACHE))) {
    await save().catch(() => null);
  }
  const [address] = request.url.split(/[?#]/);
  const saved = await caches.match(address === registration.scope ? "index.html" : address, { cacheName: CACHE });
  return saved ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(save()));
addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));
addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
addEventListener("message", () => skipWaiting());
