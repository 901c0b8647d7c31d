// Search narrows the list of topics, and dims the rest on the map.
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const ownWords = (topic) => [topic.label, ...Object.values(topic.rankings).flat().map(([word]) => word)];
const exampleTexts = (topic) => topic.examples.map(({ pieces }) => pieces.join(""));

// "art" finds "artist" but not "party". Scripts written without spaces match anywhere.
function matcher(term) {
  const literal = term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![a-z0-9])${literal}${/^\d+$/.test(term) ? "(?!\\d)" : ""}`);
}

// Examples mention many things in passing, so they are searched only when no topic's own words match.
function find(query) {
  const terms = fold(query).split(/[\s,]+/).filter(Boolean).map(matcher);
  const among = (texts) => data.topics.filter((topic) => {
    const text = fold([topic.id, ...texts(topic)].join(" "));
    return terms.every((term) => term.test(text));
  });
  const found = among(ownWords);
  return found.length ? [found, "by words"] : [among(exampleTexts), "by examples"];
}

function search() {
  const query = byId("search").value.trim();
  const [found, how] = find(query);
  const ids = new Set(found.map((topic) => String(topic.id)));
  for (const row of all(".topic-row")) row.hidden = !ids.has(row.dataset.topic);
  for (const link of all(".map a")) link.classList.toggle("missed", !ids.has(link.dataset.topic));
  for (const box of all("#overview .card, #overview details")) box.hidden = !box.querySelector("li:not([hidden])");
  for (const more of all("#overview details")) {
    more.open = Boolean(query);
    more.querySelector("summary").hidden = Boolean(query);
  }
  document.querySelector("#overview .hint").hidden = Boolean(query);
  const outcome = found.length ? `${counted(found.length, "topic")} found ${how}` : "No topic found";
  byId("found").textContent = query && `${outcome} for “${query}”.`;
}
