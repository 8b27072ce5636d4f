import { call, get, post } from "../../api.js";
import { h } from "../../dom.js";
import { action, field, form, input, paged, row, select, submit } from "../../parts/controls.js";
import { tag } from "../../parts/sentences.js";
import { section } from "../../parts/states.js";
import { session } from "../../session.js";
import { day } from "../../words.js";
import { askFirst, showOnce } from "./secrets.js";

const ROLES = [
  ["read write", "An agent: read and write"],
  ["read", "A reader: read only"],
  ["read write govern", "You: also consent and delete"],
];

function entry({ id, label, scopes, admin, any_user, expires_at, created_at }) {
  const own = id === session.me.key.id;
  const warning = `Whatever uses “${label}” stops working at once.${own ? " That includes this page." : ""}`;
  const revoke = () => askFirst("Revoke this key?", warning, "Revoke", () => call("DELETE", ["keys", id]));
  const about = [
    scopes.join(", "),
    any_user && "any user",
    created_at && `made ${day(created_at)}`,
    expires_at && `ends ${day(expires_at)}`,
  ];
  return h(
    "li",
    h("div", h("b", label), own && tag("This key"), h("p.quiet", about.filter(Boolean).join(" · "))),
    !admin && action("Revoke", revoke, "wary"),
  );
}

async function make({ label, role, until }) {
  const { key } = await post("keys", { label, scopes: role.split(" "), expires_at: until || undefined });
  showOnce("Your new key", [["Key", key]]);
}

export async function keys() {
  const load = (cursor) => get("keys", { limit: 50, cursor });
  const page = await load();
  const fields = h(
    "div.fields",
    field("Name", input("label", { required: true })),
    field("For", select("role", ROLES)),
    field("Ends on (optional)", input("until", { type: "date" })),
  );
  return [
    section(
      "Keys",
      "Give each agent its own, so that you can take it back.",
      page.items.length ? paged(h("ul.entries"), page, load, entry) : h("p", "No keys yet."),
    ),
    section("A new key", null, form("stack", make, fields, row(submit("Make a key")))),
  ];
}
