// Every row, or those that a search finds, beside the topics that they are in.
import { descending, sum } from "../../../report/assets/core/arrays.js";
import { firstOf, heading, hint, part, toolbar } from "../../../report/assets/core/controls.js";
import { topicOf } from "../../../report/assets/core/data.js";
import { fill, html } from "../../../report/assets/core/dom.js";
import { number } from "../../../report/assets/core/format.js";
import { amend, link, route } from "../../../report/assets/core/router.js";
import { searchTopics } from "../../../report/assets/core/search.js";
import { topicLink, topicName } from "../../../report/assets/views/parts.js";
import { searchChoice } from "./filters.js";
import { rowList } from "./listing.js";

const NO_TOPIC = "-1";
const FIRST_TOPICS = 15;

function topicCounts({ total, by_topic: counts, query }) {
  const only = (topic) => link("rows", { ...route().params, topic, page: null });
  const name = (id) => (id === NO_TOPIC ? "No topic" : topicName(topicOf(Number(id))));
  if (query.topic)
    return part("Topic", name(query.topic), hint(html("a", { href: only(null) }, "Show rows of all topics")));
  const all = Object.entries({ ...counts, [NO_TOPIC]: total - sum(Object.values(counts)) });
  const entries = descending(
    all.filter(([id, count]) => count && (id === NO_TOPIC || topicOf(Number(id)))),
    ([, count]) => count,
  );
  const line = ([id, count]) =>
    html(
      "li",
      {},
      html("a", { class: "topic-link", href: only(id) }, name(id)),
      html("span", { class: "faint" }, number(count)),
    );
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
  const searchAgain = (values) => amend({ ...values, order: null, page: null });
  return [
    toolbar(
      heading(query ? `Rows for “${query.replaceAll('"', "")}”` : "Rows"),
      query && searchChoice(params, searchAgain),
    ),
    html(
      "div",
      { class: "columns" },
      html("div", { class: "reading" }, list),
      html("div", {}, query && !meant && matchingTopics(query), counts),
    ),
  ];
}

export const rowsView = { name: "rows", tab: "Rows", printedAlone: true, draw };
