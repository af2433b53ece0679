// One choice for each phone of a word: right, left out, or what stood in its place.

import { el } from "/shared/dom.js";
import { t } from "/shared/texts.js";

const UNDECIDED = "?";

function describe({ spelling, distortions }, phone) {
  const kind = ["interdental", "lateral"].find((each) => distortions[phone]?.includes(each));
  if (kind) return `${phone} (${t(kind)})`;
  return phone in spelling ? `${spelling[phone]} /${phone}/` : phone;
}

/** The model's verdicts as tokens, with a question mark wherever it gave none. */
export function modelTokens({ screened }, { sounds }) {
  return sounds.map(({ target, realised, verdict }) => {
    if (verdict === "substituted") return `[${realised}]`;
    if (verdict === "omitted") return "";
    return verdict === "correct" || !screened.includes(target) ? target : UNDECIDED;
  });
}

/** A screened phone starts undecided: the model's verdict is never filled in unasked. */
export function soundChoice(setup, target, token) {
  const option = (value, label) => el("option", { value }, label);
  const others = setup.substitutes.filter((phone) => phone !== target);
  const select = el(
    "select",
    {},
    option(UNDECIDED, t("choose")),
    option(target, t("correct")),
    option("", t("omitted")),
    others.map((phone) => option(`[${phone}]`, `→ ${describe(setup, phone)}`)),
    option(`[${target}]`, t("distorted")),
  );
  const screened = setup.screened.includes(target);
  select.value = token ?? (screened ? UNDECIDED : target);
  return el(screened ? "label.screened" : "label", {}, el("b", {}, describe(setup, target)), select);
}

/** What the choices in `node` say, or null until all are made. */
export function chosenTokens(node) {
  const tokens = [...node.querySelectorAll("select")].map((select) => select.value);
  return tokens.length && !tokens.includes(UNDECIDED) ? tokens : null;
}
