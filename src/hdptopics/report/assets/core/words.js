// Find words in a text, whatever their case, accents or English ending.
import { html } from "./dom.js";

// Where no spaces part the words, each character stands alone, and a word is found as a phrase.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((name) => `\\p{sc=${name}}`)
  .join("");
const LETTER = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`;
const WORD = new RegExp(`[${UNSPACED}]|${LETTER}+(?:['’]${LETTER}+)*`, "gv");

const fold = (word) =>
  word
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("’", "'");

/** What the forms of a word have in common: "refunds", "refunded" and "Refund" all give "refund". */
const stem = (word) =>
  fold(word)
    .replace(/'s$/, "")
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=x|ch|sh|ss)es$|(?<=..[^su])s$/, "")
    .replace(/(?<=....)(ing|ed)$/, "")
    .replace(/(?<=....)e$/, "");

const wordsOf = (text) =>
  [...text.matchAll(WORD)].map(({ 0: word, index }) => ({ stem: stem(word), start: index, end: index + word.length }));

export const stems = (text) => wordsOf(text).map((word) => word.stem);

/** The start and end of each place where `text` has one of the phrases, which are lists of stems. */
export function spans(text, phrases) {
  const words = wordsOf(text);
  const found = [];
  for (let at = 0; at < words.length; at++) {
    const fitting = phrases.filter((phrase) => phrase.every((each, i) => words[at + i]?.stem === each));
    const length = Math.max(0, ...fitting.map((phrase) => phrase.length));
    if (!length) continue;
    found.push([words[at].start, words[at + length - 1].end]);
    at += length - 1;
  }
  return found;
}

export function marked(text, phrases) {
  const cuts = [0, ...(phrases.length ? spans(text, phrases).flat() : []), text.length];
  return cuts.slice(1).map((end, i) => (i % 2 ? html("mark", {}, text.slice(cuts[i], end)) : text.slice(cuts[i], end)));
}
