// Save a chart as a file that stands alone: on white, with its styles written into it.
import { button } from "../core/controls.js";
import { html, svg } from "../core/dom.js";

const WIDTH = 720;
const PNG_SCALE = 3;
const STYLES = ["fill", "stroke", "stroke-width", "opacity", "font-family", "font-size", "font-weight"];

function standalone(draw) {
  const chart = draw(WIDTH);
  const stage = html("div", { class: "on-white" }, chart);
  document.body.append(stage);
  for (const link of chart.querySelectorAll("a")) link.replaceWith(...link.children);
  for (const element of chart.querySelectorAll("*")) {
    const style = getComputedStyle(element);
    for (const name of STYLES) element.setAttribute(name, style.getPropertyValue(name));
  }
  chart.prepend(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  stage.remove();
  return new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" });
}

async function rasterised(drawing) {
  const image = html("img", { src: URL.createObjectURL(drawing) });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export const saveFile = (blob, name) => html("a", { href: URL.createObjectURL(blob), download: name }).click();

export function downloads(name, draw) {
  const offer = (format, make) =>
    button(format, async () => saveFile(await make(), `${name}.${format.toLowerCase()}`), {
      class: "quiet",
      "aria-label": `Save the figure ${name} as ${format}`,
    });
  return html(
    "span",
    { class: "downloads" },
    "Save figure: ",
    offer("SVG", () => standalone(draw)),
    offer("PNG", () => rasterised(standalone(draw))),
  );
}
