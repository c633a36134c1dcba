// Shows an answer with its picture, reasons and limits, or a problem with its advice.

import { drawCloseUp } from "./close-up.js";
import { element, filled, problemText, showView, texts } from "./view.js";

const TWO_DECIMALS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

/**
 * One of the model's own texts, in the table's words if it has them.
 * @param {string} text
 */
function translated(text) {
  return new Map(Object.entries(texts.model ?? {})).get(text) ?? text;
}

/**
 * @param {string} id
 * @param {string[]} lines
 */
function showList(id, lines) {
  const items = lines.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  element(id).replaceChildren(...items);
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {string} advice
 */
function showVerdict(kind, title, advice) {
  element("verdict").className = kind;
  element("verdict-title").textContent = title;
  element("verdict-advice").textContent = advice;
  element("details").hidden = kind === "problem";
  showView("answer");
}

/**
 * With null, it wipes the last one.
 * @param {import("./close-up.js").CloseUp | null} picture
 */
export function showPicture(picture, boxed = false) {
  const canvas = element("picture");
  if (picture) {
    drawCloseUp(canvas, picture);
  } else {
    canvas.width = canvas.height = 0;
  }
  canvas.setAttribute("aria-label", boxed ? texts.answer.boxed : texts.answer.picture);
  element("figure").hidden = !picture;
  element("check-box").hidden = !boxed;
}

/**
 * @param {string} code
 * @param {import("./close-up.js").CloseUp | null} picture
 */
export function showProblem(code, picture = null) {
  const { title, advice } = problemText(code);
  showPicture(picture);
  showVerdict("problem", title, advice);
}

/**
 * @param {import("./pfdp.js").Model} model
 * @param {import("./pfdp.js").Result | import("./pfdp.js").BurstAnswer} result
 * @param {import("./close-up.js").CloseUp} picture
 */
export function showAnswer(model, result, picture) {
  if (result.code) {
    showProblem(result.code, picture);
    return;
  }
  const [, positive] = model.classes;
  const score = Number(result.score).toLocaleString(texts.language, TWO_DECIMALS);
  const values = { ...result, score, class: translated(positive) };
  const reasons = result.findings.map(({ finding, amount }) =>
    filled(texts.amounts[amount], { finding: translated(finding) }),
  );
  showPicture(picture, result.box !== null);
  showList("reasons", reasons);
  element("reasons-title").hidden = reasons.length === 0;
  showList("limits", [...model.cautions, ...model.limits].map(translated));
  element("score").textContent = filled(texts.answer.score, values);
  element("frames").textContent = "used" in result ? filled(texts.answer.frames, values) : "";

  const label = result.label === positive ? "positive" : "negative";
  const kind = result.uncertain ? "uncertain" : label;
  showVerdict(kind, filled(texts.answer[kind].title, values), texts.answer[kind].advice);
}
