// The page's data, and helpers to build elements. Strings always become text nodes, never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const topics = new Map(data.topics.map((topic) => [topic.id, topic]));
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const hint = (...text) => html("p", { class: "hint" }, text);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const topicName = (topic) => [html("span", { class: "id" }, topic.id), " ", html("bdi", {}, topic.label)];

function topicLink(id) {
  const topic = topics.get(id);
  if (!topic) return `topic ${id} (now retired)`;
  return html("a", { class: `topic-link theme-${topic.theme}`, href: `#topic-${id}` }, topicName(topic));
}

function table(headings, rows, attributes = {}) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  return html("table", attributes, head, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));
}
