// What is known of one topic, apart from its rows: words, trend, groups, neighbours and lineage.
import { figure } from "../charts/figure.js";
import { rankedChart } from "../charts/ranked.js";
import { caveats, periods, trendChart } from "../charts/trend.js";
import { descending, most } from "../core/arrays.js";
import { choices, firstOf, hint, part, table } from "../core/controls.js";
import { data, shareAt } from "../core/data.js";
import { fill, html, theirs } from "../core/dom.js";
import { axisPercent, counted, number, percent, roundPercent, withInterval } from "../core/format.js";
import { topicLink } from "./parts.js";

const FIRST_GROUPS = 12;
const RANKINGS = {
  relevance: ["Relevant", "Frequent in this topic, and less so elsewhere."],
  frex: ["Exclusive", "Frequent words that other topics use least (FREX)."],
  probability: ["Frequent", "The words that this topic uses most."],
};
let ranking = "relevance";

function wordTable(topic) {
  const words = topic.rankings[ranking];
  const largest = most(words.map(([, share]) => share)) || 1;
  const row = ([word, share, own]) => [
    theirs(word),
    [html("span", { class: "meter", style: { "--part": share / largest } }), percent(share)],
    roundPercent(own),
  ];
  return [
    table(["Word", "Share", "Own"], words.map(row), { class: "word-table" }),
    hint(
      RANKINGS[ranking][1],
      " Share is of the topic's words. Own is the part of a word's uses that fall in this topic.",
      Number.isFinite(topic.coherence) && ` Coherence (NPMI): ${topic.coherence.toFixed(2)}.`,
    ),
  ];
}

function words(topic) {
  const box = html("div", {}, wordTable(topic));
  function reorder(chosen) {
    ranking = chosen;
    fill(box, wordTable(topic));
  }
  const options = Object.entries(RANKINGS).map(([key, [name]]) => [key, name]);
  return part("Words", choices("Order of words", options, ranking, reorder), box);
}

function trend(topic) {
  const series = periods(topic);
  const hollow = [...new Set(series.flatMap(caveats))];
  const caption = [
    `Mean share of a row, by ${data.trend.period}, with its 95% interval.`,
    hollow.length > 0 && ` Hollow points: ${hollow.join(", or ")}.`,
  ];
  const row = (point) => [
    [point.name, ...caveats(point)].join(", "),
    withInterval(point, percent),
    number(point.count),
  ];
  return part(
    "Over time",
    figure(`topic-${topic.id}-trend`, caption, (width) => trendChart(series, width)),
    html("details", {}, html("summary", {}, "The numbers"), table(["Period", "Share", "Rows"], series.map(row))),
  );
}

// A tiny group's share can be large by chance, so groups come in the order of what their share surely is.
function groups(topic) {
  const shares = descending(
    data.groups.names.map((_, index) => shareAt(data.groups, topic, index)),
    (share) => share.low,
  );
  const row = (share) => ({
    name: share.name,
    marks: [share],
    note: percent(share.value),
    story: `${share.name}: ${withInterval(share, percent)} · main topic of ${share.count} of ${counted(share.documents, "row")}`,
  });
  const draw = (shown) =>
    figure(
      `topic-${topic.id}-groups`,
      "Mean share of a row, with its 95% interval. The most surely large come first.",
      (width) => rankedChart(shown.map(row), width, { format: axisPercent }),
    );
  return part("By group", firstOf(shares, FIRST_GROUPS, "groups", draw));
}

const listed = (title, items) =>
  items.length > 0 &&
  part(
    title,
    html(
      "ul",
      { class: "links" },
      items.map((item) => html("li", {}, item)),
    ),
  );

const step = ([update, what, other]) => [
  update > 0 && `Update ${update}: `,
  what,
  other !== null && [" ", other in data.successors ? `topic ${other}` : topicLink(other)],
];

export const details = (topic) => [
  data.trend && trend(topic),
  words(topic),
  data.groups && groups(topic),
  listed(
    "Similar topics",
    topic.related.map((id) => topicLink(id)),
  ),
  listed("Lineage", topic.lineage.map(step)),
];
