// The value under the pointer, or under a finger.
import { fill, html } from "../core/dom.js";

const tip = html("div", { class: "tip", role: "status", hidden: true });
document.body.append(tip);

const hide = () => (tip.hidden = true);
for (const type of ["drawn", "scroll", "pointerdown"]) addEventListener(type, hide, { capture: true });

/** Attributes for an element that tells a value. `describe` is given how far along it the pointer is, from 0 to 1. */
export function tells(describe) {
  function show({ currentTarget, clientX, clientY }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    fill(tip, describe((clientX - left) / width)).hidden = false;
    const furthest = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.left = `${Math.max(4, Math.min(clientX - tip.offsetWidth / 2, furthest))}px`;
    tip.style.top = `${Math.max(4, clientY - tip.offsetHeight - 16)}px`;
  }
  return {
    onpointerdown: show,
    onpointermove: show,
    onpointerleave: ({ pointerType }) => pointerType === "touch" || hide(),
  };
}
