// The first screen, when there is no run yet: from a file to a fit.
import { hint, part } from "../../../report/assets/core/controls.js";
import { fill, html, theirs } from "../../../report/assets/core/dom.js";
import { form, listField, textField } from "../core/dialog.js";
import { send } from "../core/session.js";
import { fileDrop } from "./files.js";

const ROLES = [
  ["date", "Date", "For trends over time"],
  ["group", "Group", "To compare, such as regions"],
  ["id", "Id", "What names each row"],
  ["weight", "Weight", "Survey weights"],
];
const ENCODERS = [
  ["auto", "Meaning (best)"],
  ["fast", "Meaning (faster)"],
  ["none", "Words alone"],
];

function textColumns({ columns, text }) {
  const option = (name) =>
    html(
      "label",
      {},
      html("input", { type: "checkbox", name: "text", value: name, checked: name === text }),
      theirs(name),
    );
  return html(
    "fieldset",
    {},
    html("legend", {}, "Which column holds the texts? Several are joined."),
    columns.map(option),
  );
}

function settings(source, preview, fitted) {
  const role = ([name, label, help]) => listField(label, name, [["", "None"], ...preview.columns], help);
  const count = textField(
    "Topics",
    "topics",
    { type: "number", min: 1, placeholder: "Find out" },
    "You can change it later",
  );
  const encoder = listField("Read by", "encoder", ENCODERS, "Meaning finds better topics");
  async function fit(values) {
    await send("fit", {
      ...Object.fromEntries(values),
      text: values.getAll("text"),
      topics: Number(values.get("topics")) || null,
      ...(await source()),
    });
    await fitted();
  }
  return part(
    "Columns",
    form([textColumns(preview), html("div", { class: "fields" }, ROLES.map(role), count, encoder)], "Find topics", fit),
  );
}

export function welcome(fitted) {
  fill(
    document.querySelector("header"),
    html(
      "div",
      {},
      html("h1", {}, "Find the topics in your texts"),
      html("p", {}, "Survey answers, tickets, reviews or articles. They stay on this computer."),
    ),
  );
  fill(
    document.querySelector("main"),
    html("h2", {}, "Choose a file"),
    hint(
      "A CSV, Excel, JSON or Parquet file with one text in each row, a text file with one on each line, or an export of mail or papers.",
    ),
    fileDrop("Your texts", (source, preview) => settings(source, preview, fitted)),
  );
}
