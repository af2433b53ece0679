// The runtime's own printable page in a frame, with playback and a way out around it.

import { call } from "/shared/api.js";
import { button, confirmed, el, show } from "/shared/dom.js";
import { play } from "/shared/player.js";
import { t } from "/shared/texts.js";
import { noticeTouches } from "./idle.js";
import { updateVisit, visit, visitPath } from "./visit.js";

/** The items with a changed sound, each with the name that was said. */
function flagged({ grid }) {
  const sounds = Object.values(grid).flatMap((row) => Object.values(row).flatMap((cell) => cell.sounds));
  const changed = sounds.filter(({ verdict }) => ["substituted", "omitted"].includes(verdict));
  return new Map(changed.map(({ result, word }) => [result, word]));
}

/** Resolves when the caregiver has finished. */
export async function showReport() {
  const report = await call("GET", visitPath("/report"));
  const src = `/api${visitPath("/report.html")}`;
  const onload = () => noticeTouches(frame.contentDocument);
  const frame = el("iframe", { src, title: t("report.title"), onload });

  return new Promise((resolve, reject) => {
    const action = (classes, label, act) => button(classes, label, () => act().catch(reject));
    const sure = (name) => confirmed(t(`${name}_sure`), t(name), t("back"));
    const words = [...flagged(report)].map(([item, word]) =>
      action(".play", word, async () => play(await call("GET", visitPath(`/items/${item}/audio`)))),
    );
    const withdraw = action("", t("report.withdraw"), async () => {
      if (!(await sure("report.withdraw"))) return;
      await updateVisit("DELETE", "/consent");
      withdraw.replaceWith(el("span.soft", { role: "status" }, t("report.withdrawn")));
      frame.contentWindow.location.reload();
    });
    const toQuestions = () => frame.contentDocument.getElementById("questions")?.scrollIntoView();
    show(
      "report",
      frame,
      words.length > 0 && el("section.listen", {}, el("h2", {}, t("report.listen")), el("div", {}, words)),
      el(
        "div.actions",
        {},
        visit.code && withdraw,
        button("", t("report.questions"), toQuestions),
        button("", t("report.print"), () => frame.contentWindow.print()),
        action(".primary", t("report.end"), async () => (await sure("report.end")) && resolve()),
      ),
    );
  });
}
