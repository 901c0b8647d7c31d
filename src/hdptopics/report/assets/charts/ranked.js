// A chart with one line for each topic or group: a bar, or dots with their intervals.
import { svg } from "../core/dom.js";
import { chart, label, scale, ticks } from "./axes.js";
import { tells } from "./tip.js";

const LINE = 24;
const NOTE_WIDTH = 58;
const pen = new OffscreenCanvas(1, 1).getContext("2d");
pen.font = `13px ${getComputedStyle(document.body).fontFamily}`;
const measure = (text) => pen.measureText(text).width;

function shortened(text, room) {
  const letters = [...text].slice(0, 120);
  if (measure(text) <= room) return text;
  while (letters.length && measure(`${letters.join("")}…`) > room) letters.pop();
  return `${letters.join("")}…`;
}

function mark({ value, low, high }, series, x, y) {
  if (low === undefined) return svg("rect", { class: "bar", x: x(0), y: y - 7, width: x(value) - x(0), height: 14 });
  return svg(
    "g",
    { class: series ? "second" : null },
    svg("line", { class: "line", x1: x(low), x2: x(high), y1: y, y2: y }),
    svg("circle", { class: series ? "dot hollow" : "dot", cx: x(value), cy: y, r: 3.5 }),
  );
}

function legend(names, width) {
  const x = (series) => (value) => (series * width) / 2 + 1 + value;
  return names.map((name, series) => [
    mark({ low: 0, value: 10, high: 20 }, series, x(series), 10),
    label(x(series)(28), 14, "start", shortened(name, width / 2 - 36), { class: "name" }),
  ]);
}

/**
 * Each row has a `name`, `marks` ({value}, or {value, low, high}), a `note` for its right-hand end and a longer `story`,
 * and may have an `href` and be `strong`. `series` names the marks. With little room, names go above their marks.
 */
export function rankedChart(rows, width, { format, series = [] }) {
  const stacked = width < 480 && rows.some((row) => measure(row.name) > 0.36 * width);
  const left = stacked ? 14 : Math.min(0.4 * width, Math.max(...rows.map((row) => measure(row.name)))) + 16;
  const [top, step] = [series.length ? LINE : 0, stacked ? 1.7 * LINE : LINE];
  const bottom = top + step * rows.length;
  const ends = rows.flatMap((row) => row.marks.flatMap(({ value, low, high }) => [low ?? value, high ?? value]));
  const values = ticks(Math.min(0, ...ends), Math.max(0, ...ends), { count: Math.max(2, (width - left) / 110) });
  const x = scale(values[0], values.at(-1), left, width - NOTE_WIDTH);
  const axis = values.map((value) => [
    svg("line", { class: value ? "grid" : "zero", x1: x(value), x2: x(value), y1: top, y2: bottom }),
    label(x(value), bottom + 15, "middle", format(value)),
  ]);
  function line(row, index) {
    const y = top + step * (index + 1) - LINE / 2;
    const name = label(0, stacked ? y - 11 : y + 4, "start", shortened(row.name, stacked ? width : left - 12), {
      class: "name",
    });
    return [
      svg("rect", { class: "target", y: y + LINE / 2 - step, width, height: step, ...tells(() => row.story) }),
      row.href ? svg("a", { href: row.href }, name) : name,
      row.marks.map((each, i) => mark(each, i, x, y + 7 * (i - (row.marks.length - 1) / 2))),
      label(width, y + 4, "end", row.note, { class: row.strong ? "strong" : null }),
    ];
  }
  return chart(width, bottom + 20, legend(series, width), axis, rows.map(line));
}
