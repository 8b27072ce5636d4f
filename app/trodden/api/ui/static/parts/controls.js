// Buttons, forms, dialogs and paging. Each shows that it is busy, and shows a failure where it happened.

import { fill, h, redraw } from "../dom.js";
import { failure } from "./states.js";

async function busy(button, work, report) {
  // Not `disabled`, which would drop the keyboard's focus.
  if (button.hasAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  try {
    await work();
  } catch (error) {
    if (error.status === 401) redraw();
    report(error);
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

export function action(label, work, style) {
  const button = h("button", { type: "button", class: style }, label);
  let shown;
  button.addEventListener("click", () => {
    shown?.remove();
    busy(button, work, (error) => button.parentElement?.append((shown = failure(error))));
  });
  return button;
}

/** `submit` gets the fields by name. */
export function form(style, submit, ...children) {
  const problem = h("div.problem");
  const element = h(`form.${style}`, children, problem);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    const work = () => submit(Object.fromEntries(new FormData(element)));
    busy(element.querySelector("[type=submit]"), work, (error) => fill(problem, failure(error)));
  });
  return element;
}

export const submit = (label, style = "primary") => h("button", { type: "submit", class: style }, label);

export const field = (label, control) => h("label.field", h("span", label), control);

export const input = (name, attributes) => h("input", { name, id: name, autocomplete: "off", ...attributes });

/** `options` are pairs of a value and its label. */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name, id: name },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const row = (...children) => h("div.row", children);

/** A dialog. `show` opens it, or replaces the content, as when a receipt follows a question. */
export function dialog() {
  const element = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => element.remove() });
  const opened = {
    close: () => element.close(),
    cancel: (label = "Cancel") => h("button", { type: "button", onclick: opened.close }, label),
    onClose: (then) => element.addEventListener("close", then),
    show(title, ...body) {
      const name = h("h2", { id: "dialog-title", tabindex: -1 }, title);
      fill(element, h("div.stack", name, body));
      // Also when it was closed while its work went on, so that no receipt is lost.
      if (!element.open) document.body.appendChild(element).showModal();
      (element.querySelector("[autofocus]") ?? name).focus();
    },
  };
  return opened;
}

/** Draws a first page into `list`, and offers the next. `draw` gives an element for each item. */
export function paged(list, page, next, draw, label = "Show more") {
  let cursor = page.next_cursor;
  const extend = async () => {
    const { items, next_cursor } = await next(cursor);
    const drawn = items.map(draw);
    list.append(...drawn);
    drawn[0]?.querySelector("a, button")?.focus({ preventScroll: true });
    if (!(cursor = next_cursor)) offer.remove();
  };
  const offer = h("div.row.further", action(label, extend));
  return [fill(list, page.items.map(draw)), cursor && offer];
}
