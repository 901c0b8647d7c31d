// Take in a file: drop it, see its first rows, and say how to read it if that was not found.
import { hint, table } from "../../../report/assets/core/controls.js";
import { fill, html, theirs } from "../../../report/assets/core/dom.js";
import { post, upload } from "../core/api.js";
import { listField, problem, textField } from "../core/dialog.js";

const DATE_ORDERS = [
  ["", "Find out"],
  ["dmy", "dmy: 31/12/2024"],
  ["mdy", "mdy: 12/31/2024"],
  ["ymd", "ymd: 24/12/31"],
];

function previewTable({ columns, rows, notes }) {
  const cell = (text) => html("div", { dir: "auto" }, text);
  return [
    html(
      "div",
      { class: "preview", tabindex: 0, role: "region", "aria-label": "The first rows" },
      table(
        columns.map((name) => theirs(name)),
        rows.map((row) => row.map(cell)),
      ),
    ),
    notes.map((note) => hint(note)),
  ];
}

// These are the settings that the server's messages name, when a file is ambiguous.
function readingForm(onchange) {
  const found = { placeholder: "Find out" };
  return html(
    "form",
    { class: "fields", onchange },
    listField("Date order", "date_order", DATE_ORDERS),
    textField("Sheet", "sheet", found),
    textField("Header", "header", { ...found, type: "number", min: 0 }, "Its row, or 0 for none"),
    textField("Format", "format", found, "Such as csv or lines"),
    textField("Delimiter", "delimiter", found),
    textField("Encoding", "encoding", found, "Such as cp1252"),
  );
}

/** A place to drop a file. Under its preview comes `next(source, preview)`, where `source()` tells the server of it. */
export function fileDrop(prompt, next) {
  const [shown, below, name] = [html("div"), html("div"), html("b", { dir: "auto" }, prompt)];
  const reading = readingForm(({ target }) => target.name === "date_order" || show(file));
  const settings = html("details", { hidden: true }, html("summary", {}, "How to read the file"), reading);
  let file;
  async function source() {
    const values = Object.fromEntries(new FormData(reading));
    return { ...values, header: values.header && Number(values.header), ...(await file) };
  }
  async function show(uploaded) {
    file = uploaded;
    fill(shown, hint("Reading the file…"));
    fill(below);
    try {
      const preview = await post("preview", await source());
      fill(shown, previewTable(preview));
      fill(below, next(source, preview));
    } catch (error) {
      fill(shown, problem(error.message));
      settings.open = true;
    }
    settings.hidden = false;
  }
  function take({
    target: {
      files: [chosen],
    },
  }) {
    if (!chosen) return;
    fill(name, chosen.name);
    reading.reset();
    show(upload(chosen));
  }
  // The input covers the zone, unseen, so the browser itself handles a drop, a click and the keyboard.
  const zone = html(
    "label",
    { class: "drop" },
    name,
    html("span", { class: "faint" }, "Drop a file here, or click to choose one"),
    html("input", { type: "file", onchange: take }),
  );
  return html("div", {}, zone, shown, settings, below);
}
