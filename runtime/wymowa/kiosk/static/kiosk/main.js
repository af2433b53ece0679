// The order of the screens, and what happens when one of them fails.

import { call } from "/shared/api.js";
import { setLanguage, t, useTexts } from "/shared/texts.js";
import { checkMicrophone } from "./check.js";
import { resetWhenIdle } from "./idle.js";
import { MicrophoneError } from "./microphone.js";
import { notice } from "./parts.js";
import { practice } from "./practice.js";
import { showReport } from "./report.js";
import { pause, questionnaire } from "./screening.js";
import { beginVisit, hasVisit, reset, updateVisit, visit } from "./visit.js";
import { home, introduction } from "./welcome.js";

async function run(setup) {
  const resumed = hasVisit();
  if (resumed) setLanguage((await updateVisit("GET")).language);
  while (!hasVisit()) {
    const choice = await home(setup);
    if (choice === "practice") return practice(setup);
    const details = choice === "screening" && (await introduction(setup));
    if (details) await beginVisit(details);
  }
  if (visit.item !== null) {
    if (resumed && (sessionStorage.checked || !navigator.userActivation.hasBeenActive)) await pause();
    if (visit.item !== null && !sessionStorage.checked) await checkMicrophone();
    sessionStorage.checked = true;
    await questionnaire(setup);
  }
  await showReport();
}

/** Resolves to whether to try again. Part-way through, that leads to the pause and its report. */
async function explain(error) {
  if (error.status === 404) return false; // the visit has ended
  const options = { again: [t("again"), ".primary.large"] };
  if (!sessionStorage.checked) options.leave = [t("back"), ".large"];
  const microphone = error instanceof MicrophoneError;
  if (!microphone) console.error(error);
  const heading = t(microphone ? "microphone.heading" : "error.heading");
  const text = t(microphone ? `microphone.${error.message}` : "error.text");
  return (await notice("problem", heading, text, options)) === "again";
}

const setup = await call("GET", "/setup");
const languages = Object.entries(setup.languages).map(([code, { texts }]) => [code, texts]);
useTexts(Object.fromEntries(languages), setup.language);
resetWhenIdle(setup.idle_seconds);
while (await run(setup).then(() => false, explain));
await reset();
