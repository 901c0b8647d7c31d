// The files that the run can give.
import { saveFile } from "../../../report/assets/charts/download.js";
import { button } from "../../../report/assets/core/controls.js";
import { data } from "../../../report/assets/core/data.js";
import { html } from "../../../report/assets/core/dom.js";
import { request } from "../core/api.js";
import { closer, openDialog } from "../core/dialog.js";
import { settled } from "../core/session.js";

const FILES = [
  ["Every row with its topic, and in Excel the counts and the codebook too", { Excel: "rows.xlsx", CSV: "rows.csv" }],
  ["The report, with a few rows quoted for each topic", { Report: "report.html" }],
  ["The report, with no row's text", { "Report without text": "report-without-text.html" }],
  ["The codebook, to code other texts in the same way", { Codebook: "codebook.csv" }],
  ["Figures for a paper", { PDF: "figures-pdf.zip", SVG: "figures-svg.zip", PNG: "figures-png.zip" }],
];

export async function download(name, filters) {
  await settled();
  saveFile(await (await request(`download/${name}`, filters)).blob(), `${data.run.name}-${name}`);
}

function offer([label, name]) {
  async function fetchFile({ target }) {
    target.disabled = true;
    await download(name).finally(() => (target.disabled = false));
  }
  return button(label, fetchFile);
}

export function showDownloads() {
  const line = ([about, files]) =>
    html("li", {}, html("span", {}, about), html("span", { class: "toolbar" }, Object.entries(files).map(offer)));
  openDialog("Download", [html("ul", { class: "files" }, FILES.map(line)), closer("Close")]);
}
