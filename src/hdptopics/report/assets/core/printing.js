// On paper, a topic or a list of rows is printed alone. From anywhere else it is the whole report, with no search.
import { html } from "./dom.js";
import { route } from "./router.js";

export function listenForPrinting(offered) {
  const clear = () => document.querySelector(".paper")?.remove();
  addEventListener("beforeprint", () => {
    clear();
    const { view: current, params } = route();
    if (current.printedAlone) return;
    const sheet = (view) =>
      html("section", {}, view.draw({ params: view.name === current.name ? { ...params, q: "" } : {} }));
    document.querySelector("main").before(
      html(
        "div",
        { class: "paper page" },
        offered()
          .filter((view) => view.printed)
          .map(sheet),
      ),
    );
  });
  addEventListener("afterprint", clear);
}
