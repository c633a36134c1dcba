// Finds the page's elements and texts, and shows one of its views at a time.

/**
 * @param {string} id
 * @returns {any}
 */
export function element(id) {
  return document.getElementById(id);
}

/** @type {typeof import("./texts.json")} */
export const texts = JSON.parse(element("texts").textContent);

/**
 * Puts values in place of the {names} in a text.
 * @param {string} text
 * @param {Record<string, unknown>} values
 */
export function filled(text, values) {
  return text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * The title and advice for a problem's code.
 * @param {string} code
 */
export function problemText(code) {
  return texts.problems[/** @type {keyof typeof texts.problems} */ (code)];
}

/**
 * Moves the focus too, so that a screen reader announces the view.
 * @param {string} id
 */
export function showView(id) {
  for (const view of document.querySelectorAll("section")) {
    view.hidden = view.id !== id;
  }
  element(id).querySelector("h1").focus();
  scrollTo(0, 0);
}
