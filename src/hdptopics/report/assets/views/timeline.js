// Every topic's trend at a glance: one strip of colour a topic.
import { namedPeriods, periods, slotCount, solid, tellsPeriod } from "../charts/trend.js";
import { descending, most, sum } from "../core/arrays.js";
import { heading, hint } from "../core/controls.js";
import { data } from "../core/data.js";
import { html } from "../core/dom.js";
import { counted } from "../core/format.js";
import { colourOf, topicLink } from "./parts.js";

const WIDTHS = { wide: 620, narrow: 300 }; // the least room that each set of dates is shown in
const at = (slot) => `${(100 * slot) / slotCount()}%`;

function strip({ topic, series }) {
  const peak = most(solid(series).map((point) => point.value)) || 1;
  const strengths = new Map(solid(series).map(({ slot, value }) => [slot, 4 + 96 * (value / peak) ** 1.5]));
  const stop = (_, slot) =>
    `color-mix(in srgb, var(--colour) ${strengths.get(slot) ?? 0}%, transparent) ${at(slot)} ${at(slot + 1)}`;
  const background = `linear-gradient(to right, ${Array.from({ length: slotCount() }, stop)})`;
  return html(
    "tr",
    { class: colourOf(topic) },
    html("td", {}, topicLink(topic.id)),
    html("td", {}, html("div", { class: "strip", style: { background }, ...tellsPeriod(series) })),
  );
}

function dates([kind, width]) {
  return html(
    "div",
    { class: `dates ${kind}` },
    namedPeriods(width).map(({ name, slot }) => html("span", { style: { left: at(slot) } }, name)),
  );
}

function centre({ series }) {
  const weights = solid(series).map((point) => point.value ** 2);
  return sum(solid(series).map((point, i) => point.slot * weights[i])) / (sum(weights) || 1);
}

function draw() {
  const { period, strays, span } = data.trend;
  const rows = descending(
    data.topics.map((topic) => ({ topic, series: periods(topic) })),
    (row) => -centre(row),
  );
  return [
    heading("Topics over time"),
    hint(
      `Shares by ${period}, with the topics that came early at the top. The stronger the colour, the nearer a topic was to its own peak.`,
      solid(rows[0].series).length < slotCount() && " Periods with few rows or none are blank.",
      data.totals.undated > 0 && ` Left out: ${counted(data.totals.undated, "row")} with no date.`,
      strays > 0 &&
        ` Not drawn: ${counted(strays, "row")} dated far from the rest (all dates run from ${span.join(" to ")}).`,
    ),
    html(
      "table",
      { class: "strips" },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          html("th", { scope: "col" }, "Topic"),
          html("th", { scope: "col" }, Object.entries(WIDTHS).map(dates)),
        ),
      ),
      html("tbody", {}, rows.map(strip)),
    ),
  ];
}

export const timelineView = { name: "timeline", tab: "Time", printed: true, offered: () => Boolean(data.trend), draw };
