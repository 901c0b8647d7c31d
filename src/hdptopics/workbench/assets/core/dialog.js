// A question in front of the page.
import { button } from "../../../report/assets/core/controls.js";
import { fill, html } from "../../../report/assets/core/dom.js";

export function openDialog(title, content) {
  const dialog = html(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    html("h2", { dir: "auto" }, title),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const closer = (label) => button(label, ({ target }) => target.closest("dialog").close());

export const problem = (message) => html("p", { class: "problem", role: "alert", dir: "auto" }, message);

/** A form that hands its values to `submit`, and shows any mistake in place so that nothing typed is lost. */
export function form(fields, action, submit, otherButton) {
  const mistake = problem();
  const confirm = html("button", { class: "primary" }, action);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    fill(mistake);
    await submit(new FormData(event.target)).catch((error) => fill(mistake, error.message));
    confirm.disabled = false;
  }
  return html("form", { onsubmit }, fields, mistake, html("div", { class: "toolbar" }, confirm, otherButton));
}

export function ask(title, fields, action, submit) {
  const dialog = openDialog(
    title,
    form(
      fields,
      action,
      async (values) => {
        await submit(Object.fromEntries(values));
        dialog.close();
      },
      closer("Cancel"),
    ),
  );
  dialog.querySelector("input")?.select();
}

export const stacked = (label, control, help) =>
  html("label", { class: "stacked" }, html("span", {}, label), control, help && html("small", {}, help));

export const textField = (label, name, attributes = {}, help = null) =>
  stacked(label, html("input", { name, dir: "auto", autocomplete: "off", ...attributes }), help);

/** An option is a value, or a pair of a value and its name. The first is chosen. */
export function listField(label, name, options, help) {
  const option = ([value, text = value]) => html("option", { value }, text);
  return stacked(
    label,
    html(
      "select",
      { name },
      options.map((each) => option([each].flat())),
    ),
    help,
  );
}
