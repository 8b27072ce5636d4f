import { get, memoriesById, post } from "../api.js";
import { h, redraw, to } from "../dom.js";
import { correct, remove, restore, revoke } from "../parts/acts.js";
import { action, paged, row } from "../parts/controls.js";
import { recount } from "../parts/masthead.js";
import { covered, quoted, sentence, speaker, statusTag, tag, trail } from "../parts/sentences.js";
import { empty, facts, heading, later, more, note, section } from "../parts/states.js";
import { session } from "../session.js";
import { capital, categories, count, day, moment, ORIGINS, percent, subjectName } from "../words.js";

const HOW = {
  stated: "It was said in so many words.",
  observed: "It came from a tool, a document or a hook, not from you.",
  inferred: "Nobody said it. An agent, or Trodden, worked it out.",
};
const STANDING = {
  proposed: "It is only proposed, and stays out of an agent's context until you confirm it.",
  superseded: "It was true once, and is kept as history.",
  corrected: "It was corrected or rejected, and is never served.",
  expired: "Its time has run out, and it is kept as history.",
  revoked: "It is revoked: kept, but no agent sees it.",
};
const EVENTS = {
  created: "Remembered",
  started: "Became true",
  superseded: "No longer true",
  compressed: "Summarised",
};
const MOST_TURNS = 5;

function actions(memory) {
  const confirm = async () => {
    await post("confirm", { ids: [memory.id] });
    recount();
    redraw();
  };
  const revoked = memory.status === "revoked";
  const correctable = memory.layer !== "pointer" && !revoked && memory.status !== "corrected";
  return row(
    session.can("govern") && memory.status === "proposed" && action("Confirm", confirm, "primary"),
    session.can("write") && correctable && action("Correct", () => correct(memory)),
    session.can("write") && !revoked && action("Revoke", () => revoke(memory)),
    session.can("govern") && revoked && action("Restore", () => restore(memory), "primary"),
    session.can("govern") && action("Delete", () => remove(memory), "wary"),
    h("a.onward", { href: to(["map", memory.id]) }, "See it on the map"),
    memory.layer === "episodic" && h("a.onward", { href: to(["trace", memory.id]) }, "Trace this turn"),
  );
}

function source(memory, turn) {
  const quotes = memory.sources.filter(({ episode_id }) => episode_id === turn.id).map(({ quote }) => quote);
  return h(
    "figure",
    covered(turn.sensitivity, () => quoted(turn.text, quotes)),
    h(
      "figcaption",
      `${speaker(turn)}, ${moment(turn.occurred_at)} · `,
      h("a", { href: to(["trace", turn.id]) }, "Trace this turn"),
    ),
  );
}

async function grounds(memory, turns) {
  const parents = [...(await memoriesById(memory.derived_from.slice(0, 10))).values()];
  return [
    turns.slice(-MOST_TURNS).map((turn) => source(memory, turn)),
    turns.length > MOST_TURNS && h("p.quiet", `And ${count(turns.length - MOST_TURNS, "earlier turn")}.`),
    parents.length > 0 && [h("h3", "It leans on"), trail(parents)],
    !turns.length && !parents.length && h("p", "It was given as it stands, with no conversation behind it."),
  ];
}

async function timeline(id) {
  const keys = session.can("govern") ? (await get("keys", { limit: 200 })).items : [];
  const labels = new Map([...keys, session.me.key].map((key) => [key.id, key.label]));
  // An entry has its version's text but not its sensitivity, so each version is fetched.
  const load = async (cursor) => {
    const page = await get(["memories", id, "history"], { limit: 20, cursor });
    const versions = await memoriesById(
      page.items.filter(({ text }) => text !== null).map(({ memory_id }) => memory_id),
    );
    return { ...page, items: page.items.map((entry) => ({ ...entry, version: versions.get(entry.memory_id) })) };
  };
  const draw = ({ action: act, at, key_id, reason, version }) =>
    h(
      `li.stop${version?.id === id ? "" : ".faint"}`,
      h(
        "div",
        h("span.speaker", EVENTS[act] ?? capital(act), labels.has(key_id) && h("span", ` · ${labels.get(key_id)}`)),
        version && sentence(version),
        reason &&
          h(
            "p.quiet",
            covered(version?.sensitivity ?? [], () => h("span", `Why: ${reason}`)),
          ),
      ),
      h("time", { datetime: at }, moment(at)),
    );
  return paged(h("ol.trail"), await load(), load, draw);
}

function leaning({ derived, recalls }) {
  const answer = (id, index) => h("a", { href: to(["recall", id]) }, `Answer ${index + 1}`);
  return [
    derived.length ? trail(derived, 20) : h("p", "No other memory leans on it."),
    recalls.length > 0 &&
      more(`It had a part in ${count(recalls.length, "answer")}`, () => row(recalls.slice(0, 30).map(answer))),
  ];
}

function particulars(memory) {
  const shown = () =>
    facts([
      ["Confidence", percent(memory.confidence)],
      ["Layer and kind", `${memory.layer}, ${memory.kind}`],
      ["Subject", memory.subject],
      ["Attribute", memory.attribute],
      ["Value", memory.value],
      ["Authority", memory.authority],
      ["Conversation", memory.conversation],
      ["Captured", moment(memory.captured_at)],
      ["Metadata", Object.keys(memory.metadata).length > 0 && h("code", JSON.stringify(memory.metadata))],
      ["Id", h("code", memory.id)],
    ]);
  return more("Scores and fields", () => covered(memory.sensitivity, shown));
}

function validity({ valid_from, valid_until, occurred_at }) {
  if (valid_until) return `${valid_from ? `${day(valid_from)} to` : "Until"} ${day(valid_until)}`;
  return valid_from ? `Since ${day(valid_from)}` : day(occurred_at);
}

export async function memory({ id = "latest" }) {
  const [found] = (await memoriesById([id])).values();
  if (!found)
    return [
      heading("No such memory"),
      empty("It was deleted, or this key may not see it.", h("a", { href: "#/" }, "Go to what is remembered")),
    ];
  const influence = await get(["memories", found.id, "influence"]);
  const others = async (ids) => trail([...(await memoriesById(ids.slice(0, 10))).values()]);
  const isTurn = found.layer === "episodic";
  return [
    h("a.back", { href: "#/" }, "What is remembered"),
    h(
      "div.heading.stack",
      h("div", tag(ORIGINS[found.origin], found.origin), statusTag(found)),
      h(
        `h1.belief${found.text.length > 140 ? ".long" : ""}`,
        covered(found.sensitivity, () => h("span", { dir: "auto" }, found.text)),
      ),
      facts(
        [
          isTurn
            ? ["From", speaker(found)]
            : ["About", found.subject && !found.sensitivity.length && subjectName(found.subject)],
          ["When", validity(found)],
          ["Scope", found.scope ?? "Everywhere"],
          ["Sensitive", categories(found.sensitivity)],
        ],
        "figures",
      ),
      STANDING[found.status] && note(STANDING[found.status]),
      actions(found),
    ),
    found.superseded_by &&
      section(
        "What replaced it",
        null,
        later(() => others([found.superseded_by])),
      ),
    found.conflicts_with.length > 0 &&
      section(
        "It disagrees with",
        null,
        later(() => others(found.conflicts_with)),
      ),
    !isTurn &&
      section(
        "Where it came from",
        HOW[found.origin],
        later(() => grounds(found, influence.turns)),
      ),
    section(
      "Timeline",
      null,
      later(() => timeline(found.id)),
    ),
    section("What leans on it", null, leaning(influence)),
    section("Details", null, particulars(found)),
  ];
}
