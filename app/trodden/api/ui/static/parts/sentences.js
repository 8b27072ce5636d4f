// A memory as a sentence, covered when it is sensitive.

import { h, to } from "../dom.js";
import { categories, day, ORIGINS, STATUSES } from "../words.js";

const LONGEST = 280;

export const shortened = (text) => (text.length > LONGEST ? `${text.slice(0, LONGEST).trimEnd()}…` : text);

/** Until it is opened, the text is not in the page at all, so neither a search nor a screen reader finds it. */
export function covered(sensitivity, draw) {
  if (!sensitivity.length) return draw();
  const open = () => {
    const opened = draw();
    button.replaceWith(opened);
    if (!opened.matches("a")) opened.tabIndex = -1;
    opened.focus();
  };
  const button = h(
    "button.cover",
    { type: "button", onclick: open },
    `Sensitive: ${categories(sensitivity)}`,
    h("b", "Show"),
  );
  return button;
}

export const sentence = (memory, href = to(["memory", memory.id])) =>
  covered(memory.sensitivity, () => h("a.sentence", { href, dir: "auto" }, shortened(memory.text)));

export const tag = (text, tone) => h(`span.tag${tone ? `.${tone}` : ""}`, text);

export const statusTag = ({ status }) => status !== "active" && tag(STATUSES[status], status);

export const speaker = (turn) => turn.speaker ?? (turn.role === "user" ? "You" : `The ${turn.role}`);

/** One stop on a trail. Its mark says whether it was said, observed or inferred. */
export function stop(memory, href, ...extra) {
  return h(
    `li.stop.${memory.origin}`,
    h(
      "div",
      memory.layer === "episodic" && h("span.speaker", speaker(memory)),
      sentence(memory, href),
      memory.origin !== "stated" && memory.layer !== "episodic" && tag(ORIGINS[memory.origin]),
      statusTag(memory),
      extra,
    ),
    h("time", { datetime: memory.occurred_at }, day(memory.occurred_at)),
  );
}

export function trail(memories, most = 10) {
  const rest = memories.length - most;
  return h(
    "ul.trail",
    memories.slice(0, most).map((memory) => stop(memory)),
    rest > 0 && h("li.rest", `and ${rest} more`),
  );
}

/** The text with each of the quotes marked. A long text is cut to what lies near them. */
export function quoted(text, quotes) {
  const spans = quotes
    .map((quote) => [text.indexOf(quote), quote.length])
    .filter(([start, size]) => start >= 0 && size);
  const parts = [];
  let at = 0;
  for (const [start, size] of spans.sort(([a], [b]) => a - b)) {
    if (start < at) continue;
    const before = text.slice(at, start);
    parts.push(
      before.length > LONGEST ? `…${before.slice(-LONGEST)}` : before,
      h("mark", text.slice(start, (at = start + size))),
    );
  }
  return h("blockquote", { dir: "auto" }, parts, shortened(text.slice(at)));
}
