import { call, get, post } from "../../api.js";
import { h } from "../../dom.js";
import { action, field, form, input, paged, row, select, submit } from "../../parts/controls.js";
import { facts, more, section } from "../../parts/states.js";
import { moment } from "../../words.js";
import { askFirst, showOnce } from "./secrets.js";

const FORMATS = { standard: "Standard Webhooks", github: "GitHub", slack: "Slack" };
const EVENTS = [
  "write.finished",
  "memory.proposed",
  "memory.superseded",
  "memory.corrected",
  "memory.revoked",
  "memory.deleted",
];

function entry(kind, id, title, about, line, warning) {
  const deliveries = async () => {
    const { items } = await get([kind, id, "deliveries"], { limit: 10 });
    return items.length ? facts(items.map(line)) : h("p.quiet", "None yet.");
  };
  const remove = () => askFirst("Remove this hook?", warning, "Remove", () => call("DELETE", [kind, id]));
  return h(
    "li",
    h("div", h("b", title), h("p.quiet", about), more("Latest deliveries", deliveries)),
    action("Remove", remove, "wary"),
  );
}

const joined = (...parts) => parts.filter(Boolean).join(" · ");

function incoming({ id, label, format, url, scope }) {
  const line = ({ received_at, outcome, event, detail }) => [moment(received_at), joined(outcome, event, detail)];
  return entry(
    "hooks",
    id,
    label ?? FORMATS[format],
    joined(url, scope),
    line,
    "Its address stops working. What it brought stays.",
  );
}

function outgoing({ id, url, events }) {
  const line = ({ occurred_at, status, type, error }) => [moment(occurred_at), joined(status, type, error)];
  return entry("subscriptions", id, url, events.join(", "), line, "Events that are still queued for it are dropped.");
}

async function makeIncoming({ label, format, secret }) {
  const made = await post("hooks", { format, label: label || undefined, secret: secret || undefined });
  showOnce("Your new hook", [
    ["Address", made.url],
    ["Secret", made.secret],
  ]);
}

async function makeOutgoing({ url, ...ticked }) {
  const made = await post("subscriptions", { url, events: Object.keys(ticked) });
  showOnce("Your new subscription", [["Secret", made.secret]]);
}

async function list(kind, draw) {
  const load = (cursor) => get(kind, { limit: 50, cursor });
  const page = await load();
  return page.items.length > 0 && paged(h("ul.entries"), page, load, draw);
}

export async function hooks() {
  const [received, sent] = await Promise.all([list("hooks", incoming), list("subscriptions", outgoing)]);
  const fields = h(
    "div.fields",
    field("Name", input("label")),
    field("Sender", select("format", Object.entries(FORMATS))),
    field("Secret, if the sender gives one", input("secret", { type: "password" })),
  );
  const events = row(EVENTS.map((name) => h("label.check", input(name, { type: "checkbox", checked: true }), name)));
  return [
    section(
      "Coming in",
      "An address where another service can send what happens.",
      received,
      form("stack", makeIncoming, fields, row(submit("Make a hook", ""))),
    ),
    section(
      "Going out",
      "Tell another service when memories change. It gets ids, never content.",
      sent,
      form(
        "stack",
        makeOutgoing,
        field("Send to", input("url", { type: "url", required: true, placeholder: "https://" })),
        events,
        row(submit("Subscribe", "")),
      ),
    ),
  ];
}
