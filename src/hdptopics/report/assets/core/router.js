// Which view is shown. All that a view shows follows from the address: #name, or #name-7, then ?parameters.
import { fill } from "./dom.js";
import { data } from "./data.js";

const main = document.querySelector("main");
const views = new Map();
const places = new Map(); // by address: where the reader was on leaving it
let address = location.hash;
let drawings = 0;

export function route() {
  const [, name, id, query] = address.match(/^#?([a-z]*)(?:-(\d+))?\??(.*)$/s);
  const view = views.get(name) ?? views.values().next().value;
  return { view, address, id: id && Number(id), params: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(name, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value || value === 0));
  return `#${name}${query.size ? "?" : ""}${query}`;
}

// A notebook's frame has no address of its own, and no history to add to.
function record(next, method) {
  address = next;
  if (location.protocol !== "about:") history[method](null, "", next);
}

/** Put parameters in the address, without drawing anything. */
export function setParams(params) {
  record(link(address.slice(1).split("?")[0] || route().view.name, { ...route().params, ...params }), "replaceState");
}

const here = () => ({
  scroll: scrollY,
  key: main.contains(document.activeElement) && document.activeElement.dataset.key,
});

async function draw(place, takeFocus) {
  const drawing = ++drawings;
  const [current, focused] = [route(), document.activeElement];
  const content = await current.view.draw(current);
  if (drawing !== drawings) return;
  const { scroll, key } = place ?? here();
  fill(main, content).dataset.view = current.view.name;
  const title = main.querySelector("h2");
  document.title = `${title.textContent} · ${data.title}`;
  dispatchEvent(new Event("drawn"));
  const focus = [...main.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  const movedOn = ![focused, document.body].includes(document.activeElement); // while the view was being fetched
  if (!movedOn) (focus ?? (takeFocus ? title : null))?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}

export const redraw = () => draw();

/** Show this view again, in the same place, with other parameters. */
export function amend(params) {
  setParams(params);
  return redraw();
}

/** Show another address. With `resume`, return to where the reader last was in it. */
export function go(next, { resume = false, replace = false, takeFocus = true } = {}) {
  places.set(address || link(route().view.name), here());
  record(next, replace || next === location.hash ? "replaceState" : "pushState");
  const top = Math.min(scrollY, document.querySelector("header").offsetHeight);
  return draw((resume && places.get(next)) || { scroll: top }, takeFocus);
}

// The router follows links itself since, in a notebook's frame, the browser would load the notebook.
function followLink(event) {
  const target = event.target.closest("a[href^='#']");
  if (!target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(target.getAttribute("href"), { resume: target.rel === "up" });
}

/** Each view has a `name` and `draw(route)`, whose result has an h2. The first is the default. */
export function startRouter(all) {
  for (const view of all) views.set(view.name, view);
  addEventListener("click", followLink);
  addEventListener("hashchange", () => {
    history.scrollRestoration = "manual";
    go(location.hash || link(all[0].name), { resume: true, replace: true });
  });
  return redraw();
}
