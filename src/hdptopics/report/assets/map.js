// The map: topics are packed into one island a theme, and islands are packed in turn.

// Draw discs toward the centre from where they start, pushing apart any that overlap. Gives the radius of all.
function pack(discs, gap, aspect) {
  const mean = (key) => sum(discs.map((disc) => disc[key])) / discs.length;
  const [x, y] = [mean("x"), mean("y")];
  const spread = Math.max(...discs.map((disc) => Math.hypot(disc.x - x, disc.y - y))) || 1;
  const zoom = (1.5 * Math.sqrt(sum(discs.map((disc) => disc.r ** 2)))) / spread;
  discs.forEach((disc, i) => {
    disc.x = (disc.x - x) * zoom * aspect + Math.cos(i); // the nudge parts discs that start at one point
    disc.y = (disc.y - y) * zoom + Math.sin(i);
  });
  for (let round = 0; round < 260; round++) {
    const pull = 0.04 * Math.max(0, 1 - round / 200);
    for (const disc of discs) {
      disc.x *= 1 - pull / aspect;
      disc.y *= 1 - pull * aspect;
    }
    discs.forEach((one, i) => discs.slice(i + 1).forEach((other) => separate(one, other, gap)));
  }
  const box = bounds(discs);
  for (const disc of discs) {
    disc.x -= box.x + box.width / 2;
    disc.y -= box.y + box.height / 2;
  }
  return Math.max(...discs.map((disc) => Math.hypot(disc.x, disc.y) + disc.r));
}

function separate(one, other, gap) {
  const [dx, dy] = [other.x - one.x, other.y - one.y];
  const distance = Math.sqrt(dx * dx + dy * dy);
  const overlap = (one.r + other.r + gap - distance) / distance;
  if (overlap <= 0) return;
  const weight = other.r ** 2 / (one.r ** 2 + other.r ** 2);
  one.x -= dx * overlap * weight;
  one.y -= dy * overlap * weight;
  other.x += dx * overlap * (1 - weight);
  other.y += dy * overlap * (1 - weight);
}

function bounds(discs) {
  const edge = (pick, key, sign) => pick(...discs.map((disc) => disc[key] + sign * disc.r));
  const [x, y] = [edge(Math.min, "x", -1), edge(Math.min, "y", -1)];
  return { x, y, width: edge(Math.max, "x", 1) - x, height: edge(Math.max, "y", 1) - y };
}

function island(theme) {
  const discs = theme.topics.map((id) => topics.get(id)).map((topic) =>
    ({ topic, x: topic.place[0], y: topic.place[1], r: Math.max(4, 270 * Math.sqrt(topic.share)) }));
  const [x, y] = ["x", "y"].map((key) => sum(discs.map((disc) => disc[key])) / discs.length);
  return { theme, discs, x, y, r: Math.max(pack(discs, 2, 1) + 3, 50) };
}

// As many of the label's words as fit in the circle, cut short if need be.
function bubbleLabel({ topic, x, y, r }) {
  if (r < 11) return null;
  const lines = r > 30 ? 3 : r > 17 ? 2 : 1;
  const words = topic.label.split(", ").map((phrase) => phrase.split(" "))
    .filter((_, i, phrases) => i === 0 || phrases.slice(0, i + 1).flat().length <= lines).flat().slice(0, lines);
  const size = Math.max(7, Math.min(13, r / 2.2, (3 * r) / Math.max(...words.map((word) => word.length))));
  const room = Math.round((3.3 * r) / size);
  return words.map((word, i) =>
    svg("text", { x, y: y + size * (1.1 * (i - (words.length - 1) / 2) + 0.33), "font-size": size },
      word.length > room ? `${[...word].slice(0, room - 1).join("")}…` : word));
}

// A name that follows the shore cannot run into a neighbour.
function islandName({ theme, r }, number) {
  const shore = svg("path", { id: `shore-${number}`, fill: "none", d: `M0 ${r}A${r} ${r} 0 0 1 0 ${-r}A${r} ${r} 0 0 1 0 ${r}` });
  const name = svg("textPath", { href: `#shore-${number}`, startOffset: "50%" }, theme.name);
  return [shore, svg("text", { class: "name", dy: -4 }, name)];
}

function bubble(disc, readout) {
  const { topic } = disc;
  const link = svg("a", { href: `#topic-${topic.id}`, "data-topic": topic.id },
    svg("title", {}, `${topic.id}: ${topic.label}, ${percent(topic.share)}`),
    svg("circle", { cx: disc.x, cy: disc.y, r: disc.r }), bubbleLabel(disc));
  const tell = () => readout.replaceChildren(html("span", { class: `theme-${topic.theme}` },
    html("b", {}, topicName(topic)), ` ${percent(topic.share)} · `, html("bdi", {}, topic.words)));
  link.addEventListener("pointerenter", tell);
  link.addEventListener("focus", tell);
  return link;
}

function drawMap() {
  if (!byId("map")) return;
  const islands = data.themes.map(island);
  pack(islands, 20, innerWidth > 640 ? 1.7 : 0.25);
  const box = bounds(islands);
  const readout = html("p", { class: "readout" }, "Point at a topic, or tab to it, to read its words.");
  const shapes = islands.map((land, number) =>
    svg("g", { class: `theme-${number}`, transform: `translate(${land.x} ${land.y})` },
      svg("circle", { class: "island", r: land.r }),
      islands.length > 1 && islandName(land, number),
      land.discs.map((disc) => bubble(disc, readout))));
  const viewBox = [box.x - 20, box.y - 20, box.width + 40, box.height + 24].join(" ");
  byId("map").append(svg("svg", { class: "chart map", viewBox }, shapes), readout);
}
