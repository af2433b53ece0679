// A sentence's scores. Each grade has a mark as well as a colour.

import { el } from "/shared/dom.js";
import { play } from "/shared/player.js";
import { t } from "/shared/texts.js";

const MARKS = { good: "✓", fair: "~", poor: "✗", omitted: "–", guessed: "?" };
const TOTALS = ["accuracy", "fluency", "prosody", "completeness"];
const AROUND = 0.08; // seconds played on each side of a word, whose times are approximate

export function showScores(result, wav, { good, poor }) {
  const grade = (score) => (score >= good ? "good" : score >= poor ? "fair" : "poor");

  const gradeOf = (word) => {
    if (word.error === "omitted") return "omitted";
    if (word.guessed) return "guessed";
    return word.error ? "poor" : grade(word.accuracy);
  };

  const phone = ({ phone, accuracy }) =>
    el(`span.phone.${grade(accuracy)}`, {}, phone, el("small", {}, MARKS[grade(accuracy)]));

  const word = (each) => {
    const kind = gradeOf(each);
    const scored = kind !== "omitted" && kind !== "guessed";
    const onclick = () => play(wav, Math.max(each.start - AROUND, 0), each.end + AROUND);
    return el(
      `button.word.${kind}`,
      { type: "button", disabled: kind === "omitted", onclick },
      el("b", { lang: "en" }, each.text),
      el("span.mark", {}, `${MARKS[kind]} ${scored ? Math.round(each.accuracy) : t(`practice.${kind}`)}`),
      scored && el("span.phones", {}, each.phones.map(phone)),
    );
  };

  const total = (name) =>
    el("p.card", {}, el("b", {}, String(Math.round(result[name]))), t(`practice.${name}`));
  const key = (kind) => el(`span.${kind}`, {}, `${MARKS[kind]} ${t(`practice.${kind}`)}`);
  return [
    el("div.words", {}, result.words.map(word)),
    el("p.key", {}, ["good", "fair", "poor"].map(key)),
    el("div.totals", {}, TOTALS.filter((name) => result[name] !== null).map(total)),
    el("p.soft", {}, t("practice.tap")),
  ];
}
