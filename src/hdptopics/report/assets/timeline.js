// Every topic's trend at a glance: one strip of colour a topic.
const FIRST_STRIPS = 100;

function strip({ topic, series }) {
  const width = 100 / (slots.at(-1) + 1);
  const cell = (slot, attributes, story) =>
    svg("rect", { x: `${slot * width}%`, width: `${width}%`, y: 1, height: 18, ...attributes }, svg("title", {}, story));
  const peak = Math.max(...solid(series).map((point) => point.share)) || 1;
  const cells = solid(series).map((point) =>
    cell(point.slot, { opacity: 0.04 + 0.96 * (point.share / peak) ** 1.5 }, `${point.name}: ${percent(point.share)}`));
  const unborn = slots.filter((slot) => !series.some((point) => point.slot === slot))
    .map((slot) => cell(slot, { class: "unborn" }, "Not yet a topic"));
  return html("li", { class: `theme-${topic.theme}` }, topicLink(topic.id), svg("svg", { "aria-hidden": true }, cells, unborn));
}

function strips(chosen) {
  const centre = (series) => sum(series.map((point) => point.slot * point.share ** 2)) / sum(series.map((point) => point.share ** 2));
  const rows = chosen.map((topic) => ({ topic, series: points(topic.id) })).filter((row) => row.series.length);
  rows.sort((one, other) => centre(solid(one.series)) - centre(solid(other.series)));
  const count = slots.at(-1) + 1;
  const room = (0.5 * document.querySelector("main").clientWidth) / count;
  const labels = periodLabels((slot) => `${(100 * slot) / count}%`, 14, room).filter(Boolean);
  for (const label of labels) label.setAttribute("text-anchor", "start");
  const hatching = svg("pattern", { id: "hatching", width: 5, height: 5, patternUnits: "userSpaceOnUse" },
    svg("path", { class: "grid", d: "M0 5L5 0" }));
  return html("ul", { class: "strips" },
    html("li", { class: "scale", "aria-hidden": true }, html("span"), svg("svg", {}, hatching, labels)), rows.map(strip));
}

function drawTimeline() {
  if (!data.trend) return;
  const list = strips(data.topics.slice(0, FIRST_STRIPS));
  const more = html("button", {}, `Show all ${data.topics.length} topics, not only the ${FIRST_STRIPS} largest`);
  more.addEventListener("click", () => {
    list.replaceWith(strips(data.topics));
    more.remove();
    byId("timeline").querySelector("h2").focus();
  });
  build(byId("timeline"), {}, [data.topics.length > FIRST_STRIPS && html("p", {}, more), list]);
}
