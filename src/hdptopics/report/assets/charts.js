// Line charts: a topic's trend, its sparkline, and the learning curve.
const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);
const path = (points) => points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
const chartWidth = () => Math.min(540, document.querySelector("main").clientWidth - 28);

function ticks(low, high, least = 0) {
  const rough = Math.max((high - low) / 5, least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

function yAxis(values, bottom, width, format) {
  const y = scale(values[0], values.at(-1), bottom, 8);
  const marks = values.map((value) => [
    svg("line", { class: "grid", x1: 44, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: 38, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  return [y, marks];
}

const chart = (width, height, label, ...marks) =>
  svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, marks);

const slots = data.trend?.slots ?? [];
const typicalCount = data.trend && sum(data.trend.documents.map((n) => n * n)) / sum(data.trend.documents);

// The periods in which a topic existed. A thin one has too few documents to set the scale of a chart.
function points(id) {
  const own = data.trend?.series[id];
  if (!own) return [];
  return data.trend.names
    .map((name, i) => ({
      name,
      slot: slots[i],
      partial: data.trend.partial[i],
      thin: own.documents[i] < Math.min(30, typicalCount / 10),
      ...Object.fromEntries(Object.entries(own).map(([key, values]) => [key, values[i]])),
    }))
    .filter((point) => point.share !== null);
}

const solid = (series) => (series.some((point) => !point.thin) ? series.filter((point) => !point.thin) : series);
const caveats = (point) =>
  [point.partial && "part period", point.thin && "few documents", point.beforeSplit && "before a split"].filter(Boolean);
const interval = (low, high) => `${percent(low)} to ${percent(high)}`;

// Lines do not cross periods that have no documents.
function runs(series) {
  const found = [];
  series.forEach((point, i) => (i && point.slot === series[i - 1].slot + 1 ? found.at(-1).push(point) : found.push([point])));
  return found;
}

function periodLabels(x, y, room) {
  const width = 7 * data.trend.names[0].length + 22;
  let free = -Infinity;
  return data.trend.names.map((name, i) => {
    if (room * slots[i] < free || room * (slots.at(-1) + 1 - slots[i]) < width / 2) return null;
    free = room * slots[i] + width;
    return svg("text", { x: x(slots[i]), y, "text-anchor": "middle" }, name);
  });
}

function sparkline(id) {
  const series = solid(points(id));
  if (series.length < 2) return "";
  const x = scale(0, slots.at(-1), 1, 71);
  const y = scale(0, Math.max(...series.map((point) => point.share)), 27, 2);
  const line = path(series.map((point) => [x(point.slot), y(point.share)]));
  const area = `${line}V27H${x(series[0].slot)}Z`;
  return svg("svg", { width: 72, height: 28, "aria-hidden": true },
    svg("path", { class: "band", d: area }), svg("path", { class: "line", d: line }));
}

function trendChart(series) {
  const width = chartWidth();
  const room = (width - 60) / (slots.at(-1) + 1);
  const x = (slot) => 44 + room * (slot + 0.5);
  const peak = Math.max(...solid(series).map((point) => point.share));
  const values = ticks(0, Math.min(2 * peak + 0.001, Math.max(...solid(series).map((point) => point.high))));
  const [exactY, axis] = yAxis(values, 180, width, (value) => `${Number((100 * value).toPrecision(6))}%`);
  const y = (value) => Math.max(exactY(value), 2);
  const most = Math.max(...series.map((point) => point.documents));
  const along = (run, key) => run.map((point) => [x(point.slot), y(point[key])]);
  const lines = runs(solid(series)).map((run) => [
    svg("path", { class: "band", d: `${path([...along(run, "high"), ...along(run, "low").reverse()])}Z` }),
    svg("path", { class: "line", d: path(along(run, "share")) }),
  ]);
  const marks = series.map((point) => {
    const height = Math.max(1, (26 * point.documents) / most);
    const left = x(point.slot) - room / 2;
    const story = [`${point.name}: ${percent(point.share)} (${interval(point.low, point.high)})`,
      counted(point.documents, "document"), ...caveats(point)];
    return [
      svg("rect", { class: "count", x: left + room * 0.15, y: 216 - height, width: room * 0.7, height }),
      point.share > values.at(-1)
        ? svg("text", { x: x(point.slot), y: 8, "text-anchor": "middle" }, "↑")
        : svg("circle", { class: caveats(point).length ? "dot hollow" : "dot", cx: x(point.slot), cy: y(point.share), r: 2.6 }),
      svg("rect", { class: "target", x: left, y: 0, width: room, height: 216 }, svg("title", {}, story.join(", "))),
    ];
  });
  return chart(width, 236, `Share by ${data.trend.period}; the figures follow in a table`,
    axis, lines, marks, periodLabels(x, 231, room),
    svg("text", { x: 38, y: 202, "text-anchor": "end" }, compact(most)), svg("text", { x: 38, y: 214, "text-anchor": "end" }, "docs"));
}

const compact = (value) => value.toLocaleString("en", { notation: "compact" });

function curve(name, label, least) {
  const width = chartWidth();
  const known = data.history.documents.map((n, i) => [n, data.history[name][i]]).filter(([, value]) => value !== null);
  if (!known.length) return "";
  const values = known.map(([, value]) => value);
  const [y, axis] = yAxis(ticks(Math.min(...values), Math.max(...values), least), 110, width, String);
  const last = data.history.documents.at(-1);
  const x = scale(0, last, 44, width - 8);
  const labels = ticks(0, last, 1).filter((n) => n <= last);
  return [
    html("p", { class: "facts" }, `${label}: ${Number(values.at(-1).toFixed(2))} at the end`),
    chart(width, 140, `${label} against documents analysed`, axis,
      svg("path", { class: "line", d: path(known.map(([n, value]) => [x(n), y(value)])) }),
      labels.map((n) => svg("text", { x: x(n), y: 126, "text-anchor": "middle" }, compact(n)))),
  ];
}

function drawLearning() {
  if (data.history) build(byId("learning"), {}, [curve("score", "Score", 0), curve("topics", "Topics", 1)]);
}
