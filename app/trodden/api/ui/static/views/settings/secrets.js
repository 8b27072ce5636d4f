// The two dialogs that keys and hooks share.

import { h, redraw } from "../../dom.js";
import { action, dialog, field, row } from "../../parts/controls.js";

/** Pairs of a label and a value that the server will not give again. */
export function showOnce(title, pairs) {
  const box = dialog();
  const shown = ([label, value]) =>
    field(label, h("input.secret", { readonly: true, value, onfocus: ({ target }) => target.select() }));
  box.show(title, h("p", "Copy it now. It is shown only this once."), pairs.map(shown), row(box.cancel("Done")));
  box.onClose(redraw);
}

export function askFirst(title, text, label, work) {
  const box = dialog();
  const accept = async () => {
    await work();
    redraw();
  };
  box.show(title, h("p", text), row(action(label, accept, "danger"), box.cancel()));
}
