// The child's screen: one picture, and how far they have come. It never shows a verdict.

import { choices, el, show } from "/shared/dom.js";
import { t } from "/shared/texts.js";
import { mascot, meter } from "./parts.js";

const TINTS = 5;
const HOP = [{ scale: 1 }, { scale: 1.06, rotate: "-2deg" }, { scale: 1 }];
const THANKS = 600; // milliseconds

function trail(done, total) {
  const label = t("ask.progress", { number: done + 1, total });
  const range = { "aria-valuenow": done, "aria-valuemax": total, "aria-label": label };
  const track = el("div.track", { role: "progressbar", ...range }, el("i"), mascot());
  track.style.setProperty("--done", done / total);
  return el("header.trail", {}, track, el("b", {}, label));
}

/** With `adult`, it shows the word for the caregiver to say. `chosen` is the button pressed. */
export function showQuestion({ items, language }, index, { heading, hint, adult }) {
  const { picture, text } = items[index];
  const [row, chosen] = choices({
    pause: [t("ask.pause")],
    ...(adult ? { turn: [t("ask.turn"), ".primary.large"] } : { help: [t("ask.help")] }),
    skip: [t("ask.skip")],
  });
  const [level, onlevel] = meter();
  if (!adult) onlevel("waiting");
  const title = el("h1", { "aria-live": "polite" }, heading);
  const advice = el("p.hint", {}, hint);
  const card = el(
    "figure.card",
    {},
    picture && el("img", { src: picture, alt: t("ask.picture_alt"), draggable: "false" }),
    (adult || !picture) && el("figcaption", { lang: language }, text),
  );
  const screen = adult ? "model" : "question";
  const main = show(screen, trail(index, items.length), title, card, level, advice, row);
  Object.assign(main.dataset, { item: index, tint: index % TINTS });

  return {
    chosen,
    onlevel,
    advise(sentence) {
      if (advice.textContent !== sentence) advice.textContent = sentence;
    },
    freeze() {
      onlevel("waiting");
      row.inert = true;
    },
    thank() {
      title.textContent = t("ask.thanks");
      const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
      return card.animate(still ? [] : HOP, { duration: THANKS, easing: "ease-in-out" }).finished;
    },
  };
}
