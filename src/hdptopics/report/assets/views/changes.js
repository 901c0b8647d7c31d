// Alerts: what each update brought, newest first, and within an update the most surprising first.
import { firstOf, heading, hint, part } from "../core/controls.js";
import { data, latestAlerts, topicOf } from "../core/data.js";
import { html, theirs } from "../core/dom.js";
import { capitalised, counted } from "../core/format.js";
import { alertBadge, colourOf, passage, phrasesOf, topicLink } from "./parts.js";

const FIRST_UPDATES = 20;
const IN_BANNER = 3;

const origin = ({ update, date, source }) => theirs([`Update ${update}`, date, source].filter(Boolean).join(" · "));
const headline = (alert) => [
  alertBadge(alert),
  " ",
  topicLink(alert.topic),
  " ",
  html("span", { class: "faint" }, capitalised(alert.description)),
];

function story(alert) {
  const topic = topicOf(alert.topic);
  const example = (text) => html("li", {}, passage(text, phrasesOf(topic)));
  return html(
    "article",
    { class: `alert ${colourOf(topic)}` },
    html("p", {}, headline(alert)),
    alert.examples.length > 0 && html("ul", { class: "texts" }, alert.examples.map(example)),
  );
}

/** The latest update's first alerts, for the top of the list of topics. */
export function latestNews() {
  const alerts = latestAlerts();
  return (
    alerts.length > 0 &&
    html(
      "section",
      { class: "banner", "aria-label": "What is new" },
      html(
        "p",
        {},
        html("b", {}, "What is new"),
        " ",
        origin(alerts[0]),
        " ",
        html("a", { href: "#changes" }, `Read ${counted(alerts.length, "alert")}`),
      ),
      alerts.slice(0, IN_BANNER).map((alert) => html("p", {}, headline(alert))),
    )
  );
}

function draw() {
  const updates = [...Map.groupBy(data.alerts, (alert) => alert.update).values()];
  return html(
    "div",
    { class: "measure" },
    heading("What changed"),
    hint(
      "An alert is a subject that earlier rows did not have, or a rise or fall that chance would not explain. The most surprising come first.",
    ),
    !latestAlerts().length && part(`Update ${data.update}`, html("p", {}, "No topic is new, growing or quiet.")),
    firstOf(updates, FIRST_UPDATES, "updates with alerts", (shown) =>
      shown.map((alerts) => part(origin(alerts[0]), alerts.map(story))),
    ),
  );
}

export const changesView = {
  name: "changes",
  tab: "Changes",
  printed: true,
  count: () => latestAlerts().length,
  offered: () => data.update > 0,
  draw,
};
