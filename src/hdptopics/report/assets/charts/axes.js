// Scales, ticks and the other parts that charts share. Charts are drawn in pixels, so their text is never scaled.
import { svg } from "../core/dom.js";

export const LEFT = 44; // room for the labels of a vertical axis

export const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);
export const path = (points) => points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
export const label = (x, y, anchor, text, attributes = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);

export const chart = (width, height, ...marks) =>
  svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, width, height }, marks);

/** Round values that span `low` to `high`, in about `count` steps of at least `least`. */
export function ticks(low, high, { count = 5, least = 0 } = {}) {
  const rough = Math.max((high - low) / count, least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

export function verticalAxis(values, bottom, width, format) {
  const y = scale(values[0], values.at(-1), bottom, 12);
  const marks = values.map((value) => [
    svg("line", { class: "grid", x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
    label(LEFT - 6, y(value) + 4, "end", format(value)),
  ]);
  return { y, marks };
}
