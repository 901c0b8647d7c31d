// Analyses that take a while, and so are run on request: effects and stability.
import { button, hint, part } from "../../../report/assets/core/controls.js";
import { data } from "../../../report/assets/core/data.js";
import { go } from "../../../report/assets/core/router.js";
import { closer, form, listField, openDialog } from "../core/dialog.js";
import { change } from "../core/session.js";

export function showAnalyses() {
  const columns = data.run.columns.filter((name) => !data.run.roles.text.includes(name));
  async function effects(values) {
    await change("effects", { by: values.get("by"), adjust: values.getAll("adjust").filter(Boolean) });
    dialog.close();
    await go("#effects");
  }
  async function stability() {
    dialog.close();
    await change("stability");
    await go("#overview");
  }
  const dialog = openDialog("Analyse", [
    columns.length > 0 &&
      part(
        "Effects",
        hint("Which topics go with a rating, a group or a date?"),
        form(
          [listField("By", "by", columns), listField("Allowing for", "adjust", [["", "Nothing"], ...columns])],
          "Find effects",
          effects,
        ),
      ),
    part(
      "Stability",
      hint("Fit again several times, and mark the topics that may be accidents. It may take some minutes."),
      button("Check stability", stability),
      " ",
      closer("Close"),
    ),
  ]);
}
