import { memoriesById, post } from "../api.js";
import { fill, go, h, to } from "../dom.js";
import { action, field, form, input, row, select, submit } from "../parts/controls.js";
import { signals } from "../parts/scores.js";
import { covered, sentence, statusTag, tag } from "../parts/sentences.js";
import { empty, facts, heading, later, more, note, section } from "../parts/states.js";
import { session } from "../session.js";
import { categories, cents, count, duration, memories, percent, signed, spaced, TIERS } from "../words.js";

const NUMBERS = ["max_latency_ms", "max_stale_s", "max_tokens"];
// Never in the address and good for one question, so that no link or reload can spend money.
let budget = "";

const sensitivityOf = (found) => [...new Set(found.flatMap(({ sensitivity }) => sensitivity))];

function question(query, spending) {
  const number = (name, placeholder, min, value = query[name]) =>
    input(name, { type: "number", min, step: name === "budget" && "any", value, placeholder });
  const check = (name, label) =>
    h("label.check", input(name, { type: "checkbox", checked: Boolean(query[name]) }), label);
  const put = ({ budget: given, ...fields }) => {
    budget = given;
    go(to("ask", fields));
  };
  const words = input("q", {
    value: query.q,
    required: true,
    autofocus: !query.q,
    placeholder: "What should be remembered about…",
    "aria-label": "Question",
  });
  return form(
    "search",
    put,
    h("div.bar", words, submit("Ask")),
    h(
      "details",
      { open: Boolean(spending) || Object.keys(query).some((name) => name !== "q") },
      h("summary", "Limits: time, freshness and cost"),
      h(
        "div.fields",
        field("Wait at most (ms)", number("max_latency_ms", "No limit", 1)),
        field("No older than (s)", number("max_stale_s", "Default", -1)),
        field("Spend at most (cents)", number("budget", "0", 0, spending)),
        field("Context size (tokens)", number("max_tokens", "2000", 0)),
        field("Scope", input("scope", { value: query.scope, placeholder: "Any" })),
      ),
      row(check("deep", "Look deeper"), check("history", "Include what is no longer true")),
    ),
  );
}

function walked(path, known) {
  const step = ({ from, relation, confidence, path_value }) =>
    h(
      "li.stop",
      h(
        "div",
        known.has(from) ? sentence(known.get(from)) : "A memory that is gone",
        h("p.quiet", `${spaced(relation)} · confidence ${percent(confidence)} · path value ${signed(path_value)}`),
      ),
    );
  return h("div", h("h3", "The path walked"), h("ol.trail", path.map(step), h("li.stop.faint", "This result")));
}

function pointed({ value, tier, age_s, cost_cents, stale, error }) {
  return [
    facts([
      ["Tier", TIERS[tier]],
      ["Age", age_s !== null && `${duration(age_s)}${stale ? ", stale" : ""}`],
      ["Cost", cents(cost_cents)],
      ["Error", error],
    ]),
    value !== null && h("pre", typeof value === "string" ? value : JSON.stringify(value, null, 2)),
  ];
}

function result(found, rank) {
  const why = async () => {
    const known = await memoriesById(found.path.map(({ from }) => from));
    // The reason quotes the memories along the path.
    const sensitive = sensitivityOf([found, ...known.values()]);
    return [
      covered(sensitive, () => h("p", found.reason)),
      signals(found),
      found.path.length > 0 && walked(found.path, known),
      found.resolved && covered(found.sensitivity, () => h("div.stack", pointed(found.resolved))),
    ];
  };
  return h(
    "li.result",
    h("span.rank", rank),
    h(
      "div",
      h(
        "p",
        sentence(found),
        found.layer === "episodic" && tag(found.speaker ? `${found.speaker}'s words` : "Turn"),
        statusTag(found),
        found.outdated && tag("Outdated", "superseded"),
        found.path.length > 0 && tag("By a link", "walked"),
      ),
      more("Why it was found", why),
    ),
  );
}

function ranking({ results, tokens }) {
  const side = (inside) =>
    results.map((found, index) => found.in_context === inside && result(found, index + 1)).filter(Boolean);
  const [kept, cut] = [side(true), side(false)];
  return [
    kept.length > 0 && h("ol.results", kept),
    h(
      "p.budget-line",
      `Budget line: ${count(tokens, "token")} used. ${cut.length ? "The rest is not in the context." : "Nothing was cut."}`,
    ),
    cut.length > 0 && h("ol.results.cut", cut),
  ];
}

function feedback({ recall_id, results }) {
  const holder = h("div.row", { tabindex: -1 });
  const which = select(
    "used",
    results.map(({ id }, index) => [id, `Result ${index + 1}`]),
  );
  which.setAttribute("aria-label", "Which result");
  const give = (reward) => async () => {
    const credit = await post("feedback", { recall_id, reward, used: [which.value] });
    const reached = `${memories(credit.memories.length)} and ${count(credit.links.length, "link")}`;
    fill(
      holder,
      h("p", credit.counted ? `Noted. It counts ${reward > 0 ? "for" : "against"} ${reached}.` : credit.detail),
    ).focus();
  };
  return fill(holder, which, action("It helped", give(1)), action("It misled", give(-1)));
}

async function answer(query, spending) {
  const limits = Object.fromEntries(NUMBERS.filter((name) => query[name]).map((name) => [name, Number(query[name])]));
  const request = {
    query: query.q,
    scope: query.scope,
    history: Boolean(query.history),
    effort: query.deep ? "deep" : "fast",
  };
  const began = performance.now();
  const reply = await post("resolve", { ...request, ...limits, budget_cents: Number(spending) });
  const took = performance.now() - began;
  const withheld = Object.keys(reply.withheld);
  const sensitive = sensitivityOf(reply.results.filter((found) => found.in_context));
  const stages = h("a", { href: to(["recall", reply.recall_id]) }, "Stages, and what was left out");
  return [
    withheld.length > 0 &&
      note(
        `Held back until you allow it: ${categories(withheld)}. `,
        h("a", { href: to("settings") }, "Change consent"),
      ),
    reply.pending > 0 && note(`${count(reply.pending, "turn")} could not be searched yet.`),
    reply.degraded.map((line) => note(`Not met: ${line}`)),
    section(
      "What it found",
      null,
      reply.results.length ? ranking(reply) : empty("Nothing that is remembered bears on that."),
    ),
    section(
      "What an agent gets",
      null,
      facts(
        [
          ["Tier", TIERS[reply.tier]],
          ["Round trip", `${Math.round(took)} ms`],
          ["Cost", cents(reply.cost_cents)],
          ["Age", reply.age_s > 0 && duration(reply.age_s)],
          ["Tokens", reply.tokens],
        ],
        "figures",
      ),
      reply.context && more("The context", () => covered(sensitive, () => h("pre", reply.context))),
      h("p", stages),
    ),
    session.can("write") &&
      reply.results.length > 0 &&
      section("Did it help?", "A result that helps, and the path to it, rise for such questions.", feedback(reply)),
  ];
}

export function ask({ query }) {
  const spending = budget;
  budget = "";
  return [
    heading("Ask", "Put a question as an agent would, and see what comes back and why."),
    question(query, spending),
    query.q && later(() => answer(query, spending), "Asking"),
  ];
}
