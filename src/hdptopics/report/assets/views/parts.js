// How topics and texts look, wherever they appear.
import { badge, button } from "../core/controls.js";
import { data, latestAlerts, topicOf } from "../core/data.js";
import { fill, html, theirs } from "../core/dom.js";
import { counted, number, percent, roundPercent } from "../core/format.js";
import { marked, stems } from "../core/words.js";

const MARKED_WORDS = 15;
const FOLDED = 900; // characters shown of a long text, until the reader asks for all of it

export const colourOf = (topic) => `theme-${topic.theme}`;
export const addressOf = (topic) => `#topic-${topic.id}`;

/** A topic's part of all rows or, when no rows were coded, of all words. */
export const sizeOf = (topic) => (data.totals.rows ? topic.document_share : topic.share);

export const sizeLabel = (topic) =>
  html("span", { class: "faint" }, data.totals.rows ? number(topic.documents) : percent(sizeOf(topic)));

export const sizeInWords = (topic) =>
  data.totals.rows
    ? `${counted(topic.documents, "row")} (${percent(sizeOf(topic))}${data.totals.weighted ? ", weighted" : ""})`
    : `${percent(sizeOf(topic))} of words`;

export const topicName = (topic, phrases = []) => [
  html("span", { class: `id ${colourOf(topic)}` }, topic.id),
  " ",
  theirs(marked(topic.label, phrases)),
];

export function topicLink(id, phrases) {
  const topic = topicOf(id);
  if (!topic) return `topic ${id}`;
  return html(
    "a",
    { class: "topic-link", href: addressOf(topic), "data-key": addressOf(topic) },
    topicName(topic, phrases),
  );
}

export const alertBadge = (alert) => badge(alert.kind, alert.kind === "quiet" ? "" : "news");

export const badges = (topic) => [
  latestAlerts()
    .filter((alert) => topicOf(alert.topic) === topic)
    .map(alertBadge),
  topic.shaky && badge("shaky", "warning", `It came back in only ${roundPercent(topic.stability)} of refits.`),
];

export const phrasesOf = (topic) => topic.rankings.relevance.slice(0, MARKED_WORDS).map(([word]) => stems(word));

/** A whole text, with the phrases marked. A long one is folded at the end of a sentence. */
export function passage(text, phrases) {
  const box = html("blockquote", { dir: "auto", tabindex: -1 });
  if (text.length < 1.5 * FOLDED) return fill(box, marked(text, phrases));
  const opening = text.slice(0, FOLDED).match(/^.{200,}[.!?。।](?=\s)|^.*\s|^.*/s)[0];
  const unfold = () => fill(box, marked(text, phrases)).focus({ preventScroll: true });
  return fill(box, marked(opening, phrases), " ", button("Read the whole text", unfold, { class: "quiet" }));
}
