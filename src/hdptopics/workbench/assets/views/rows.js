// Lists of rows: all of a topic's, or any that a search finds. Rows are moved from here.
import { descending, sum } from "../../../report/assets/core/arrays.js";
import { button, firstOf, heading, hint, part, toolbar } from "../../../report/assets/core/controls.js";
import { topicOf } from "../../../report/assets/core/data.js";
import { fill, html } from "../../../report/assets/core/dom.js";
import { counted, number } from "../../../report/assets/core/format.js";
import { shortcut } from "../../../report/assets/core/keys.js";
import { link, redraw, route, setParams } from "../../../report/assets/core/router.js";
import { searchTopics } from "../../../report/assets/core/search.js";
import { stems } from "../../../report/assets/core/words.js";
import { colourOf, passage, phrasesOf, topicLink, topicName } from "../../../report/assets/views/parts.js";
import { get } from "../core/api.js";
import { pickTopic } from "../core/picker.js";
import { selection } from "../core/selection.js";
import { change } from "../core/session.js";
import { download } from "./downloads.js";
import { filters, searchChoice } from "./filters.js";
import { aboutRow } from "./row.js";

const PAGE = 40;
const NO_TOPIC = "-1";
const FIRST_TOPICS = 15;

function move(rows, likely, done = () => {}) {
  pickTopic(`Move ${counted(rows.length, "row")} to`, { likely }, (topic) => change("move", { rows, topic }).then(done));
}

const ticked = selection("row", (rows, clear) => button("Move to…", () => move(rows, [], clear), { class: "primary", ...shortcut("m") }));

function item(row, phrases, ownTopic) {
  const topic = topicOf(row.topic);
  const mover = button("Move", () => move([row.row], row.runners_up), { class: "quiet", "data-key": `move-${row.row}`, "aria-label": `Move row ${row.id}` });
  return html("li", { class: topic && colourOf(topic), "data-row": row.row },
    html("span", { class: "pick" }, ticked.checkbox(row.row, `Select row ${row.id}`)),
    html("div", {}, passage(row.text, phrases), aboutRow(row, topic && !ownTopic && topicLink(topic.id))), mover);
}

function tally({ total, query }) {
  const moveAll = () => pickTopic(`Move ${counted(total, "row")} to`, {}, (topic) => change("move_all", { topic, total }, { filters: query }));
  const offers = [["Move them all", moveAll], ["Download them", () => download("rows.xlsx", query)]];
  return html("p", { class: "meta tally" }, html("span", { role: "status" }, counted(total, "row"), query.meaning && " nearest in meaning"),
    total > 0 && offers.map(([label, act]) => button(label, act, { class: "quiet" })));
}

function pager(page, total, turn) {
  const last = Math.ceil(total / PAGE) - 1;
  return last > 0 && toolbar(button("Earlier rows", () => turn(page - 1), { disabled: page === 0 }),
    html("span", { class: "faint" }, `Page ${number(page + 1)} of ${number(last + 1)}`),
    button("More rows", () => turn(page + 1), { disabled: page === last }));
}

// A word that no row has may be half typed. A page that has emptied, as its rows moved away, gives way to the last.
async function fetchPage(query, page) {
  const found = await get("rows", { ...query, offset: page * PAGE, limit: PAGE });
  if (!found.total && /[\p{L}\p{N}]$/u.test(query.words ?? "")) return fetchPage({ ...query, words: `${query.words}*` }, page);
  return found.rows.length || !page ? { ...found, query, page } : fetchPage(query, Math.max(0, Math.ceil(found.total / PAGE) - 1));
}

function queryOf(params, topic, order) {
  const { unsure, group, since, until, by } = params;
  const search = (params.within ?? params.q)?.trim();
  const meant = search && by === "meaning";
  return { topic, unsure, group, since, until, [meant ? "meaning" : "words"]: search, order: params.order ?? order };
}

/** The filters, and the rows that pass them. `alsoShow(found)` is told of each answer. */
async function rowList({ topic, order, alsoShow }) {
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
    fill(box, tally(found),
      html("ul", { class: "texts rows" }, found.rows.map((row) => item(row, phrases, topic))), pager(found.page, found.total, turn));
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

function topicCounts({ total, by_topic: counts, query }) {
  const only = (topic) => link("rows", { ...route().params, topic, page: null });
  const name = (id) => (id === NO_TOPIC ? "No topic" : topicName(topicOf(Number(id))));
  if (query.topic) return part("Topic", name(query.topic), hint(html("a", { href: only(null) }, "Show rows of all topics")));
  const all = Object.entries({ ...counts, [NO_TOPIC]: total - sum(Object.values(counts)) });
  const entries = descending(all.filter(([id, count]) => count && (id === NO_TOPIC || topicOf(Number(id)))), ([, count]) => count);
  const line = ([id, count]) =>
    html("li", {}, html("a", { class: "topic-link", href: only(id) }, name(id)), html("span", { class: "faint" }, number(count)));
  const list = (shown) => html("ul", { class: "links counts" }, shown.map(line));
  return entries.length > 0 && part("These rows by topic", firstOf(entries, FIRST_TOPICS, "topics", list));
}

function matchingTopics(query) {
  const { matches, phrases } = searchTopics(query);
  const line = ({ topic }) => html("li", {}, topicLink(topic.id, phrases));
  return matches.length > 0 && part("Topics that match", html("ul", { class: "links" }, matches.slice(0, 5).map(line)));
}

async function draw({ params }) {
  const counts = html("div");
  const query = params.q?.trim();
  const meant = query && params.by === "meaning";
  const list = await rowList({ order: meant ? "" : "row", alsoShow: (found) => fill(counts, topicCounts(found)) });
  const searchAgain = (values) => (setParams({ ...values, order: null, page: null }), redraw());
  return [
    toolbar(heading(query ? `Rows for “${query.replaceAll('"', "")}”` : "Rows"), query && searchChoice(params, searchAgain)),
    html("div", { class: "columns" }, html("div", { class: "reading" }, list), html("div", {}, query && !meant && matchingTopics(query), counts)),
  ];
}

export const rowsView = { name: "rows", tab: "Rows", printedAlone: true, draw };
