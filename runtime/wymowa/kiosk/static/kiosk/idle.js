// Resets the kiosk when it is left alone, after a warning.

import { call } from "/shared/api.js";
import { choices, el } from "/shared/dom.js";
import { t } from "/shared/texts.js";
import { hasVisit, reset, visitPath } from "./visit.js";

const WARNING = 30; // seconds

let last = null; // when someone was last here; null on a page that nobody has touched

/** A touch, or an answer that was understood. A room's chatter must not hold a visit open. */
export function someoneIsHere() {
  last = performance.now();
}

export function noticeTouches(target) {
  for (const type of ["pointerdown", "keydown", "input", "wheel"]) {
    target.addEventListener(type, someoneIsHere, { capture: true, passive: true });
  }
}

export function resetWhenIdle(seconds) {
  const warning = el("dialog.idle");
  document.body.append(warning);
  noticeTouches(document);
  if (hasVisit()) someoneIsHere();

  const clock = setInterval(() => {
    const left = last === null ? seconds : seconds - (performance.now() - last) / 1000;
    if (left <= 0) {
      clearInterval(clock);
      reset();
    } else if (left > Math.min(WARNING, seconds / 2)) {
      warning.close();
    } else if (!warning.open && document.querySelector("main").dataset.screen !== "home") {
      const [row] = choices({ stay: [t("idle.stay"), ".primary.large"] });
      warning.replaceChildren(el("p", {}, t("idle.text")), row);
      warning.showModal();
    }
  }, 500);

  // The server forgets a visit that no page asks about.
  const remind = () => hasVisit() && call("GET", visitPath()).catch(console.warn);
  setInterval(remind, (seconds * 1000) / 4);
}
