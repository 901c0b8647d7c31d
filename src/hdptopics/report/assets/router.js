// Which view is shown, and the keys. Views are drawn when they are first needed.
const undrawn = new Map([["map", drawMap], ["timeline", drawTimeline], ["method", drawLearning]]);
const scrolls = new Map();
let current = "";

function draw(name) {
  undrawn.get(name)?.();
  if (undrawn.delete(name) && name === "map") search();
}

function show(hash) {
  const topic = topics.get(Number(hash.match(/^#topic-(\d+)$/)?.[1]));
  const view = topic ? byId("topic") : all(".view:not(#topic)").find(({ id }) => `#${id}` === hash) ?? byId("overview");
  scrolls.set(current, scrollY);
  current = view.id;
  for (const other of all(".view")) other.classList.toggle("current", other === view);
  for (const link of all(".bar a")) link.ariaCurrent = link.getAttribute("href") === `#${current}` ? "page" : null;
  document.body.classList.toggle("on-topic", Boolean(topic));
  byId("found").hidden = !["overview", "map"].includes(current);
  if (topic) drawTopic(topic);
  else draw(current);
  const top = Math.min(scrollY, document.querySelector("header").getBoundingClientRect().bottom + scrollY);
  scrollTo(0, topic ? top : scrolls.get(current) ?? top);
  return view;
}

// In a notebook's frame, a link would load the notebook's own address and there is no history to add to.
function go(hash) {
  if (location.protocol !== "about:" && hash !== location.hash) history.pushState(null, "", hash);
  return show(hash);
}

const focusOn = (view) => view.querySelector("h2").focus({ preventScroll: true });

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  focusOn(go(link.getAttribute("href")));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const step = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else if (current === "topic" && step) document.querySelector(`#topic a[rel=${step}]`)?.click();
  else if (current === "topic" && event.key === "Escape") focusOn(go("#overview"));
});

byId("search").addEventListener("input", () => {
  if (!["overview", "map"].includes(current)) go("#overview");
  search();
});

addEventListener("beforeprint", () => {
  [...undrawn.keys()].forEach(draw);
  const closed = all("#overview details:not([open])");
  for (const more of closed) more.open = true;
  addEventListener("afterprint", () => closed.forEach((more) => (more.open = false)), { once: true });
});

addEventListener("hashchange", () => focusOn(show(location.hash)));
for (const row of all(".topic-row")) row.querySelector(".spark").append(sparkline(row.dataset.topic));
document.body.classList.add("live");
show(location.hash);
