// The map: one island a theme, and on it one circle a topic. It is drawn in pixels, so that labels stay readable.
import { pack } from "../charts/packing.js";
import { tells } from "../charts/tip.js";
import { heading, hint } from "../core/controls.js";
import { data, topicOf } from "../core/data.js";
import { html, svg, theirs } from "../core/dom.js";
import { addressOf, sizeInWords, sizeOf } from "./parts.js";

const MEAN_RADIUS = 50;
const LEAST_RADIUS = 13;
const WIDEST = 660; // an island must fit on paper
const [LETTER, LINE] = [6.4, 13]; // the room that a label's text takes
let tapped = null;

// As much of the label as fits in the circle, or else the id.
function lines({ topic, r }) {
  const [room, count] = [Math.floor((1.8 * r) / LETTER), Math.max(1, Math.floor((1.2 * r) / LINE))];
  if (room < 6) return [topic.id];
  const wrapped = topic.label.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, "gu")) ?? [];
  const cut = (line) =>
    `${[...line]
      .slice(0, room - 1)
      .join("")
      .replace(/,$/, "")}…`;
  const isCut = (line, i) => [...line].length > room || (i === count - 1 && wrapped.length > count);
  return wrapped.slice(0, count).map((line, i) => (isCut(line, i) ? cut(line) : line));
}

// A finger cannot hover, so its first tap tells and its second opens.
function openOnSecondTap(event) {
  if (event.pointerType === "touch" && tapped !== event.currentTarget) event.preventDefault();
  tapped = event.currentTarget;
}

function bubble(disc) {
  const { topic, x, y, r } = disc;
  const story = `${topic.label}: ${sizeInWords(topic)}`;
  const text = (line, i, all) =>
    svg("text", { x, y: y + LINE * (i - (all.length - 1) / 2) + 4, "aria-hidden": "true" }, line);
  const attributes = {
    href: addressOf(topic),
    "data-key": addressOf(topic),
    onclick: openOnSecondTap,
  };
  const circle = svg("circle", { cx: x, cy: y, r, role: "img", "aria-label": story });
  return svg("a", { ...attributes, ...tells(() => story) }, circle, lines(disc).map(text));
}

function island(theme, index) {
  const room = Math.min(WIDEST, document.documentElement.clientWidth - 36);
  const radius = (topic) => MEAN_RADIUS * Math.sqrt(sizeOf(topic) * data.topics.length);
  const discs = theme.topics.map(topicOf).map((topic) => ({
    topic,
    x: topic.place[0],
    y: topic.place[1],
    r: Math.min(room / 2, Math.max(LEAST_RADIUS, radius(topic))),
  }));
  const { x, y, width, height } = pack(discs, room);
  return html(
    "section",
    { class: `island theme-${index}` },
    data.themes.length > 1 && html("h3", {}, theirs(theme.name)),
    svg("svg", { viewBox: `${x} ${y} ${width} ${height}`, width, height }, discs.map(bubble)),
  );
}

export const mapView = {
  name: "map",
  tab: "Map",
  printed: true,
  offered: () => data.topics.length > 1,
  draw: () => [
    heading("Map of topics"),
    hint(
      "Each circle is a topic, and its area follows its size. Within a theme, similar topics tend to lie near each other.",
    ),
    html("div", { class: "map" }, data.themes.map(island)),
  ],
};
