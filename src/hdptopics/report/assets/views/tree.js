// The tree: the order in which topics would join, and what any smaller number of topics would be.
import { scale } from "../charts/axes.js";
import { field, heading, hint, toolbar } from "../core/controls.js";
import { data, topicOf } from "../core/data.js";
import { fill, html, svg } from "../core/dom.js";
import { counted } from "../core/format.js";
import { sizeLabel, sizeOf, topicLink } from "./parts.js";

const LINE = 30; // pixels, as in views.css

/** The root. A node has its `topics`, larger branch first, and the `step` at which its two `branches` join. */
function grow() {
  const nodes = new Map(
    data.topics.map((topic) => [topic, { topics: [topic], size: sizeOf(topic), step: 0, branches: [] }]),
  );
  data.joins.forEach((pair, index) => {
    const branches = pair.map((id) => nodes.get(topicOf(id))).sort((one, other) => other.size - one.size);
    const node = {
      topics: branches.flatMap((branch) => branch.topics),
      size: branches[0].size + branches[1].size,
      step: index + 1,
      branches,
    };
    for (const topic of node.topics) nodes.set(topic, node);
  });
  return nodes.get(data.topics[0]);
}

const cut = (node, steps) => (node.step <= steps ? [node] : node.branches.flatMap((branch) => cut(branch, steps)));

function branches(root, steps) {
  const x = scale(0, root.step, 96, 2);
  const lines = [];
  function place(node) {
    if (!node.step) return LINE * (root.topics.indexOf(node.topics[0]) + 0.5);
    const [top, bottom] = node.branches.map(place);
    const [upper, lower] = node.branches.map((branch) => (branch.step ? x(branch.step) : 100));
    lines.push(
      svg("path", {
        class: node.step <= steps ? "joined" : null,
        d: `M${upper} ${top}H${x(node.step)}V${bottom}H${lower}`,
      }),
    );
    return (top + bottom) / 2;
  }
  place(root);
  const height = LINE * root.topics.length;
  return svg(
    "svg",
    { viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: "none", "aria-hidden": "true" },
    lines,
  );
}

function tree(root, count) {
  const steps = Math.max(0, data.topics.length - count);
  const leaf = (topic) => html("li", {}, topicLink(topic.id), sizeLabel(topic));
  const group = ({ topics }) => html("ul", { class: topics.length > 1 ? "joined" : null }, topics.map(leaf));
  return [branches(root, steps), html("div", {}, cut(root, steps).map(group))];
}

function outcome(count) {
  const more = count - data.topics.length;
  if (more > 0) return `The topics would be cut further, into ${count}.`;
  return more < 0
    ? `For ${counted(count, "topic")}, those in each shaded block would join.`
    : "Move the slider to see which topics would join.";
}

/** `editing` may raise the slider's end (`mostTopics`), and add controls for the number chosen (`tools`). */
export const treeView = (editing = {}) => ({
  name: "tree",
  tab: "Tree",
  offered: () => data.joins.length > 0 || editing.mostTopics?.() > 1,
  draw() {
    const root = grow();
    const [box, tools, told] = [html("div", { class: "tree" }), html("span"), hint()];
    const most = editing.mostTopics?.() ?? data.topics.length;
    const oninput = ({ target }) => target.value && target.validity.valid && show(Number(target.value));
    const inputs = [
      html("input", { type: "range", min: 1, max: Math.min(most, 2 * data.topics.length + 10), oninput }),
      html("input", { type: "number", min: 1, max: most, "aria-label": "Exact number of topics", oninput }),
    ];
    function show(count) {
      for (const input of inputs) input.value = count;
      fill(box, tree(root, count));
      fill(told, "Topics that are most alike join first, nearest their names. ", outcome(count));
      fill(tools, editing.tools?.(count));
    }
    show(data.topics.length);
    return [toolbar(heading("Tree of topics"), field("Number of topics", inputs[0]), inputs[1], tools), told, box];
  },
});
