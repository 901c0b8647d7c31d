// One topic's page.
const RANKINGS = {
  relevance: ["Relevant", "Frequent in this topic, and less so elsewhere."],
  frex: ["Exclusive (FREX)", "Frequent words that other topics use least."],
  probability: ["Frequent", "The words that this topic uses most."],
};
let ranking = "relevance";

const part = (title, ...content) => html("section", {}, html("h3", {}, title), content);

function wordBars(topic) {
  const words = topic.rankings[ranking];
  const most = Math.max(...words.map(([, share]) => share)) || 1;
  const rows = words.map(([word, share, exclusive]) => [
    html("bdi", {}, word),
    svg("svg", { "aria-hidden": true }, svg("rect", { width: `${(100 * share) / most}%`, height: 13, rx: 2 })),
    percent(share),
    `${Math.round(100 * exclusive)}%`,
  ]);
  return [
    table(["Word", "", "Share", "Own"], rows, { class: "bars" }),
    hint(RANKINGS[ranking][1], " Share is of the topic's words. Own is the part of a word's uses that fall in this topic."),
  ];
}

function wordsPart(topic) {
  const bars = html("div", {}, wordBars(topic));
  const choices = Object.entries(RANKINGS).map(([key, [name]]) => {
    const input = html("input", { type: "radio", name: "ranking" });
    input.checked = key === ranking;
    input.addEventListener("change", () => {
      ranking = key;
      bars.replaceChildren(...wordBars(topic));
    });
    return html("label", {}, input, name);
  });
  return part("Words", html("div", { class: "choices", role: "radiogroup", "aria-label": "Order of words" }, choices), bars);
}

function trendPart(topic) {
  const series = points(topic.id);
  if (!series.length) return null;
  const hollow = [...new Set(series.flatMap(caveats))];
  const rows = series.map((point) => [
    [point.name, caveats(point).map((caveat) => ` (${caveat})`)],
    percent(point.share), interval(point.low, point.high), point.documents,
  ]);
  return part("Over time", trendChart(series),
    hint(`Mean share of a document, by ${data.trend.period}, with its 95% interval. Grey bars count the documents.`,
      hollow.length > 0 && ` Hollow points: ${hollow.join(", or ")}.`,
      series.length < slots.length && " Documents scored before this topic existed are left out."),
    html("details", {}, html("summary", {}, "The figures"), table(["Period", "Share", "95% interval", "Documents"], rows)));
}

function groupsPart(topic) {
  const series = data.groups?.series[topic.id];
  if (!series) return null;
  const most = Math.min(Math.max(...series.high), 2 * series.share[0] + 0.01);
  const at = (share) => `${100 * Math.min(share / most, 1)}%`;
  const rows = series.names.map((name, i) => [
    html("bdi", {}, name),
    svg("svg", { role: "img", "aria-label": `95% interval ${interval(series.low[i], series.high[i])}` },
      svg("title", {}, interval(series.low[i], series.high[i])),
      svg("line", { class: "grid", x1: 0, x2: "100%", y1: 7, y2: 7 }),
      svg("line", { class: "line", x1: at(series.low[i]), x2: at(series.high[i]), y1: 7, y2: 7 }),
      svg("circle", { class: "dot", cx: at(series.share[i]), cy: 7, r: 3.5 })),
    percent(series.share[i]),
    series.documents[i].toLocaleString("en"),
  ]);
  return part("By group", table(["Group", "", "Share", "Docs"], rows, { class: "bars" }),
    hint("Mean share of a document, with its 95% interval.",
      rows.length < data.groups.count && ` These are the ${rows.length} of ${data.groups.count} groups where it is most surely large.`,
      series.beforeSplit.includes(1) && " Documents scored before a split still include the part that left."));
}

function examplesPart(topic) {
  const figures = topic.examples.map(({ name, share, pieces }) =>
    html("figure", { class: "example" },
      html("blockquote", { dir: "auto" }, pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece))),
      html("figcaption", {}, "Document ", html("bdi", {}, name), ` · ${Math.round(100 * share)}% in this topic`)));
  return figures.length > 0 && html("div", { class: "examples" }, part("Examples", html("div", { class: "halves" }, figures)));
}

function listPart(title, items) {
  return items.length > 0 && part(title, html("ul", {}, items.map((item) => html("li", {}, item))));
}

function trail(topic) {
  const order = data.themes.flatMap((theme) => theme.topics);
  const step = (by, name) => {
    const id = order[order.indexOf(topic.id) + by];
    return id !== undefined && html("a", { href: `#topic-${id}`, rel: by < 0 ? "prev" : "next" }, name);
  };
  return html("nav", { class: "trail", "aria-label": "Other topics" },
    html("span", {}, html("a", { href: "#overview" }, "All topics"),
      data.themes.length > 1 && [" / ", html("bdi", {}, data.themes[topic.theme].name)]),
    html("span", {}, step(-1, "← Previous"), step(1, "Next →")));
}

function drawTopic(topic) {
  const facts = [`${percent(topic.share)} of all words`];
  if ("documents" in topic) {
    facts.push(`main topic of ${counted(topic.documents, "document")}`, `coherence ${topic.coherence.toFixed(2)}`);
  }
  const related = listPart("Similar topics", topic.related.map(topicLink));
  const lineage = listPart("Lineage", topic.lineage.map(([update, what, other]) =>
    [update ? `Update ${update}: ` : "After the fit: ", what, other !== null && [" ", topicLink(other)]]));
  const [trend, groups] = [trendPart(topic), groupsPart(topic)];
  const [left, right] = trend && groups ? [[related, lineage], [trend, groups]] : [[], [trend, groups, related, lineage]];
  byId("topic").replaceChildren(html("div", { class: `theme-${topic.theme}` },
    trail(topic),
    html("h2", { tabindex: -1 }, topicName(topic)),
    html("p", { class: "facts" }, facts.join(" · ")),
    html("div", { class: "halves" }, html("div", {}, wordsPart(topic), left), html("div", {}, right)),
    examplesPart(topic)));
}
