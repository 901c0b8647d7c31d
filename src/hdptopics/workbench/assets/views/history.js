// The bar that is always in view: the last change, Undo, the history, and moves that the model has yet to learn from.
import { button, hint } from "../../../report/assets/core/controls.js";
import { data } from "../../../report/assets/core/data.js";
import { fill, html, theirs } from "../../../report/assets/core/dom.js";
import { capitalised, counted } from "../../../report/assets/core/format.js";
import { closer, openDialog } from "../core/dialog.js";
import { outcome, tell } from "../core/notices.js";
import { change, lastStep, settled } from "../core/session.js";

// Naming the step makes the server refuse if a change that this tab has not seen has come since.
export async function undo() {
  await settled();
  await change("undo", { step: lastStep() }, { recodes: true });
}

function showHistory() {
  const line = ({ time, action, undone }) =>
    html(
      "li",
      { class: undone && "undone" },
      html("span", {}, theirs(capitalised(action)), undone && " (undone)"),
      html(
        "time",
        { class: "faint" },
        new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
      ),
    );
  openDialog("History", [
    hint("Every change is saved in the run's folder at once: ", theirs(data.run.folder)),
    html(
      "ul",
      { class: "history", tabindex: 0, "aria-label": "Changes, newest first" },
      data.run.history.toReversed().map(line),
    ),
    closer("Close"),
  ]);
}

export function historyBar() {
  const undoing = button("Undo", undo, { disabled: !lastStep() });
  addEventListener("stepped", () => (undoing.disabled = !lastStep()));
  const following = button("", () => change("follow", {}, { recodes: true }), { class: "primary" });
  let shown = null;
  addEventListener("drawn", () => {
    const { pending, history } = data.run;
    const last = history.findLast((entry) => !entry.undone);
    if (last && last.step !== shown) tell(last.action);
    shown = last?.step;
    fill(following, `Let similar rows follow your ${counted(pending, "move")}`).hidden = !pending;
  });
  return html(
    "aside",
    { class: "status", "aria-label": "Changes" },
    html("div", { class: "page toolbar" }, undoing, button("History", showHistory), outcome, following),
  );
}
