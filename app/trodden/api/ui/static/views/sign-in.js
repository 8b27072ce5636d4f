import { h, redraw } from "../dom.js";
import { field, form, input, submit } from "../parts/controls.js";
import { failure } from "../parts/states.js";
import { session } from "../session.js";

export function signIn(problem) {
  session.me = null;
  const enter = ({ key }) => {
    if (!/^[ -~]+$/.test(key.trim()))
      throw new Error("A key holds only plain letters, digits and signs. Copy it again.");
    session.begin(key.trim());
    redraw();
  };
  return h(
    "div.gate",
    h("h1", "See what is remembered about you."),
    h("p.lead", "Read it in plain sentences, put it right, or erase it."),
    problem && failure({ message: problem }),
    form(
      "stack",
      enter,
      field("Key", input("key", { type: "password", required: true, autofocus: true })),
      submit("Sign in"),
    ),
    h(
      "p.quiet",
      "The key stays in this tab until you close it. No key? ",
      h("code", "trodden serve"),
      " prints a link that signs in once.",
    ),
  );
}
