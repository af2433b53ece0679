// The questionnaire: ask, listen, send, until the server says that it is over.

import { t } from "/shared/texts.js";
import { someoneIsHere } from "./idle.js";
import { listen, openMicrophone } from "./microphone.js";
import { notice, sentences } from "./parts.js";
import { showQuestion } from "./question.js";
import { updateVisit, visit } from "./visit.js";

const MOST_MISSED = 3; // items in a row that were never understood: the child may have left
const ABOUT_THE_WORD = ["wrong_prompt", "low_confidence"];

export async function pause() {
  const options = { resume: [t("pause.resume"), ".primary.large"], finish: [t("pause.finish")] };
  const choice = await notice("pause", t("pause.heading"), t("pause.text"), options);
  if (choice === "finish") await updateVisit("POST", "/finish");
}

/** The pack's sentence for a wrong word would mark the child wrong, so it is not shown. */
function retryHint(repeated) {
  if (!visit.attempts || !visit.reason) return "";
  if (!ABOUT_THE_WORD.includes(visit.reason)) return sentences(visit.feedback);
  return repeated ? "" : t("ask.hint");
}

/** Resolves to a recording, or to the button that was pressed first. */
async function hear(view, repeated) {
  const stop = new AbortController();
  view.chosen.then(() => stop.abort());
  const onstuck = ({ message }) => {
    const help = message === "silent" && !repeated ? ` ${t("ask.hint")}` : "";
    view.advise(t(`microphone.${message}`) + help);
  };
  return (await listen({ signal: stop.signal, onlevel: view.onlevel, onstuck })) ?? view.chosen;
}

/** One attempt at the visit's item. Resolves to `answered`, or to a button. */
async function attempt(setup) {
  const index = visit.item;
  const repeated = setup.items[index].repeat || sessionStorage.helped === String(index);
  const hint = retryHint(repeated);
  if (repeated) {
    const heading = t(visit.attempts ? "ask.again" : "ask.listen");
    const shown = { heading, hint: `${hint} ${t("ask.adult")}`, adult: true };
    const choice = await showQuestion(setup, index, shown).chosen;
    if (choice !== "turn") return choice;
  }
  const heading = t(repeated ? "ask.repeat" : visit.attempts ? "ask.again" : "ask.picture");
  const view = showQuestion(setup, index, { heading, hint });
  const heard = await hear(view, repeated);
  if (typeof heard === "string") return heard;

  view.freeze();
  await updateVisit("POST", `/items/${index}/answer?repeated=${repeated}`, heard);
  if (!visit.reason) someoneIsHere();
  if (visit.item !== index) await view.thank();
  return "answered";
}

export async function questionnaire(setup) {
  let missed = 0;
  while (visit.item !== null) {
    await openMicrophone();
    const index = visit.item;
    const event = await attempt(setup);
    if (event === "help") sessionStorage.helped = index;
    if (event === "skip") await updateVisit("POST", `/items/${index}/skip`);
    if (event === "answered" && visit.item !== index) missed = visit.reason ? missed + 1 : 0;
    if (event === "pause" || (missed === MOST_MISSED && visit.item !== null)) {
      missed = 0;
      await pause();
    }
  }
  const options = { report: [t("done.report"), ".primary.large"] };
  await notice("done", t("done.heading"), t("done.text"), options);
}
