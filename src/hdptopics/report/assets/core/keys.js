// Single keys as shortcuts. An element says which key presses it, in `aria-keyshortcuts`.

export const shortcut = (key) => ({ "aria-keyshortcuts": key });

export const isTyping = (element) => element.matches("input:not([type=checkbox]), select, textarea, dialog *");

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const pressesFocused = event.key === "Enter" && event.target.matches("a, button, summary");
    if (event.ctrlKey || event.metaKey || event.altKey || pressesFocused || isTyping(event.target)) return;
    const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
    if (!target) return;
    event.preventDefault();
    if (target.matches("input")) target.focus();
    else target.click();
  });
}
