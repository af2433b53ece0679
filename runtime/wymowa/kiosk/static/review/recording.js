// One recording's card. A label can be saved only after the recording has been heard.

import { call } from "/shared/api.js";
import { button, el } from "/shared/dom.js";
import { play } from "/shared/player.js";
import { t } from "/shared/texts.js";
import { chosenTokens, modelTokens, soundChoice } from "./sounds.js";

const written = (tokens) => tokens.filter(Boolean).join(" ");

export function recordingCard(setup, code, { take, names, repeated, result, review }) {
  const path = `/children/${code}/${take}`;
  const model = modelTokens(setup, result);
  const sounds = el("div.sounds", { onchange: edited });
  const status = el("p.status", { role: "status" });
  const list = `names-${take}`;
  const name = el("input", { list, autocomplete: "off", "aria-label": t("name") });
  let heard = false;
  let word = null; // the prompt and its phones, as the server spells them

  const attempt = (act) => () => act().catch(({ message }) => tell("poor", message));

  function tell(tone, text) {
    status.className = `status ${tone}`;
    status.textContent = text;
    save.disabled = !(heard && word && chosenTokens(sounds));
    reject.disabled = !heard;
    agree.disabled = !heard || !model.length || word?.expected.join() !== result.expected.join();
  }

  function tellSaved() {
    if (!review) tell("omitted", t("unreviewed"));
    else if (!review.prompt) tell("omitted", t("rejected"));
    else tell("good", t("saved", { said: written(review.said) }));
  }

  function edited() {
    tell("fair", t("unsaved"));
  }

  function offer(tokens = []) {
    sounds.replaceChildren(...word.expected.map((phone, at) => soundChoice(setup, phone, tokens[at])));
  }

  async function spell() {
    const prompt = name.value;
    word = null;
    sounds.replaceChildren();
    edited();
    const spelt = await call("GET", `/phones?${new URLSearchParams({ prompt })}`);
    if (name.value !== prompt) return;
    word = spelt;
    offer(word.prompt === review?.prompt ? review.said : []);
    edited();
  }

  async function send(correction) {
    review = await call("PUT", `${path}/review`, correction);
    tellSaved();
  }

  async function listen() {
    if (!(await play(await call("GET", `${path}/audio`))) || heard) return;
    heard = true;
    await spell();
    tellSaved();
  }

  const save = button(".primary", t("save"), attempt(() => send({ prompt: word.prompt, said: chosenTokens(sounds) })));
  const reject = button("", t("reject"), attempt(() => send({ prompt: null })));
  const agree = button("", t("agree"), () => {
    offer(model);
    edited();
  });
  name.value = review?.prompt ?? result.words.join(" ");
  name.addEventListener("change", attempt(spell));
  tellSaved();

  return el(
    "article.card",
    { "data-take": take },
    el(
      "div.bar",
      {},
      el("div.actions", {}, button(".play", t("play"), attempt(listen)), name, repeated && el("small", {}, t("repeated"))),
      status,
    ),
    el("datalist", { id: list }, [...new Set(names)].map((value) => el("option", { value }))),
    sounds,
    el(
      "div.bar.verdict",
      {},
      el("p.soft", {}, model.length ? t("model", { heard: written(model) }) : t("model_retry")),
      el("div.actions", {}, agree, reject, save),
    ),
  );
}
