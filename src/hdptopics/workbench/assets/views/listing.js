// A list of rows with its filters, a page at a time. Rows are moved from here.
import { button, toolbar } from "../../../report/assets/core/controls.js";
import { topicOf } from "../../../report/assets/core/data.js";
import { fill, html } from "../../../report/assets/core/dom.js";
import { counted, number } from "../../../report/assets/core/format.js";
import { shortcut } from "../../../report/assets/core/keys.js";
import { route, setParams } from "../../../report/assets/core/router.js";
import { stems } from "../../../report/assets/core/words.js";
import { colourOf, passage, phrasesOf, topicLink } from "../../../report/assets/views/parts.js";
import { get } from "../core/api.js";
import { pickTopic } from "../core/picker.js";
import { selection } from "../core/selection.js";
import { change } from "../core/session.js";
import { download } from "./downloads.js";
import { filters } from "./filters.js";
import { aboutRow } from "./row.js";

const PAGE = 40;

function move(rows, likely, done = () => {}) {
  pickTopic(`Move ${counted(rows.length, "row")} to`, { likely }, (topic) =>
    change("move", { rows, topic }).then(done),
  );
}

const ticked = selection("row", (rows, clear) =>
  button("Move to…", () => move(rows, [], clear), { class: "primary", ...shortcut("m") }),
);

function item(row, phrases, ownTopic) {
  const topic = topicOf(row.topic);
  const mover = button("Move", () => move([row.row], row.runners_up), {
    class: "quiet",
    "data-key": `move-${row.row}`,
    "aria-label": `Move row ${row.id}`,
  });
  return html(
    "li",
    { class: topic && colourOf(topic), "data-row": row.row },
    html("span", { class: "pick" }, ticked.checkbox(row.row, `Select row ${row.id}`)),
    html("div", {}, passage(row.text, phrases), aboutRow(row, topic && !ownTopic && topicLink(topic.id))),
    mover,
  );
}

function tally({ total, query }) {
  const moveAll = () =>
    pickTopic(`Move ${counted(total, "row")} to`, {}, (topic) =>
      change("move_all", { topic, total }, { filters: query }),
    );
  const offers = [
    ["Move them all", moveAll],
    ["Download them", () => download("rows.xlsx", query)],
  ];
  return html(
    "p",
    { class: "meta tally" },
    html("span", { role: "status" }, counted(total, "row"), query.meaning && " nearest in meaning"),
    total > 0 && offers.map(([label, act]) => button(label, act, { class: "quiet" })),
  );
}

function pager(page, total, turn) {
  const last = Math.ceil(total / PAGE) - 1;
  return (
    last > 0 &&
    toolbar(
      button("Earlier rows", () => turn(page - 1), { disabled: page === 0 }),
      html("span", { class: "faint" }, `Page ${number(page + 1)} of ${number(last + 1)}`),
      button("More rows", () => turn(page + 1), { disabled: page === last }),
    )
  );
}

// A word that no row has may be half typed. A page that has emptied, as its rows moved away, gives way to the last.
async function fetchPage(query, page) {
  const found = await get("rows", { ...query, offset: page * PAGE, limit: PAGE });
  if (!found.total && /[\p{L}\p{N}]$/u.test(query.words ?? ""))
    return fetchPage({ ...query, words: `${query.words}*` }, page);
  return found.rows.length || !page
    ? { ...found, query, page }
    : fetchPage(query, Math.max(0, Math.ceil(found.total / PAGE) - 1));
}

function queryOf(params, topic, order) {
  const { unsure, group, since, until, by } = params;
  const search = (params.within ?? params.q)?.trim();
  const meant = search && by === "meaning";
  return { topic, unsure, group, since, until, [meant ? "meaning" : "words"]: search, order: params.order ?? order };
}

/** The filters, and the rows that pass them. `alsoShow(found)` is told of each answer. */
export async function rowList({ topic, order, alsoShow }) {
  const box = html("div");
  let requests = 0;
  async function show() {
    const request = ++requests;
    const { params } = route();
    const found = await fetchPage(queryOf(params, topic?.id ?? params.topic, order), Number(params.page) || 0);
    if (request !== requests) return;
    const { query } = found;
    const phrases = query.words ? stems(query.words).map((each) => [each]) : topic ? phrasesOf(topic) : [];
    const turn = (page) => apply({ page }).then(() => box.scrollIntoView());
    fill(
      box,
      tally(found),
      html(
        "ul",
        { class: "texts rows" },
        found.rows.map((row) => item(row, phrases, topic)),
      ),
      pager(found.page, found.total, turn),
    );
    alsoShow?.(found);
  }
  function apply(values) {
    setParams({ page: null, ...values });
    return show();
  }
  await show();
  return [filters(route().params, apply, { order, searchBox: Boolean(topic) }), box, ticked.bar];
}

export async function rowsOfTopic(topic) {
  return html("section", { class: "part", "aria-label": "Rows" }, await rowList({ topic, order: "typical" }));
}
