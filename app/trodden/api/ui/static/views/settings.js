import { h, to } from "../dom.js";
import { heading, needsGovern } from "../parts/states.js";
import { session } from "../session.js";
import { consent } from "./settings/consent.js";
import { data } from "./settings/data.js";
import { hooks } from "./settings/hooks.js";
import { keys } from "./settings/keys.js";
import { users } from "./settings/users.js";

const PAGES = [
  ["consent", "Consent", consent],
  ["keys", "Keys", keys],
  ["hooks", "Hooks", hooks],
  ["data", "Your data", data],
  ["users", "Users", users],
];

export async function settings({ id }) {
  const offered = PAGES.filter(([name]) => name !== "users" || session.me.key.any_user);
  const [chosen, , draw] = offered.find(([name]) => name === id) ?? offered[0];
  const tab = ([name, label]) =>
    h("a", { href: to(["settings", name]), id: `tab-${name}`, "aria-current": name === chosen && "page" }, label);
  return [
    heading("Settings"),
    h("nav.tabs", { "aria-label": "Settings" }, offered.map(tab)),
    session.can("govern") || chosen === "users" ? await draw() : needsGovern(),
  ];
}
