// Go through the unsure rows one at a time, by keyboard. Each choice is saved at once.
import { button, field, heading, hint, select, toolbar } from "../../../report/assets/core/controls.js";
import { data, topicOf } from "../../../report/assets/core/data.js";
import { html, theirs } from "../../../report/assets/core/dom.js";
import { number } from "../../../report/assets/core/format.js";
import { shortcut } from "../../../report/assets/core/keys.js";
import { amend, redraw } from "../../../report/assets/core/router.js";
import { colourOf, passage, phrasesOf } from "../../../report/assets/views/parts.js";
import { get } from "../core/api.js";
import { tell } from "../core/notices.js";
import { pickTopic } from "../core/picker.js";
import { change, send, settled } from "../core/session.js";
import { undo } from "./history.js";
import { aboutRow } from "./row.js";

const BATCH = 100;

// The queue outlives each drawing, so that a change made elsewhere never swaps the row that is being read.
const queue = { topic: undefined, rows: [], left: 0, skipped: new Set() };

async function refill(topic) {
  await settled();
  const found = await get("rows", { topic, unsure: true, order: "unsure", limit: BATCH + queue.skipped.size });
  const rows = found.rows.filter((row) => !queue.skipped.has(row.row));
  Object.assign(queue, { topic, rows, left: found.total - (found.rows.length - rows.length) });
}

// Rows with the very same text are decided, or skipped, together.
const copiesOf = (row) => queue.rows.filter((other) => other.text === row.text).map((copy) => copy.row);

function advance(done) {
  queue.rows = queue.rows.filter((row) => !done.includes(row.row));
  queue.left -= done.length;
  return redraw();
}

async function decide(row, topic) {
  if (row !== queue.rows[0]) return;
  const isNew = typeof topic === "string";
  const rows = copiesOf(row);
  const saved = (isNew ? change : send)("move", { rows, topic });
  await advance(rows);
  tell((await saved).action);
}

function skip(row) {
  const rows = copiesOf(row);
  for (const each of rows) queue.skipped.add(each);
  return advance(rows);
}

function choice(key, onclick, ...content) {
  return html("button", { type: "button", onclick, ...shortcut(key) }, html("kbd", {}, key), html("span", {}, content));
}

function card(row) {
  const likely = [...new Set([row.topic, ...row.runners_up].map(topicOf).filter(Boolean))];
  const offer = (topic, i) =>
    choice(
      String(i + 1),
      () => decide(row, topic.id),
      html("b", {}, theirs(topic.label)),
      html("small", {}, theirs(topic.words.join(", "))),
    );
  const copies = copiesOf(row).length;
  const other = () => pickTopic("Move this row to", {}, (topic) => decide(row, topic));
  return html(
    "article",
    { class: likely[0] && colourOf(likely[0]), "data-row": row.row },
    html(
      "div",
      { class: "card", "aria-live": "polite" },
      passage(row.text, likely.flatMap(phrasesOf)),
      aboutRow(row, copies > 1 && html("b", {}, `${copies} rows say this`)),
    ),
    html(
      "div",
      { class: "options" },
      likely.map(offer),
      html(
        "div",
        {},
        choice("M", other, "Another topic…"),
        choice("S", () => skip(row), "Skip"),
        choice("U", undo, "Undo"),
      ),
    ),
  );
}

function finished() {
  function again() {
    queue.skipped.clear();
    return redraw();
  }
  return [
    html("p", {}, "No unsure row is left", queue.topic ? " in this topic." : "."),
    queue.skipped.size > 0 && button(`Go through the ${number(queue.skipped.size)} that you skipped`, again),
  ];
}

async function draw({ params }) {
  const gone = (row) => !topicOf(row.topic);
  if (!queue.rows.length || queue.topic !== params.topic || gone(queue.rows[0])) await refill(params.topic);
  const topics = [
    ["", "All topics"],
    ...data.topics
      .filter((topic) => topic.unsure || String(topic.id) === params.topic)
      .map((topic) => [topic.id, `${topic.label} (${topic.unsure})`]),
  ];
  return html(
    "div",
    { class: "review" },
    toolbar(
      heading("Review unsure rows"),
      field(
        "In",
        select("topic", topics, params.topic, (topic) => amend({ topic })),
      ),
    ),
    queue.rows.length
      ? [
          hint(`${number(queue.left)} to go, the least sure first. Press the key for the right topic.`),
          card(queue.rows[0]),
        ]
      : finished(),
  );
}

const forget = () => (queue.rows = []);
addEventListener("recoded", forget);
addEventListener("drawn", () => document.querySelector(".review") || forget());

export const reviewView = { name: "review", tab: "Review", count: () => data.totals.unsure, printedAlone: true, draw };
