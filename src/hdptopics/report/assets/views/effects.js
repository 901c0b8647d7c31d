// How each topic's share differs by a column, as `hdptopics effects` estimated it.
import { figure } from "../charts/figure.js";
import { rankedChart } from "../charts/ranked.js";
import { descending } from "../core/arrays.js";
import { firstOf, heading, hint, part } from "../core/controls.js";
import { data, topicOf } from "../core/data.js";
import { html, theirs } from "../core/dom.js";
import { points, withInterval } from "../core/format.js";
import { addressOf } from "./parts.js";

const FIRST_TOPICS = 16;

function row({ topic: id, effect: value, low, high, significant, mean }) {
  const topic = topicOf(id);
  const average = Number.isFinite(mean) ? `mean ${Number(mean.toPrecision(3))}` : null;
  return {
    name: average ? `${topic.label} (${average})` : topic.label,
    href: addressOf(topic),
    marks: [{ value, low, high }],
    note: points(value),
    strong: significant,
    story: `${topic.label}: ${withInterval({ value, low, high }, points)} points`,
  };
}

function contrast({ title, effects }) {
  const size = (each) => each.marks[0].value;
  const rows = descending(effects.map(row), (each) => Math.abs(size(each)));
  const draw = (shown) =>
    figure("effects", "Percentage points of a row's share, with 95% intervals.", (width) =>
      rankedChart(descending(shown, size), width, { format: points }),
    );
  return part(theirs(title), firstOf(rows, FIRST_TOPICS, "topics", draw));
}

export const effectsView = {
  name: "effects",
  tab: "Effects",
  printed: true,
  offered: () => data.effects.length > 0,
  draw: () => [
    heading("Effects"),
    hint(
      "How much more, or less, each topic is spoken of. A bold number is beyond chance, allowing for the number of topics.",
    ),
    html("div", { class: "measure" }, data.effects.map(contrast)),
  ],
};
