// One row, whole, with what is known of it.
import { badge } from "../../../report/assets/core/controls.js";
import { data } from "../../../report/assets/core/data.js";
import { html, theirs } from "../../../report/assets/core/dom.js";
import { roundPercent } from "../../../report/assets/core/format.js";

function certainty(row) {
  if (row.topic === null) return badge(`no topic: ${row.status.replaceAll("_", " ")}`, "");
  if (row.decided) return badge("your choice", "news");
  return row.unsure
    ? badge(`unsure, ${roundPercent(row.confidence)}`, "warning")
    : html("span", {}, `${roundPercent(row.confidence)} sure`);
}

function otherColumns(row) {
  const { text, id, date, group } = data.run.roles;
  const cells = Object.entries(row.cells).filter(
    ([name, value]) => value && ![...text, id, date, group].includes(name),
  );
  return (
    cells.length > 0 &&
    html(
      "details",
      {},
      html("summary", {}, "Other columns"),
      html(
        "dl",
        {},
        cells.map(([name, value]) => [html("dt", {}, theirs(name)), html("dd", {}, theirs(value))]),
      ),
    )
  );
}

export const aboutRow = (row, ...controls) =>
  html(
    "div",
    { class: "meta about-row" },
    controls,
    certainty(row),
    theirs([`Row ${row.id}`, row.date, row.group].filter(Boolean).join(" · ")),
    otherColumns(row),
  );
