// Small pieces of interface. A `data-key` lets the router give an element its focus back after drawing again.
import { fill, html } from "./dom.js";

export const heading = (...text) => html("h2", { tabindex: -1 }, text);
export const hint = (...text) => html("p", { class: "hint" }, text);
export const part = (title, ...content) => html("section", { class: "part" }, html("h3", {}, title), content);
export const toolbar = (...controls) => html("div", { class: "toolbar" }, controls);
export const field = (label, control) => html("label", { class: "field" }, html("span", {}, label), control);
export const badge = (text, kind, title) => html("span", { class: `badge ${kind}`, title }, text);

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

/** `options` are pairs of a value and its name. */
export function select(key, options, chosen, choose) {
  const option = ([value, name]) => html("option", { value, selected: String(value) === String(chosen) }, name);
  return html("select", { "data-key": key, onchange: (event) => choose(event.target.value) }, options.map(option));
}

/** A row of buttons, of which one is pressed. */
export function choices(label, options, chosen, choose) {
  const buttons = options.map(([value, name]) =>
    button(
      name,
      ({ target }) => {
        for (const other of buttons) other.ariaPressed = other === target;
        choose(value);
      },
      { "aria-pressed": String(value === chosen) },
    ),
  );
  return html("div", { class: "choices", role: "group", "aria-label": label }, buttons);
}

export function table(headings, rows, attributes = {}) {
  const row = (cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    );
  return html(
    "table",
    attributes,
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((name) => html("th", { scope: "col" }, name)),
      ),
    ),
    html("tbody", {}, rows.map(row)),
  );
}

/** The first `limit` items as `draw` shows them, and a button for the rest. */
export function firstOf(items, limit, noun, draw) {
  const box = html("div", { tabindex: -1 });
  const showAll = () => fill(box, draw(items)).focus({ preventScroll: true });
  return fill(
    box,
    draw(items.slice(0, limit)),
    items.length > limit && button(`Show all ${items.length} ${noun}`, showAll, { class: "quiet" }),
  );
}
