// The controls that narrow and order a list of rows. Their values live in the address.
import { choices, field, select } from "../../../report/assets/core/controls.js";
import { data } from "../../../report/assets/core/data.js";
import { html } from "../../../report/assets/core/dom.js";

const SEARCHES = [
  ["words", "By words"],
  ["meaning", "By meaning"],
];
const ORDERS = [
  ["typical", "Most typical"],
  ["unsure", "Least sure"],
  ["row", "As in the file"],
];

/** `apply(values)` is told what changed. With no default `order`, the rows come nearest in meaning first. */
export function filters(params, apply, { order, searchBox }) {
  const input = (key, attributes, read = (target) => target.value) =>
    html("input", { "data-key": key, ...attributes, oninput: ({ target }) => apply({ [key]: read(target) }) });
  const date = (label, key) => field(label, input(key, { type: "date", value: params[key], max: "9999-12-31" }));
  const groups = data.groups && [["", "All groups"], ...data.groups.names.toSorted().map((name) => [name, name])];
  return html(
    "div",
    { class: "toolbar filters" },
    choices("Order of rows", order ? ORDERS : [["", "Nearest"], ...ORDERS], params.order ?? order, (chosen) =>
      apply({ order: chosen }),
    ),
    field(
      "Only unsure",
      input("unsure", { type: "checkbox", checked: Boolean(params.unsure) }, (target) => target.checked),
    ),
    searchBox &&
      input("within", {
        type: "search",
        value: params.within,
        placeholder: "Search this topic",
        "aria-label": "Search this topic",
      }),
    groups &&
      field(
        data.run.roles.group,
        select("group", groups, params.group, (group) => apply({ group })),
      ),
    data.run.roles.date && html("span", { class: "dates-filter" }, date("From", "since"), date("to", "until")),
  );
}

export const searchChoice = (params, apply) =>
  data.run.encoder !== "none" && choices("Kind of search", SEARCHES, params.by ?? "words", (by) => apply({ by }));
