// The controls that change topics, which the workbench adds to the report's views.
import { button, hint } from "../../../report/assets/core/controls.js";
import { data, topicOf } from "../../../report/assets/core/data.js";
import { html } from "../../../report/assets/core/dom.js";
import { counted } from "../../../report/assets/core/format.js";
import { shortcut } from "../../../report/assets/core/keys.js";
import { go } from "../../../report/assets/core/router.js";
import { addressOf } from "../../../report/assets/views/parts.js";
import { upload } from "../core/api.js";
import { ask, stacked, textField } from "../core/dialog.js";
import { pickTopic } from "../core/picker.js";
import { selection } from "../core/selection.js";
import { change } from "../core/session.js";
import { rowsOfTopic } from "./listing.js";

const open = (id, options) => go(addressOf(topicOf(id)), options);

function rename(topic) {
  const field = textField("Name", "name", { value: topic.label, required: true }, topic.words.join(", "));
  ask(`Rename topic ${topic.id}`, field, "Rename", ({ name }) => change("label", { topic: topic.id, name }));
}

function mergeWith(topic) {
  pickTopic(`Merge “${topic.label}” with`, { likely: topic.related, except: topic }, async (other) => {
    await change("merge", { topics: [topic.id, other] });
    await open(topic.id, { replace: true });
  });
}

function addCategory() {
  const fields = [
    hint("A category of your own is always there, under your name for it. Rows that fit it move into it."),
    textField("Name", "name"),
    textField("Description (optional)", "description"),
    textField("Words (optional)", "words", {}, "Separated by commas"),
    stacked(
      "Examples (optional)",
      html("textarea", { name: "examples", rows: 4, dir: "auto" }),
      "One on each line. A few make it much more accurate.",
    ),
    textField(
      "Or several, from a codebook",
      "codebook",
      { type: "file" },
      "A table with the column name, and any of description, words and example",
    ),
  ];
  async function add({ codebook, ...category }) {
    if (codebook.name) return change("codebook", await upload(codebook));
    await change("category", category);
    const added = data.topics.find((topic) => topic.label === category.name.trim());
    return added && open(added.id);
  }
  ask("Add a category", fields, "Add", add);
}

const ticked = selection("topic", (ids, clear) =>
  button("Merge", () => change("merge", { topics: ids }).then(clear), {
    class: "primary",
    disabled: ids.length < 2,
    ...shortcut("m"),
  }),
);

export const listEditing = {
  pick: (topic) => ticked.checkbox(topic.id, `Select ${topic.label}`),
  tools: () => button("Add a category", addCategory),
  footer: () => ticked.bar,
};

export const topicEditing = {
  rows: rowsOfTopic,
  tools: (topic) => [
    button("Rename", () => rename(topic), { title: "Key: R", ...shortcut("r") }),
    button("Merge with…", () => mergeWith(topic), { disabled: data.topics.length < 2 }),
    button("Split", () => change("split", { topic: topic.id })),
  ],
};

export const treeEditing = {
  mostTopics: () => Math.max(data.run.most_topics, data.topics.length),
  tools: (count) =>
    button(`Regroup into ${counted(count, "topic")}`, () => change("regroup", { count }), {
      class: "primary",
      disabled: count === data.topics.length,
    }),
};
