// The list of topics, largest first, and the results of a search among them.
import { downloads } from "../charts/download.js";
import { rankedChart } from "../charts/ranked.js";
import { sparkline } from "../charts/trend.js";
import { descending, most, sum } from "../core/arrays.js";
import { choices, heading, hint, toolbar } from "../core/controls.js";
import { data } from "../core/data.js";
import { html, theirs } from "../core/dom.js";
import { axisPercent, counted, number, percent } from "../core/format.js";
import { amend } from "../core/router.js";
import { excerpt, searchTopics } from "../core/search.js";
import { marked } from "../core/words.js";
import { latestNews } from "./changes.js";
import { badges, colourOf, sizeInWords, sizeOf, topicLink } from "./parts.js";

const TOPICS_IN_FIGURE = 30;
const ORDERS = {
  size: { name: "Largest first", sort: (topics) => topics },
  theme: {
    name: "By theme",
    sort: (topics) => descending(topics, (topic) => -topic.theme),
    offered: () => data.themes.length > 1,
  },
  name: { name: "A to Z", sort: (topics) => topics.toSorted((one, other) => one.label.localeCompare(other.label)) },
  unsure: {
    name: "Most unsure",
    sort: (topics) => descending(topics, (topic) => topic.unsure),
    offered: () => data.totals.unsure > 0,
  },
};

const listing = { address: "#overview", order: "size" };

/** The list as the reader last had it: its address, and its topics in order. */
export const lastListing = () => ({ address: listing.address, topics: ORDERS[listing.order].sort(data.topics) });

function description({ topic, words = [], example }, phrases) {
  const inLabel = new Set(topic.label.toLowerCase().split(", "));
  const shown = [...new Set([...words.slice(0, 6), ...topic.words])].filter((word) => !inLabel.has(word));
  return [
    html("div", { class: "name" }, topicLink(topic.id, phrases), badges(topic)),
    html("div", { class: "words" }, theirs(marked(shown.join(", "), phrases))),
    example && html("q", { class: "words", dir: "auto" }, marked(excerpt(example, phrases), phrases)),
  ];
}

function columns(phrases, pick) {
  const largest = most(data.topics.map(sizeOf)) || 1;
  const meter = ({ topic }) => html("div", { class: "meter", style: { "--part": sizeOf(topic) / largest } });
  const { rows, unsure, weighted } = data.totals;
  return [
    pick && { kind: "pick", cell: ({ topic }) => pick(topic) },
    { name: "Topic", kind: "about", cell: (entry) => description(entry, phrases) },
    data.trend && { name: "Trend", kind: "spare", cell: ({ topic }) => sparkline(topic) },
    { kind: "spare", cell: meter },
    rows > 0 && { name: "Rows", kind: "rows", cell: ({ topic }) => number(topic.documents) },
    { name: weighted ? "Weighted" : "Share", kind: "faint", cell: ({ topic }) => percent(sizeOf(topic)) },
    unsure > 0 && { name: "Unsure", kind: "faint spare", cell: ({ topic }) => number(topic.unsure) },
  ].filter(Boolean);
}

function themeHeading({ name, topics }, span) {
  const size = sum(data.topics.filter(({ id }) => topics.includes(id)).map(sizeOf));
  return html(
    "tr",
    {},
    html(
      "th",
      { colspan: span, scope: "rowgroup" },
      theirs(name),
      html("span", { class: "faint" }, `${counted(topics.length, "topic")} · ${percent(size)}`),
    ),
  );
}

function topicTable(entries, { phrases = [], themed, pick }) {
  const shown = columns(phrases, pick);
  const head = ({ name, kind }) => html(name ? "th" : "td", { class: kind, scope: name && "col" }, name);
  const row = (entry) =>
    html(
      "tr",
      { class: colourOf(entry.topic), "data-topic": entry.topic.id },
      shown.map(({ kind, cell }) => html("td", { class: kind }, cell(entry))),
    );
  const sections = [...Map.groupBy(entries, ({ topic }) => (themed ? data.themes[topic.theme] : null))];
  return html(
    "table",
    { class: "topics" },
    html("thead", {}, html("tr", {}, shown.map(head))),
    sections.map(([theme, members]) => html("tbody", {}, theme && themeHeading(theme, shown.length), members.map(row))),
  );
}

function sizesChart(width) {
  const row = (topic) => ({
    name: topic.label,
    marks: [{ value: sizeOf(topic) }],
    note: percent(sizeOf(topic)),
    story: sizeInWords(topic),
  });
  return rankedChart(data.topics.slice(0, TOPICS_IN_FIGURE).map(row), width, { format: axisPercent });
}

function results(query, pick) {
  const { matches, phrases } = searchTopics(query);
  const outcome = matches.length ? counted(matches.length, "topic") : "No topic";
  const examples = data.topics.some((topic) => topic.examples.length);
  return [
    html("div", { role: "status" }, heading(`${outcome} found for “${query}”`)),
    hint(
      matches.length > 0 && "Best match first. ",
      `The search covers each topic's name and id, the words that it uses${examples ? ", and its examples, but not every row" : ""}.`,
    ),
    matches.length > 0 && topicTable(matches, { phrases, pick }),
  ];
}

function list(order, { pick, tools }) {
  const orders = Object.entries(ORDERS)
    .filter(([, { offered }]) => offered?.() ?? true)
    .map(([key, { name }]) => [key, name]);
  const reorder = (chosen) => amend({ order: chosen });
  const notes = data.method.notes.length;
  return [
    latestNews(),
    toolbar(heading("Topics"), choices("Order of topics", orders, order, reorder), tools?.()),
    topicTable(
      ORDERS[order].sort(data.topics).map((topic) => ({ topic })),
      { themed: order === "theme", pick },
    ),
    hint(
      data.totals.rows ? "Each row is counted once, under its main topic. " : "Shares are of all words. ",
      data.totals.unsure > 0 && "Unsure rows are among those counted. ",
      data.trend && "Each trend has its own scale. ",
      notes > 0 && [html("a", { href: "#method" }, `Read ${counted(notes, "note")} on this analysis.`), " "],
      downloads("topics", sizesChart),
    ),
  ];
}

/** `editing` may add a checkbox to each topic (`pick`), controls above the list (`tools`) and below it (`footer`). */
export const topicsView = (editing = {}) => ({
  name: "overview",
  tab: "Topics",
  printed: true,
  draw({ address, params }) {
    const order = Object.hasOwn(ORDERS, params.order) ? params.order : "size";
    if (address !== undefined) Object.assign(listing, { address: address || "#overview", order });
    return [params.q?.trim() ? results(params.q.trim(), editing.pick) : list(order, editing), editing.footer?.()];
  },
});
