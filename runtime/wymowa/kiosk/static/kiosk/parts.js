// Pieces that several screens share.

import { choices, el, show } from "/shared/dom.js";
import { t } from "/shared/texts.js";

export const mascot = () => el("img.mascot", { src: "/shared/mascot.svg", alt: "" });

export const sentences = (feedback) => feedback.map((each) => each.text).join(" ");

/** Shows whether the microphone is listening, and how loud it is. */
export function meter() {
  const label = el("span");
  const bars = el("span.bars", {}, Array.from({ length: 5 }, () => el("i")));
  const node = el("div.meter", {}, bars, label);
  const update = (state, level = 0) => {
    node.style.setProperty("--level", level.toFixed(2));
    if (node.dataset.state === state) return;
    node.dataset.state = state;
    label.textContent = t(`microphone.${state === "hearing" ? "listening" : state}`);
  };
  update("paused");
  return [node, update];
}

/** A screen with a heading, some text and buttons. Resolves to the one that is chosen. */
export function notice(screen, heading, text, options) {
  const [row, chosen] = choices(options);
  show(screen, mascot(), el("h1", {}, heading), el("p.lead", {}, text), row);
  return chosen;
}
