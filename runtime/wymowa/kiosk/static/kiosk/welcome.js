// The first screen, and what the caregiver reads and gives before a screening.

import { button, choices, el, show } from "/shared/dom.js";
import { language, languageSwitch, t } from "/shared/texts.js";
import { mascot } from "./parts.js";

const AGES = [3, 4, 5, 6, 7, 8, 9, 10];

/** Resolves to `screening`, `practice`, or `home` to be shown again in another language. */
export function home({ items, credit }) {
  const [row, chosen] = choices({
    screening: [t("home.start"), ".primary.large"],
    practice: [t("home.practice"), ".large"],
  });
  const pictures = items.filter((item) => item.picture).slice(0, 3);
  return new Promise((resolve) => {
    chosen.then(resolve);
    show(
      "home",
      el("header.bar", {}, el("b.brand", {}, mascot(), t("title")), languageSwitch(() => resolve("home"))),
      el("div.fan", {}, pictures.map((item) => el("img", { src: item.picture, alt: "" }))),
      el("h1", {}, t("home.heading")),
      el("p.lead", {}, t("home.lead")),
      row,
      el("footer", {}, el("p", {}, t("home.offline")), el("small", {}, credit)),
    );
  });
}

function consentCard(box) {
  return el(
    "section.card.consent",
    {},
    el("h2", {}, t("consent.heading")),
    el("label", {}, box, el("span", {}, t("consent.text"))),
    el("p.soft", {}, t("consent.optional")),
  );
}

/** Resolves to what a new visit needs, or to null. Neither the age nor consent has a default. */
export function introduction({ languages, keeps }) {
  return new Promise((resolve) => {
    let age;
    const box = el("input", { type: "checkbox", autocomplete: "off" });
    const next = button(".primary.large", t("next"), () => {
      resolve({ age, language: language(), consent: box.checked });
    });
    next.disabled = true;
    const option = (years) => {
      const onchange = () => {
        age = years;
        next.disabled = false;
      };
      return el("label", {}, el("input", { type: "radio", name: "age", onchange }), String(years));
    };
    const limits = languages[language()].limits.map((text) => el("li", {}, text));
    show(
      "introduction",
      el("h1", {}, t("intro.heading")),
      el(
        "div.columns",
        {},
        el("section.card", {}, el("p", {}, t("intro.what")), el("p", {}, t("intro.how")), !keeps && el("p", {}, t("intro.private"))),
        el("section.card", {}, el("h2", {}, t("intro.limits")), el("ul", {}, limits)),
      ),
      keeps && consentCard(box),
      el("fieldset.ages", {}, el("legend", {}, t("intro.age")), AGES.map(option)),
      el("div.actions", {}, button(".large", t("back"), () => resolve(null)), next),
    );
  });
}
