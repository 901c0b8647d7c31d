// Add a day's file to the run, and see its alerts.
import { heading, hint } from "../../../report/assets/core/controls.js";
import { html } from "../../../report/assets/core/dom.js";
import { go } from "../../../report/assets/core/router.js";
import { form } from "../core/dialog.js";
import { change } from "../core/session.js";
import { fileDrop } from "./files.js";

function confirm(source) {
  async function add() {
    await change("update", await source());
    fresh();
    await go("#changes");
  }
  return form([], "Add these rows", add);
}

// Kept between drawings, so that a change made elsewhere does not drop the file.
let drop;
const fresh = () => (drop = fileDrop("New rows, with the same columns", confirm));

export const updateView = {
  name: "add",
  printedAlone: true,
  draw: () =>
    html(
      "div",
      { class: "measure" },
      heading("Add a file"),
      hint(
        "Its rows are coded, the topics learn from them, and you are told what is new. Rows that the run already has are skipped.",
      ),
      drop ?? fresh(),
    ),
};
