// What Review and Pointers both show of a pointer.

import { post } from "../api.js";
import { h, redraw } from "../dom.js";
import { action } from "./controls.js";
import { recount } from "./masthead.js";
import { notify } from "./states.js";

export const recipe = ({ resolver, args, inputs }) =>
  h(
    "pre",
    h("b", resolver),
    " ",
    JSON.stringify(args, null, 2),
    inputs.map((key) => `\ninput ${key}`),
  );

export function approve(pointer) {
  // Made once, so that pressing again after a lost reply allows no second run.
  const idempotency_key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const work = async () => {
    await post("approvals", { pointer: pointer.id, idempotency_key });
    notify("Approved for one run, the next time that it is asked for.");
    recount();
    redraw();
  };
  return action("Approve one run", work, "primary");
}
