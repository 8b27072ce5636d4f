// Correct, revoke, restore and delete: each shows its reach first, and its receipt after.

import { get, post } from "../api.js";
import { go, h, redraw, to } from "../dom.js";
import { count, memories } from "../words.js";
import { dialog, field, form, input, row, submit } from "./controls.js";
import { recount } from "./masthead.js";
import { covered, shortened, trail } from "./sentences.js";

const EFFECTS = {
  revoked: "set aside",
  restored: "back in use",
  masked: "partly hidden",
  unmasked: "readable again",
  corrected: "marked as never true",
  proposed: "sent to Review",
  deleted: "deleted",
  relinked: "linked anew",
  reinstated: "current again",
};

const influenceOf = (memory) => get(["memories", memory.id, "influence"]);
const points = (...lines) =>
  h(
    "ul.points",
    lines
      .flat()
      .filter(Boolean)
      .map((line) => h("li", line)),
  );
const itself = (memory) => covered(memory.sensitivity, () => h("blockquote", { dir: "auto" }, shortened(memory.text)));
const listed = (title, found) => found.length > 0 && h("div", h("h3", title), trail(found, 5));
const reason = () => field("Why (optional)", input("reason"));

function effects(affected) {
  return Object.entries(EFFECTS).map(([name, effect]) => {
    const touched = affected.filter((one) => one.action === name).length;
    return touched > 0 && `${count(touched, "related memory", "related memories")} ${effect}.`;
  });
}

function reach({ derived, turns, recalls }, fate, inTurns) {
  return [
    h("h3", "What this reaches"),
    points(
      derived.length
        ? `${memories(derived.length)} that ${derived.length === 1 ? "leans" : "lean"} on it ${fate}.`
        : "Nothing else leans on it.",
      turns.length > 0 && `Its words in ${count(turns.length, "turn")} ${inTurns}.`,
      recalls.length > 0 && `It had a part in ${count(recalls.length, "answer")}.`,
    ),
    derived.length > 0 && trail(derived, 5),
  ];
}

/** Asks, acts, and shows the receipt. `act` gives the receipt's title and body, and where to go on closing it. */
function propose(title, body, button, act) {
  const box = dialog();
  const accept = async (fields) => {
    const { done, receipt, next } = await act(fields);
    const from = location.hash;
    recount();
    box.show(done, receipt, row(box.cancel("Done")));
    box.onClose(() => location.hash === from && (next ? go(next) : redraw()));
  };
  box.show(title, form("stack", accept, body, row(button, box.cancel())));
}

export async function correct(memory) {
  // A sensitive text is not filled in, since it may still be covered.
  const text = h(
    "textarea",
    { name: "text", required: true, rows: 3, autofocus: true },
    !memory.sensitivity.length && memory.text,
  );
  const body = [
    memory.sensitivity.length > 0 && itself(memory),
    field("What is true", text),
    reason(),
    reach(await influenceOf(memory), "will be checked again", "will no longer be served"),
  ];
  propose("Correct this memory", body, submit("Correct"), async (fields) => {
    const done = await post("correct", { id: memory.id, text: fields.text, reason: fields.reason || undefined });
    const served = done.recalls.length > 0 && `${count(done.recalls.length, "earlier answer")} used the old belief.`;
    return {
      done: "Corrected",
      receipt: [
        done.memory && itself(done.memory),
        points("The old belief is marked as never true.", effects(done.affected), served),
      ],
      next: done.memory ? to(["memory", done.memory.id]) : "#/",
    };
  });
}

export async function revoke(memory) {
  const body = [
    itself(memory),
    h("p", "It is kept, but no agent sees it and it shapes no answer. You can restore it."),
    reach(await influenceOf(memory), "will be set aside too", "will be hidden"),
    reason(),
  ];
  propose("Revoke this memory?", body, submit("Revoke"), async (fields) => {
    const done = await post("revoke", { ids: [memory.id], reason: fields.reason || undefined });
    return { done: "Revoked", receipt: points(`${memories(done.revoked.length)} set aside.`, effects(done.affected)) };
  });
}

export async function restore(memory) {
  const body = [itself(memory), reach(await influenceOf(memory), "may come back with it", "will be readable again")];
  propose("Restore this memory?", body, submit("Restore"), async () => {
    const done = await post("restore", { ids: [memory.id] });
    if (!done.restored.length) {
      return { done: "Still revoked", receipt: h("p", "It rests on a memory that was revoked. Restore that one.") };
    }
    return { done: "Restored", receipt: points("It is back in use.", effects(done.affected)) };
  });
}

function tally({ deleted, cut, reinstated }) {
  const kinds = Object.entries(deleted).filter(([, n]) => n);
  return points(
    kinds.map(([kind, n]) => count(n, kind, kind.replace(/y$/, "ie") + "s")),
    cut.length > 0 && `Its words in ${count(cut.length, "turn")}. The rest of what was said stays.`,
    !kinds.length && !cut.length && "No memories",
    reinstated.length > 0 && `What replaced ${count(reinstated.length, "older belief")}, which will be current again.`,
  );
}

/** Deletes what `request` names, after a dry run. `before` goes above the reach, and `after` below it. */
export async function erase(title, request, { before, after, next } = {}) {
  const plan = await post("delete", { ...request, dry_run: true });
  const body = [before, h("h3", "This erases, for good"), tally(plan), after?.(plan)];
  propose(title, body, submit("Delete for good", "danger"), async () => {
    const done = await post("delete", request);
    const receipt = [
      h("h3", "Erased"),
      tally(done),
      done.repeated_in.length > 0 &&
        h("p", `The same words remain in ${count(done.repeated_in.length, "other memory", "other memories")}.`),
      h("h3", "Out of Trodden's reach"),
      points(done.not_reached),
      h("p.quiet", "Receipt ", h("code", done.id)),
    ];
    return { done: "Deleted", receipt, next };
  });
}

export async function remove(memory) {
  const { derived, repeated_in } = await influenceOf(memory);
  const after = ({ ids }) => [
    listed(
      "These go with it",
      derived.filter(({ id }) => ids.includes(id)),
    ),
    listed(
      "These hold the same words, and stay",
      repeated_in.filter(({ id }) => !ids.includes(id)),
    ),
  ];
  await erase("Delete this memory?", { ids: [memory.id] }, { before: itself(memory), after, next: "#/" });
}
