// Any two groups side by side, and what sets each group apart from the rest.
import { figure } from "../charts/figure.js";
import { rankedChart } from "../charts/ranked.js";
import { descending } from "../core/arrays.js";
import { field, firstOf, heading, hint, part, select, table, toolbar } from "../core/controls.js";
import { data, shareAt } from "../core/data.js";
import { html, theirs } from "../core/dom.js";
import { axisPercent, counted, percent, points, withInterval } from "../core/format.js";
import { amend } from "../core/router.js";
import { addressOf, topicLink } from "./parts.js";

const FIRST_TOPICS = 16;

function difference(topic, pair) {
  const marks = pair.map((name) => shareAt(data.groups, topic, data.groups.names.indexOf(name)));
  const gap = marks[0].value - marks[1].value;
  return {
    name: topic.label,
    href: addressOf(topic),
    marks,
    gap,
    note: points(gap),
    strong: marks[0].low > marks[1].high || marks[1].low > marks[0].high,
    story: marks.map((share) => `${share.name}: ${withInterval(share, percent)}`).join(" · "),
  };
}

function comparison(pair) {
  const rows = descending(
    data.topics.map((topic) => difference(topic, pair)),
    (row) => Math.abs(row.gap),
  );
  const caption =
    "Mean share of a row, with its 95% interval, for the topics that differ most. " +
    "The difference is in percentage points, and is bold where the intervals do not overlap.";
  return firstOf(rows, FIRST_TOPICS, "topics", (shown) =>
    figure("groups", caption, (width) =>
      rankedChart(
        descending(shown, (row) => row.gap),
        width,
        { format: axisPercent, series: pair },
      ),
    ),
  );
}

function profile({ name, documents, topics }) {
  const rows = topics.map(([id, here, elsewhere]) => [topicLink(id), percent(here), percent(elsewhere)]);
  return html(
    "article",
    { class: "card" },
    html("h4", {}, theirs(name), html("span", { class: "faint" }, counted(documents, "row"))),
    rows.length ? table(["Topic", "Here", "Elsewhere"], rows) : hint("No topic clearly stands out."),
  );
}

function draw({ params }) {
  const { names, documents, count, profiles } = data.groups;
  const first = names.includes(params.a) ? params.a : names[0];
  const second = names.includes(params.b) ? params.b : names.find((name) => name !== first);
  const options = names.map((name, i) => [name, `${name} (${counted(documents[i], "row")})`]);
  const chooser = (key, chosen) => select(key, options, chosen, (name) => amend({ a: first, b: second, [key]: name }));
  return [
    toolbar(heading("Groups"), field("Compare", chooser("a", first)), field("with", chooser("b", second))),
    names.length < count &&
      hint(`These are the ${names.length} largest of ${counted(count, "group")}. groups.csv has them all.`),
    html("div", { class: "measure" }, comparison([first, second])),
    part(
      "What sets each group apart",
      hint(
        "The topics whose share of a group's rows most exceeds their share in all other groups, and by more than chance would explain.",
        profiles.length < count && ` These are the ${profiles.length} largest groups.`,
      ),
      html("div", { class: "cards" }, profiles.map(profile)),
    ),
  ];
}

export const groupsView = {
  name: "groups",
  tab: "Groups",
  printed: true,
  offered: () => data.groups?.names.length > 1,
  draw,
};
