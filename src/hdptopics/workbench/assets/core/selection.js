// Tick several topics or rows, and act on them together. The ticks last until the reader leaves the view.
import { button } from "../../../report/assets/core/controls.js";
import { fill, html } from "../../../report/assets/core/dom.js";
import { counted } from "../../../report/assets/core/format.js";
import { route } from "../../../report/assets/core/router.js";

/** `actions(ids, clear)` gives the buttons for what is ticked. */
export function selection(noun, actions) {
  const ticked = new Set();
  const bar = html("div", { class: "selection toolbar", role: "group", "aria-label": "Selection", hidden: true });
  const boxes = () => [...document.querySelectorAll(`input[name=${noun}]`)];
  let place = "";
  let last = null;

  function show() {
    for (const box of boxes()) box.checked = ticked.has(Number(box.value));
    fill(
      bar,
      html("b", {}, counted(ticked.size, noun)),
      actions([...ticked], clear),
      button("Select all shown", () => set(boxes(), true)),
      button("Clear", clear),
    ).hidden = !ticked.size;
  }
  function clear() {
    ticked.clear();
    show();
  }
  function set(chosen, on) {
    for (const box of chosen) ticked[on ? "add" : "delete"](Number(box.value));
    show();
  }
  function tick({ target, shiftKey }) {
    const ends = [shiftKey && last?.isConnected ? last : target, target].map((box) => boxes().indexOf(box));
    set(boxes().slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
    last = target;
  }
  addEventListener("drawn", () => {
    const here = `${route().view.name}-${route().id}`;
    if (here !== place) clear();
    place = here;
  });
  const checkbox = (id, label) =>
    html("input", {
      type: "checkbox",
      name: noun,
      value: id,
      checked: ticked.has(id),
      "aria-label": label,
      "data-key": `${noun}-${id}`,
      onclick: tick,
    });
  return { bar, checkbox };
}
