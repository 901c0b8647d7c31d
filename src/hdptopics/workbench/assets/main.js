// The workbench: the report's views with controls added, and views of its own, over a run that can change.
import { button } from "../../report/assets/core/controls.js";
import { go } from "../../report/assets/core/router.js";
import { start } from "../../report/assets/core/shell.js";
import { readingViews } from "../../report/assets/views/index.js";
import { topicView } from "../../report/assets/views/topic.js";
import { topicsView } from "../../report/assets/views/topics.js";
import { treeView } from "../../report/assets/views/tree.js";
import { get } from "./core/api.js";
import { fetchFindings, poll, reload } from "./core/session.js";
import { showAnalyses } from "./views/analyses.js";
import { showDownloads } from "./views/downloads.js";
import { listEditing, topicEditing, treeEditing } from "./views/editing.js";
import { historyBar } from "./views/history.js";
import { reviewView } from "./views/review.js";
import { rowsView } from "./views/rows.js";
import { updateView } from "./views/update.js";
import { welcome } from "./views/welcome.js";

const VIEWS = [
  topicsView(listEditing),
  topicView(topicEditing),
  rowsView,
  reviewView,
  treeView(treeEditing),
  ...readingViews,
  updateView,
];
let opening = null;

async function openRun() {
  await fetchFindings();
  scrollTo(0, 0);
  document.body.append(historyBar());
  const tools = [
    button("Add a file", () => go("#add")),
    button("Analyse", showAnalyses),
    button("Download", showDownloads),
  ];
  await start(VIEWS, { view: "rows", placeholder: "Search every row ( / )" }, tools);
}

const show = () => (opening ? opening.then(reload) : (opening = openRun()));

get("status").then(async ({ version }) => {
  await (version === null ? welcome(show) : show());
  await poll(show);
});
