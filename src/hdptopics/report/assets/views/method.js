// How the topics were found: a paragraph to quote, references and the learning curve.
import { LEFT, chart, label, path, scale, ticks, verticalAxis } from "../charts/axes.js";
import { figure } from "../charts/figure.js";
import { heading, hint, part } from "../core/controls.js";
import { data } from "../core/data.js";
import { html, svg } from "../core/dom.js";
import { compact } from "../core/format.js";

const CURVES = [
  { name: "score", least: 0, caption: "The log-likelihood per word; higher is better." },
  { name: "topics", least: 1, caption: "The number of subtopics." },
];

function curve({ name, least, caption }) {
  const { history } = data.method;
  const known = history.documents.map((n, i) => [n, history[name][i]]).filter(([, value]) => value !== null);
  const values = known.map(([, value]) => value);
  const last = history.documents.at(-1);
  return (
    known.length > 0 &&
    figure(`learning-${name}`, caption, (width) => {
      const axis = verticalAxis(
        ticks(Math.min(...values), Math.max(...values), { count: 4, least }),
        110,
        width,
        String,
      );
      const x = scale(0, last, LEFT, width - 16);
      return chart(
        width,
        132,
        axis.marks,
        svg("path", { class: "line", d: path(known.map(([n, value]) => [x(n), axis.y(value)])) }),
        ticks(0, last, { least: 1 })
          .filter((n) => n <= last)
          .map((n) => label(x(n), 127, "middle", compact(n))),
      );
    })
  );
}

function draw() {
  const { notes, paragraphs, references, history } = data.method;
  return [
    heading("Method"),
    notes.map((note) => html("p", { class: "note" }, note)),
    html(
      "div",
      { class: "columns" },
      html(
        "div",
        { class: "reading" },
        part(
          "For a methods section",
          paragraphs.map((text) => html("p", { class: "prose" }, text)),
        ),
        part(
          "References",
          references.map((text) => hint(text)),
        ),
      ),
      history && part("Learning curve", hint("Against rows analysed, counting each pass."), CURVES.map(curve)),
    ),
  ];
}

export const methodView = { name: "method", tab: "Method", printed: true, draw };
