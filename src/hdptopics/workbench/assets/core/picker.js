// Choose a topic by typing a little of its name or words, or name a new one.
import { data, topicOf } from "../../../report/assets/core/data.js";
import { fill, html, theirs } from "../../../report/assets/core/dom.js";
import { searchTopics } from "../../../report/assets/core/search.js";
import { sizeLabel, topicName } from "../../../report/assets/views/parts.js";
import { closer, openDialog } from "./dialog.js";

const MATCHES = 8; // few enough to leave the offer of a new topic in view

function options(query, likely, except) {
  const found = query
    ? searchTopics(query)
        .matches.slice(0, MATCHES)
        .map((match) => match.topic)
    : [...likely.map(topicOf), ...data.topics];
  const named = data.topics.filter((topic) => topic.label.toLowerCase() === query.toLowerCase());
  const option = (topic) => ({
    value: topic.id,
    content: [html("span", {}, topicName(topic)), sizeLabel(topic)],
  });
  const topics = [...new Set([...named, ...found])].filter((topic) => topic && topic !== except).map(option);
  const fresh = query && !named.length && !except;
  return fresh ? [...topics, { value: query, content: html("span", {}, "New topic: ", theirs(query)) }] : topics;
}

/**
 * Calls `choose` with an id, or with the name for a new topic. The `likely` ids are offered first.
 * With `except`, a topic, only the other existing ones can be chosen.
 */
export function pickTopic(title, { likely = [], except }, choose) {
  const list = html("ul", { id: "choices", class: "picker", role: "listbox", "aria-label": "Topics", tabindex: 0 });
  const prompt = except ? "Type to find a topic" : "Type to find a topic, or to name a new one";
  const input = html("input", {
    role: "combobox",
    "aria-controls": "choices",
    "aria-expanded": "true",
    "aria-label": prompt,
    placeholder: prompt,
    autocomplete: "off",
    dir: "auto",
    oninput: offer,
    onkeydown: steer,
  });
  let active = 0;
  function activate(index) {
    active = Math.max(0, Math.min(index, list.children.length - 1));
    [...list.children].forEach((item, i) => (item.ariaSelected = i === active));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `choice-${active}`);
  }
  function take(value) {
    dialog.close();
    return choose(value);
  }
  function offer() {
    const item = ({ value, content }, i) =>
      html("li", { id: `choice-${i}`, role: "option", onclick: () => take(value) }, content);
    fill(list, options(input.value.trim(), likely, except).map(item));
    activate(0);
  }
  function steer(event) {
    const move = {
      ArrowDown: () => activate(active + 1),
      ArrowUp: () => activate(active - 1),
      Enter: () => list.children[active]?.click(),
    }[event.key];
    if (!move || event.isComposing) return;
    event.preventDefault();
    move();
  }
  const dialog = openDialog(title, [input, list, closer("Cancel")]);
  offer();
}
