import { memoriesById, post } from "../api.js";
import { h, redraw } from "../dom.js";
import { erase } from "../parts/acts.js";
import { action, row } from "../parts/controls.js";
import { awaiting } from "../parts/decisions.js";
import { showAwaiting } from "../parts/masthead.js";
import { approve, recipe } from "../parts/recipes.js";
import { covered, sentence, trail } from "../parts/sentences.js";
import { empty, heading, more, needsGovern, note, notify, section } from "../parts/states.js";
import { session } from "../session.js";
import { day } from "../words.js";

const card = (...body) => h("article.card.stack", body);

function decide(label, verb, body, outcome, style) {
  const work = async () => {
    await post(verb, body);
    notify(outcome);
    redraw();
  };
  return action(label, work, style);
}

function proposal(memory, known) {
  const ids = [memory.id];
  const rivals = memory.conflicts_with.map((id) => known.get(id)).filter((rival) => rival?.status === "active");
  const grounds = async () => [
    memory.sources
      .slice(0, 5)
      .map(({ quote }) => covered(memory.sensitivity, () => h("blockquote", { dir: "auto" }, quote))),
    trail([...(await memoriesById(memory.derived_from.slice(0, 10))).values()]),
  ];
  return card(
    h("p.large", sentence(memory)),
    rivals.length > 0 && h("div", h("h3", "It disagrees with"), trail(rivals)),
    memory.sources.length + memory.derived_from.length > 0 && more("What it rests on", grounds),
    row(
      decide("Confirm", "confirm", { ids }, "Confirmed.", "primary"),
      decide("Reject", "reject", { ids }, "Rejected. It will not be proposed again."),
    ),
  );
}

function conflict({ memories: pair }) {
  const side = (kept, index) =>
    h(
      "div.stack",
      h("p.large", sentence(kept)),
      h("p.quiet", day(kept.occurred_at)),
      row(
        decide(
          "Keep this one",
          "revoke",
          { ids: [pair.at(index - 1).id] },
          "The other is revoked, and can be restored.",
        ),
      ),
    );
  return h("article.card.pair", pair.map(side));
}

function request({ asked_at, memories }) {
  const ids = memories.map(({ id }) => id);
  return card(
    h("h3", `Asked on ${day(asked_at)}`),
    trail(memories),
    row(
      action("Delete for good", () => erase("Forget this for good?", { ids }), "wary"),
      decide("Keep it", "restore", { ids }, "Restored."),
    ),
  );
}

function approval(pointer, known) {
  const memory = known.get(pointer.id);
  return (
    memory &&
    card(
      h("p.large", sentence(memory)),
      covered(memory.sensitivity, () => recipe(pointer)),
      row(
        approve(pointer),
        decide("Reject", "revoke", { ids: [pointer.id] }, "The pointer is revoked, and will not run."),
      ),
    )
  );
}

export async function review() {
  if (!session.can("govern")) return [heading("Review"), needsGovern()];
  const due = await awaiting();
  showAwaiting(due.total);
  const known = await memoriesById([
    ...due.proposed.flatMap((memory) => memory.conflicts_with.slice(0, 3)),
    ...due.pointers.map(({ id }) => id),
  ]);
  const part = (title, lead, items, draw) =>
    items.length > 0 &&
    section(
      title,
      lead,
      items.map((item) => draw(item, known)),
    );
  return [
    heading("Review", "Only what needs your decision."),
    !due.total && empty("Nothing is waiting for you."),
    part("Asked to forget", "Already hidden from agents. Deleting makes it final.", due.forgetting, request),
    part(
      "Waiting to run",
      "These pointers change something outside Trodden. An approval allows one run.",
      due.pointers,
      approval,
    ),
    part("In conflict", "Both are believed, and they seem to disagree.", due.conflicts, conflict),
    part(
      "Is this right?",
      "Worked out rather than said. It stays out of an agent's context until you confirm it.",
      due.proposed,
      proposal,
    ),
    due.more && note("More will appear as you decide these."),
  ];
}
