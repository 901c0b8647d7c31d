// Build elements. Strings always become text nodes, never markup.

const present = (value) => value !== false && value !== null && value !== undefined;
const flat = (children) => children.flat(Infinity).filter(present);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => present(value))) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((property) => node.style.setProperty(...property));
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...flat(children));
  return node;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The user's own words, which may run from right to left. */
export const theirs = (...text) => html("bdi", {}, text);
