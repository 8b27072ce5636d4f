import { get } from "../../api.js";
import { go, h } from "../../dom.js";
import { action, form, input, paged, row, submit } from "../../parts/controls.js";
import { tag } from "../../parts/sentences.js";
import { section } from "../../parts/states.js";
import { session } from "../../session.js";

async function switchTo(id) {
  const { user, me } = session;
  session.actAs(id);
  try {
    session.me = await get("me");
  } catch (error) {
    session.actAs(user);
    session.me = me;
    throw error;
  }
  go("#/");
}

const entry = ({ id, name }) =>
  h(
    "li",
    h("div", h("b", name ?? id), name && h("p.quiet", id)),
    id === session.me.id ? tag("Shown now") : action("Switch", () => switchTo(id)),
  );

export async function users() {
  const load = (cursor) => get("users", { limit: 25, cursor });
  const byId = h(
    "div.bar",
    input("user", { required: true, placeholder: "A user's id", "aria-label": "A user's id" }),
    submit("Switch user", ""),
  );
  return section(
    "Act as",
    "This key can see any user's memories. The choice holds for this tab.",
    form("stack", ({ user }) => switchTo(user.trim()), byId),
    session.user && row(action("Back to this key's own user", () => switchTo(null), "plain")),
    session.me.key.admin && paged(h("ul.entries"), await load(), load, entry),
  );
}
