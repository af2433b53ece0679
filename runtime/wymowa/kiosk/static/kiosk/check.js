// The microphone check, judged by the same quality gate as the child's answers.

import { call } from "/shared/api.js";
import { el, show } from "/shared/dom.js";
import { language, t } from "/shared/texts.js";
import { listen, openMicrophone } from "./microphone.js";
import { mascot, meter, notice, sentences } from "./parts.js";
import { visit } from "./visit.js";

async function tryOnce() {
  const [level, onlevel] = meter();
  show(
    "check",
    mascot(),
    el("h1", {}, t("check.heading")),
    el("p.lead", {}, t("check.ask")),
    el("p.card.phrase", {}, t("check.phrase")),
    level,
  );
  await openMicrophone();
  return call("POST", `/microphone?language=${language()}`, await listen({ onlevel }));
}

export async function checkMicrophone() {
  for (;;) {
    const { ok, feedback } = await tryOnce();
    if (ok) {
      // The code is here too, for a caregiver who leaves before the report.
      const kept = visit.code && t("note.code", visit);
      return notice("ready", t("check.good"), kept, { go: [t("check.start"), ".primary.large"] });
    }
    const options = { again: [t("again"), ".primary.large"], go: [t("check.anyway"), ".large"] };
    if ((await notice("fault", t("check.heading"), sentences(feedback), options)) === "go") return;
  }
}
