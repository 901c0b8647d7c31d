// What the workbench has to say: the outcome of a change, a mistake, and the progress of long work.
import { button } from "../../../report/assets/core/controls.js";
import { fill, html } from "../../../report/assets/core/dom.js";
import { capitalised, number } from "../../../report/assets/core/format.js";

export const outcome = html("span", { role: "status", dir: "auto" });
const problem = html("div", { class: "notice problem", role: "alert", hidden: true });
const work = html("div", { class: "notice", role: "status", hidden: true });
const [stage, meter] = [html("span"), html("progress", { "aria-label": "Progress" })];
document.body.append(html("div", { class: "notices" }, problem, fill(work, stage, meter)));

export function tell(action, ...more) {
  problem.hidden = true;
  fill(outcome, capitalised(action), more);
}

function complain(message) {
  fill(
    problem,
    html("span", { dir: "auto" }, message),
    button("Close", () => (problem.hidden = true)),
  ).hidden = false;
}

/** `progress` has a `stage`, and how much is `done` of what `total`, if that is known. */
export function showWork(progress) {
  work.hidden = !progress;
  if (!progress) return;
  fill(stage, capitalised(progress.stage), progress.done > 0 && !progress.total && ` (${number(progress.done)})`, "…");
  if (progress.total) meter.value = progress.done / progress.total;
  else meter.removeAttribute("value");
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason.message);
});
