// The report: the views, over the findings that are written in the page.
import { load } from "./core/data.js";
import { start } from "./core/shell.js";
import { readingViews } from "./views/index.js";
import { topicView } from "./views/topic.js";
import { topicsView } from "./views/topics.js";
import { treeView } from "./views/tree.js";

load(JSON.parse(document.getElementById("data").textContent));
start([topicsView(), topicView(), treeView(), ...readingViews], {
  view: "overview",
  placeholder: "Search topics ( / )",
});
