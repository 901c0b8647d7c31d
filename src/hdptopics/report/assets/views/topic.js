// One topic's page, beside a list of all the others.
import { heading, hint, part, toolbar } from "../core/controls.js";
import { data, topicOf } from "../core/data.js";
import { html, theirs } from "../core/dom.js";
import { number, percent, roundPercent } from "../core/format.js";
import { shortcut } from "../core/keys.js";
import { details } from "./details.js";
import { addressOf, badges, colourOf, passage, phrasesOf, sizeInWords, sizeLabel, topicName } from "./parts.js";
import { lastListing } from "./topics.js";

let railScroll = 0;

function rail(current) {
  const item = (topic) =>
    html(
      "a",
      {
        href: addressOf(topic),
        class: colourOf(topic),
        "aria-current": topic === current && "page",
        tabindex: topic !== current && -1,
      },
      theirs(topic.label),
      sizeLabel(topic),
    );
  const box = html(
    "nav",
    { class: "rail", "aria-label": "All topics", onscroll: () => (railScroll = box.scrollTop) },
    lastListing().topics.map(item),
  );
  addEventListener(
    "drawn",
    () => {
      box.scrollTop = railScroll;
      box.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    },
    { once: true },
  );
  return box;
}

function trail(topic) {
  const { address, topics } = lastListing();
  const step = (by, name, key) => {
    const next = topics[topics.indexOf(topic) + by];
    return next && html("a", { href: addressOf(next), ...shortcut(key) }, name);
  };
  return html(
    "nav",
    { class: "trail", "aria-label": "Other topics" },
    html("a", { href: address, rel: "up", ...shortcut("Escape") }, "All topics"),
    step(-1, "← Previous", "ArrowLeft"),
    step(1, "Next →", "ArrowRight"),
  );
}

function facts(topic) {
  return html(
    "p",
    { class: "facts" },
    [
      sizeInWords(topic),
      topic.unsure > 0 && `${number(topic.unsure)} unsure`,
      data.totals.rows > 0 && !data.totals.weighted && `${percent(topic.share)} of all words`,
      Number.isFinite(topic.stability) && `came back in ${roundPercent(topic.stability)} of refits`,
    ]
      .filter(Boolean)
      .join(" · "),
  );
}

function examples(topic) {
  const phrases = phrasesOf(topic);
  const example = ({ name, text, cut }) =>
    html(
      "li",
      {},
      passage(text, phrases),
      html("p", { class: "meta" }, theirs(`Row ${name}`), cut > 0 && ` · ${number(cut)} more characters are left out`),
    );
  return topic.examples.length > 0 && part("Typical rows", html("ul", { class: "texts" }, topic.examples.map(example)));
}

/** `editing` may add controls beside the name (`tools`), and put `rows` in place of the examples. */
export const topicView = (editing = {}) => ({
  name: "topic",
  under: "overview",
  printedAlone: true,
  async draw({ id, params }) {
    const topic = topicOf(id);
    if (!topic)
      return [heading(`There is no topic ${id ?? ""}`), hint(html("a", { href: "#overview" }, "See all topics."))];
    const rows = await (editing.rows ?? examples)(topic, params);
    return html(
      "div",
      { class: "with-rail" },
      rail(topic),
      html(
        "article",
        { class: colourOf(topic) },
        trail(topic),
        topic.id !== id && html("p", { class: "note" }, `Topic ${id} was merged into this one.`),
        toolbar(heading(topicName(topic)), badges(topic), editing.tools?.(topic)),
        facts(topic),
        html(
          "div",
          { class: "columns" },
          rows && html("div", { class: "reading" }, rows),
          html("div", {}, details(topic)),
        ),
      ),
    );
  },
});
