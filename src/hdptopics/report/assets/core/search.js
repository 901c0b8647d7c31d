// Rank topics for a query, by their names, the words that they use, and their examples.
import { descending, sum } from "./arrays.js";
import { data } from "./data.js";
import { spans, stems } from "./words.js";

// What a match is worth. A word that a topic uses is worth that topic's part of its uses, at most 1.
const IN_NAME = 2;
const IN_EXAMPLE = 0.15;

const stemmed = new WeakMap();

// Each topic's evidence: the stems of a name, a word or an example, and what a match there is worth.
function evidence(topic) {
  if (!stemmed.has(topic)) {
    stemmed.set(topic, [
      { stems: stems(`${topic.id} ${topic.label}`), worth: IN_NAME },
      ...topic.words.map((word, rank) => ({ stems: stems(word), worth: 1 / (1 + rank), word })),
      ...Object.entries(data.vocabularies[topic.id] ?? {}).map(([word, part]) => ({
        stems: stems(word),
        worth: part / 100,
        word,
      })),
      ...topic.examples.map(({ text }) => ({ stems: stems(text), worth: IN_EXAMPLE, text })),
    ]);
  }
  return stemmed.get(topic);
}

// The stems that a term stands for: itself or, while it is still being typed, all that begin with it.
function completions(term) {
  const known = data.topics.flatMap(evidence).flatMap((piece) => piece.stems.filter((each) => each.startsWith(term)));
  return known.includes(term) ? [term] : [...new Set(known)];
}

function judge(topic, terms) {
  const has = (piece, term) => term.some((each) => piece.stems.includes(each));
  const pieces = descending(
    evidence(topic).filter((piece) => terms.some((term) => has(piece, term))),
    (piece) => piece.worth,
  );
  const scores = terms.map((term) =>
    sum(
      pieces
        .filter((piece) => has(piece, term))
        .slice(0, 3)
        .map((piece) => piece.worth),
    ),
  );
  const together = pieces.filter((piece) => terms.every((term) => has(piece, term)));
  return {
    topic,
    scores,
    together: together.length > 0,
    complete: scores.every(Boolean),
    inWords: pieces.some((piece) => !piece.text),
    words: [...new Set([...together, ...pieces].map((piece) => piece.word).filter(Boolean))],
    example: [...together, ...pieces].find((piece) => piece.text)?.text,
  };
}

/**
 * The matching topics, best first, and the phrases to mark in them. Each word of the query has one vote to share out,
 * so a common word does not outweigh a rare one. Examples mention many things, so they count only towards a full match.
 */
export function searchTopics(query) {
  const terms = stems(query).map(completions);
  const judged = terms.length ? data.topics.map((topic) => judge(topic, terms)) : [];
  const totals = terms.map((_, term) => sum(judged.map(({ scores }) => scores[term])) || 1);
  const votes = ({ scores }) => sum(scores.map((score, term) => score / totals[term]));
  const rank = (match) => votes(match) * (1 + match.complete + match.together);
  const matches = descending(
    judged.filter((match) => match.complete || match.inWords),
    rank,
  );
  return { matches, phrases: terms.flat().map((each) => [each]) };
}

/** A line's worth of `text`, around its first match. */
export function excerpt(text, phrases) {
  const [first] = spans(text, phrases)[0] ?? [0];
  const [start, end] = [Math.max(0, first - 60), first + 110];
  const middle = text.slice(start, end);
  const opened = start > 0 ? middle.replace(/^\S{0,20}\s/, "… ") : middle;
  return end < text.length ? opened.replace(/\s\S{0,20}$/, " …") : opened;
}
