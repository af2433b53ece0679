// The list of children, and one child's recordings.

import { call, headers } from "/shared/api.js";
import { button, confirmed, el, show } from "/shared/dom.js";
import { language, languageSwitch, t, useTexts } from "/shared/texts.js";
import { recordingCard } from "./recording.js";

// The key leaves the address bar, and lasts as long as this tab.
if (location.hash) sessionStorage.key = location.hash.slice(1);
history.replaceState(null, "", "/");
headers.Authorization = `Bearer ${sessionStorage.key}`;

function showError({ message }) {
  document.querySelector("main").prepend(el("p.card.poor", { role: "alert" }, message));
}

async function showChild(setup, code) {
  const recordings = await call("GET", `/children/${code}`);
  const back = button("", t("back"), () => showChildren(setup));
  show(
    "child",
    el("header.bar", {}, el("h1", {}, code), back),
    el("p.soft", {}, t("how")),
    recordings.map((recording) => recordingCard(setup, code, recording)),
  );
}

function childRow(setup, child) {
  const date = new Date(child.time).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
  const forget = async () => {
    if (!(await confirmed(t("forget_sure", child), t("forget"), t("back")))) return;
    await call("DELETE", `/children/${child.code}`);
    await showChildren(setup);
  };
  const open = button(".primary", t("open"), () => showChild(setup, child.code));
  return el(
    "article.card.bar",
    {},
    el("div", {}, el("h2", {}, child.code), el("p.soft", {}, t("child", { ...child, date }))),
    el("div.actions", {}, button("", t("forget"), forget), open),
  );
}

async function showChildren(setup) {
  const children = await call("GET", "/children");
  show(
    "children",
    el("header.bar", {}, el("h1", {}, t("title")), languageSwitch(() => showChildren(setup))),
    children.length ? children.map((child) => childRow(setup, child)) : el("p", {}, t("empty")),
  );
}

addEventListener("unhandledrejection", ({ reason }) => showError(reason));
call("GET", "/setup").then((setup) => {
  useTexts(setup.texts, setup.language);
  return showChildren(setup);
});
