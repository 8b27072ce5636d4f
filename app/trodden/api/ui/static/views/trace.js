import { get, memoriesById } from "../api.js";
import { go, h, to } from "../dom.js";
import { form, input, paged, submit } from "../parts/controls.js";
import { covered, sentence, shortened, speaker, statusTag, stop, tag } from "../parts/sentences.js";
import { empty, heading } from "../parts/states.js";
import { capital, count, moment, spaced } from "../words.js";

const MOST_STEPS = 30;
const MOST_RELATED = 3;
const STATES = { pending: "Waiting", failed: "Failed", skipped: "Skipped" };

async function chooser({ q }) {
  const load = (cursor) => get("memories", { layer: "episodic", status: "all", q, limit: 30, cursor });
  const page = await load();
  const words = input("q", {
    type: "search",
    value: q,
    placeholder: "Search what was said",
    "aria-label": "Search what was said",
  });
  return [
    heading("Trace", "Choose something that was said, and follow what became of it."),
    form("search", (fields) => go(to("trace", fields)), h("div.bar", words, submit("Search", ""))),
    page.items.length
      ? paged(h("ul.trail"), page, load, (turn) => stop(turn, to(["trace", turn.id])), "Earlier turns")
      : empty(q ? "No turn holds those words." : "Nothing has been said yet."),
  ];
}

function step({ quote, outcome, why, memory_id, related }, turn, known) {
  const made = known.get(memory_id);
  // Words outside a claim carry no sensitivity of their own, so they take the turn's.
  const words = covered((made ?? turn).sensitivity, () => h("q", { dir: "auto" }, shortened(quote)));
  if (!made)
    return h(
      "li",
      h("p", words),
      h("p.quiet", outcome === "dropped" ? `Dropped: ${why}` : `Marked sensitive: ${spaced(why ?? "")}`),
    );
  if (outcome === "claim") return h("li", h("p", words), h("p.became", sentence(made)));
  const rivals = related.slice(0, MOST_RELATED).filter((id) => known.has(id));
  return h(
    "li",
    h("p", sentence(made)),
    why && h("p.quiet", capital(why)),
    rivals.map((id) => h("p.became", sentence(known.get(id)), statusTag(known.get(id)))),
  );
}

function station(name, status, detail, items) {
  return h(
    `li.station.${status}`,
    h("div", h("h2", name), STATES[status] && tag(STATES[status], status)),
    h("div.stack", h("p.quiet", detail), items.length > 0 && h("ul.steps", items)),
  );
}

export async function trace({ id, query }) {
  if (!id) return chooser(query);
  const { episode: turn, stages, extractor, input_tokens, output_tokens } = await get(["episodes", id, "trace"]);
  const byName = Object.fromEntries(stages.map((stage) => [stage.name, stage]));
  const shown = stages.flatMap((stage) => stage.steps.slice(0, MOST_STEPS));
  const known = await memoriesById(
    shown.flatMap((one) => [one.memory_id, ...one.related.slice(0, MOST_RELATED)]).filter(Boolean),
  );
  const draw = (name, extra = "") => {
    const { status, detail, steps } = byName[name];
    const rest = steps.length > MOST_STEPS ? ` The first ${MOST_STEPS} of ${steps.length} are shown.` : "";
    return station(
      capital(name),
      status,
      detail + extra + rest,
      steps.slice(0, MOST_STEPS).map((one) => step(one, turn, known)),
    );
  };
  const tokens = input_tokens ? `, with ${count(input_tokens + output_tokens, "token")}` : "";
  const stored = [...new Set(byName.reconcile.steps.map((one) => known.get(one.memory_id)))].filter(Boolean);
  const kept = stored.map((made) =>
    h("li", h("p", sentence(made), tag(`${made.layer} ${made.kind}`), statusTag(made))),
  );
  return [
    h("a.back", { href: to("trace") }, "All turns"),
    heading("What became of this turn"),
    h(
      "figure.turn",
      covered(turn.sensitivity, () => h("blockquote", { dir: "auto" }, turn.text)),
      h(
        "figcaption",
        `${speaker(turn)}, ${moment(turn.occurred_at)} · `,
        h("a", { href: to(["memory", turn.id]) }, "Correct, revoke or delete it"),
      ),
    ),
    h(
      "ol.stations",
      draw("capture"),
      draw("extract", extractor ? ` Extractor: ${extractor}${tokens}.` : ""),
      draw("reconcile"),
      station("Store", byName.index.status, byName.index.detail, kept),
      draw("evolve"),
    ),
  ];
}
