// A topic's share over time: as a chart, and as a small line.
import { descending, most, sum } from "../core/arrays.js";
import { data, shareAt } from "../core/data.js";
import { svg } from "../core/dom.js";
import { axisPercent, compact, counted, percent, withInterval } from "../core/format.js";
import { LEFT, chart, label, path, scale, ticks, verticalAxis } from "./axes.js";
import { tells } from "./tip.js";

export const slotCount = () => data.trend.slots.at(-1) + 1;

/** The topic in each period. A thin one has too few rows to set the scale of a chart. */
export function periods(topic) {
  const { slots, partial, documents } = data.trend;
  const typical = sum(documents.map((n) => n * n)) / sum(documents);
  return slots.map((slot, i) => ({
    ...shareAt(data.trend, topic, i),
    slot,
    partial: partial[i],
    thin: documents[i] < Math.min(30, typical / 10),
  }));
}

export const solid = (series) => (series.some((point) => !point.thin) ? series.filter((point) => !point.thin) : series);
export const caveats = (point) => [point.partial && "part period", point.thin && "few rows"].filter(Boolean);

/** Attributes for an element that spans all periods, and tells the nearest one's value. */
export function tellsPeriod(series) {
  return tells((along) => {
    const [point] = descending(series, ({ slot }) => -Math.abs(slot + 0.5 - along * slotCount()));
    const rows = `main topic of ${point.count} of ${counted(point.documents, "row")}`;
    return [`${point.name}: ${withInterval(point, percent)}`, rows, ...caveats(point)].join(" · ");
  });
}

/** The periods whose names fit side by side in `width` pixels. */
export function namedPeriods(width) {
  const { names, slots } = data.trend;
  const needed = ((7 * names[0].length + 16) * slotCount()) / width;
  const chosen = [];
  slots.forEach((slot, i) => {
    const fits = !chosen.length || (slot >= chosen.at(-1).slot + needed && slot + 0.5 + needed / 2 <= slotCount());
    if (fits) chosen.push({ name: names[i], slot });
  });
  return chosen;
}

export function sparkline(topic) {
  const series = solid(periods(topic));
  const x = scale(0, slotCount() - 1, 1, 79);
  const y = scale(0, most(series.map((point) => point.value)), 25, 2);
  const line = path(series.map((point) => [x(point.slot), y(point.value)]));
  return svg(
    "svg",
    { class: "spark", width: 80, height: 26, "aria-hidden": "true" },
    svg("path", { class: "band", d: `${line}V25H${x(series[0].slot)}Z` }),
    svg("path", { class: "line", d: line }),
  );
}

// Lines do not cross periods that have no rows.
function runs(series) {
  const found = [];
  series.forEach((point, i) =>
    i && point.slot === series[i - 1].slot + 1 ? found.at(-1).push(point) : found.push([point]),
  );
  return found;
}

export function trendChart(series, width) {
  const [plotBottom, barsBottom] = [160, 194];
  const room = (width - LEFT) / slotCount();
  const x = (slot) => LEFT + room * (slot + 0.5);
  const highest = (key) => most(solid(series).map((point) => point[key]));
  const values = ticks(0, Math.min(2 * highest("value") + 0.001, highest("high")), { count: 4 });
  const axis = verticalAxis(values, plotBottom, width, axisPercent);
  const along = (run, key) => run.map((point) => [x(point.slot), Math.max(axis.y(point[key]), 2)]);
  const line = (run) => [
    svg("path", { class: "band", d: `${path([...along(run, "high"), ...along(run, "low").reverse()])}Z` }),
    svg("path", { class: "line", d: path(along(run, "value")) }),
  ];
  const dot = (point) =>
    point.value > values.at(-1)
      ? label(x(point.slot), 10, "middle", "↑")
      : svg("circle", {
          class: caveats(point).length ? "dot hollow" : "dot",
          cx: x(point.slot),
          cy: axis.y(point.value),
          r: 2.4,
        });
  const busiest = most(data.trend.documents);
  const bar = ({ slot, documents }) => {
    const height = Math.max(1, (24 * documents) / busiest);
    return svg("rect", {
      class: "volume",
      x: x(slot) - 0.35 * room,
      y: barsBottom - height,
      width: 0.7 * room,
      height,
    });
  };
  return chart(
    width,
    barsBottom + 20,
    axis.marks,
    runs(solid(series)).map(line),
    series.map(dot),
    series.map(bar),
    namedPeriods(width - LEFT).map(({ name, slot }) => label(x(slot), barsBottom + 15, "middle", name)),
    label(LEFT - 6, barsBottom - 13, "end", compact(busiest)),
    label(LEFT - 6, barsBottom, "end", "rows"),
    svg("rect", { class: "target", x: LEFT, width: width - LEFT, height: barsBottom, ...tellsPeriod(series) }),
  );
}
