// A chart on the page, drawn again whenever its room changes.
import { fill, html } from "../core/dom.js";
import { downloads } from "./download.js";

const PAPER_WIDTH = 680;

/** `draw(width)` gives the chart. `name` is for its files. */
export function figure(name, caption, draw) {
  const [ruler, box] = [html("div"), html("div", {}, draw(Math.min(PAPER_WIDTH, innerWidth - 32)))];
  new ResizeObserver(() => ruler.clientWidth && fill(box, draw(ruler.clientWidth))).observe(ruler);
  return html("figure", {}, ruler, box, html("figcaption", { class: "hint" }, caption, " ", downloads(name, draw)));
}
