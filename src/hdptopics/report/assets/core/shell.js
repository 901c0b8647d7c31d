// The frame around every view: the title, the tabs and the search box.
import { fill, html } from "./dom.js";
import { data } from "./data.js";
import { counted, number } from "./format.js";
import { listenForKeys, shortcut } from "./keys.js";
import { listenForPrinting } from "./printing.js";
import { go, link, route, startRouter } from "./router.js";

function lede() {
  const { rows, unsure, unassigned } = data.totals;
  return [
    counted(data.topics.length, "topic") + (rows ? ` in ${counted(rows, "row")}` : ""),
    unsure > 0 && `${number(unsure)} unsure`,
    unassigned > 0 && `${number(unassigned)} more with no topic`,
    data.trend && `${data.trend.names[0]} to ${data.trend.names.at(-1)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function tab(view) {
  const current = view.name === (route().view.under ?? route().view.name);
  const count = view.count?.();
  return html(
    "a",
    { href: link(view.name), "aria-current": current && "page" },
    view.tab,
    count > 0 && html("span", { class: "count" }, number(count)),
  );
}

function searchBox({ view, placeholder }) {
  function search({ target }) {
    const searching = route().view.name === view;
    const params = { ...(searching && route().params), q: target.value, page: null };
    go(link(view, params), { replace: searching, takeFocus: false });
  }
  const attributes = { type: "search", placeholder, "aria-label": placeholder, autocomplete: "off", ...shortcut("/") };
  return html("input", { ...attributes, oninput: search, onfocus: ({ target }) => target.select() });
}

/**
 * Show the page. Besides what the router needs, a view may have a `tab` (its name there) with a `count`, or be `under`
 * another's; be `offered` only for some findings; and be `printed`. `search` names the view that takes the query.
 */
export function start(views, search, tools = []) {
  const offered = () => views.filter((view) => view.offered?.() ?? true);
  const [title, facts, tabs] = [html("h1", { dir: "auto" }), html("p"), html("div", { class: "tabs" })];
  const box = searchBox(search);
  fill(document.querySelector("header"), html("div", {}, title, facts), html("div", { class: "toolbar" }, tools));
  fill(document.querySelector("nav"), html("div", { class: "page" }, tabs, box));
  addEventListener("drawn", () => {
    fill(title, data.title);
    fill(facts, lede());
    fill(
      tabs,
      offered()
        .filter((view) => view.tab)
        .map(tab),
    );
    if (document.activeElement !== box) box.value = route().params.q ?? "";
  });
  listenForKeys();
  listenForPrinting(offered);
  const guarded = (view) => ({ ...view, draw: (at) => (offered().includes(view) ? view : views[0]).draw(at) });
  return startRouter(views.map(guarded));
}
