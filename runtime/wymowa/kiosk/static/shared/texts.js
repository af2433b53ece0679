// The sentences of the chosen language. They come from the server's template files.

import { el } from "./dom.js";

let all = {};

export const language = () => document.documentElement.lang;

export function useTexts(texts, preferred) {
  all = texts;
  setLanguage(preferred in texts ? preferred : Object.keys(texts)[0]);
}

export function setLanguage(code) {
  document.documentElement.lang = code;
  document.title = t("title");
}

export function t(name, fields = {}) {
  return all[language()][name].replace(/\{(\w+)\}/g, (_, field) => fields[field]);
}

export function languageSwitch(changed) {
  const option = (code) => {
    const onclick = () => {
      setLanguage(code);
      changed();
    };
    const pressed = String(code === language());
    return el("button", { lang: code, "aria-pressed": pressed, onclick }, all[code].language);
  };
  return el("nav.languages", {}, Object.keys(all).map(option));
}
