import { get, post } from "../api.js";
import { go, h, redraw, to } from "../dom.js";
import { action, field, form, input, paged, row, select, submit } from "../parts/controls.js";
import { addSample, isSample, removeSample } from "../parts/sample.js";
import { covered, stop } from "../parts/sentences.js";
import { empty, heading, later, note, notify, section } from "../parts/states.js";
import { about, claimsAbout, coverOf, subjectOf } from "../parts/subjects.js";
import { session } from "../session.js";
import { CATEGORIES, count, memories, ORIGINS, STATUSES, subjectName } from "../words.js";

const KINDS = {
  fact: "Facts",
  preference: "Preferences",
  event: "Events",
  commitment: "Commitments",
  procedure: "Procedures",
  interpretation: "Interpretations",
  summary: "Summaries",
};
const FILTERS = ["status", "origin", "kind", "sensitivity", "scope"];

function filterOf(query, ...more) {
  const parts = [
    ...FILTERS.slice(1)
      .filter((name) => query[name])
      .map((name) => ({ [name]: query[name] })),
    ...more,
  ];
  return parts.length ? JSON.stringify({ and: parts }) : null;
}

function search(query) {
  const any = (label, choices) => [["", label], ...Object.entries(choices)];
  const { active, ...past } = STATUSES;
  const element = form(
    "search",
    (fields) => go(to("", { about: query.about, ...fields })),
    h(
      "div.bar",
      input("q", { type: "search", value: query.q, placeholder: "Search for a word", "aria-label": "Search" }),
      submit("Search", ""),
    ),
    h(
      "details",
      { open: FILTERS.some((name) => query[name]) },
      h("summary", "Filters"),
      h(
        "div.fields",
        { onchange: () => element.requestSubmit() },
        field("Standing", select("status", any(active, { ...past, all: "Any" }), query.status)),
        field("How it is known", select("origin", any("Any", ORIGINS), query.origin)),
        field("Kind", select("kind", any("Any", KINDS), query.kind)),
        field("Sensitive topic", select("sensitivity", any("Any or none", CATEGORIES), query.sensitivity)),
        field("Scope", input("scope", { value: query.scope, placeholder: "Any" })),
      ),
    ),
  );
  return element;
}

function group(query, found) {
  const { subject, count: total, memories: newest } = found;
  const name = covered(coverOf(found), () => h("span", subjectName(subject)));
  const all =
    total > newest.length &&
    h("li.rest", h("a", { href: to("", { ...query, about: about(subject) }) }, `All ${memories(total)}`));
  return section(
    name,
    null,
    h(
      "ul.trail",
      newest.map((memory) => stop(memory)),
      all,
    ),
  );
}

const nothingFound = () => empty("No belief matches.", h("a", { href: "#/" }, "Clear the search and filters"));

async function oneSubject(query) {
  const filter = filterOf(query, claimsAbout(subjectOf(query.about)));
  const load = (cursor) => get("memories", { q: query.q, status: query.status, filter, limit: 50, cursor });
  const page = await load();
  return [
    h("a.back", { href: to("", { ...query, about: null }) }, "Everyone and everything"),
    heading(subjectName(subjectOf(query.about)), h("a", { href: to("map", { about: query.about }) }, "See the map")),
    search(query),
    page.items.length ? paged(h("ul.trail"), page, load, (memory) => stop(memory)) : nothingFound(),
  ];
}

function tell() {
  const remember = async ({ text }) => {
    const { status, error, memories: made, notice } = await post("remember", { text, wait: true });
    const outcome =
      status === "done" ? `Kept, and ${count(made.length, "belief")} found in it.` : "Kept. It has not been read yet.";
    notify(error ?? notice ?? outcome);
    redraw();
  };
  const text = input("text", {
    required: true,
    placeholder: "I prefer calls after lunch.",
    "aria-label": "Something to remember",
  });
  return form("stack", remember, h("div.bar", text, submit("Remember")));
}

function firstSteps() {
  const curl = [
    `curl ${new URL("../v1/remember", location.href)} \\`,
    `  -H "Authorization: Bearer $KEY" \\`,
    `  -d '{"text": "I prefer calls after lunch."}'`,
  ].join("\n");
  const sample = async () => {
    await addSample();
    redraw();
  };
  return [
    heading("Nothing is remembered yet", "Whatever an agent learns about you will appear here, in plain sentences."),
    session.me.key.any_user &&
      note(`This is the user “${session.me.id}”. `, h("a", { href: to(["settings", "users"]) }, "Switch user")),
    session.can("write") && [
      section("Tell it something", null, tell()),
      section(
        "Or look around",
        null,
        h("p", "A few conversations with Noor, who is made up. You can remove them at any time."),
        row(action("Load the sample", sample)),
      ),
    ],
    section(
      "From an agent",
      null,
      h("pre", curl),
      h(
        "p",
        "You can also ",
        h("a", { href: to(["settings", "data"]) }, "import a ChatGPT, Claude or Mem0 export"),
        ", or ",
        h("a", { href: "../docs" }, "try the API"),
        ".",
      ),
    ),
  ];
}

/** Words that no belief holds may still have been said. */
async function saidToo(q) {
  const { items } = await get("memories", { layer: "episodic", q, limit: 5 });
  const all = h("li.rest", h("a", { href: to("trace", { q }) }, "All such turns"));
  return (
    items.length > 0 &&
    section(
      "In conversation",
      null,
      h(
        "ul.trail",
        items.map((turn) => stop(turn)),
        all,
      ),
    )
  );
}

function backlog({ pending, failed, error }) {
  return [
    failed > 0 && note(`${memories(failed)} could not be read, and will be tried again. ${error ?? ""}`),
    pending > 0 && note(`${memories(pending)} still being read. `, action("Look again", redraw, "plain")),
  ];
}

export async function home({ query }) {
  if (query.about) return oneSubject(query);
  const load = (cursor) =>
    get("subjects", { q: query.q, status: query.status, filter: filterOf(query), limit: 12, cursor });
  const [page, standing] = await Promise.all([load(), get("status")]);
  if (!Object.values(standing.counts_by_status).some(Boolean)) return firstSteps();
  const { episodic, pointer, ...claims } = standing.counts;
  const beliefs = Object.values(claims).reduce((sum, n) => sum + n, 0);
  const sampled = page.items.some((subject) => subject.memories.some(isSample));
  const none = Object.keys(query).length
    ? nothingFound()
    : empty("Nothing is believed at present.", h("a", { href: to("trace") }, "See what was said"));
  return [
    heading(
      "What is remembered",
      `${count(beliefs, "current belief")}. Open one to see where it came from, put it right, or erase it.`,
    ),
    backlog(standing),
    sampled &&
      note("Noor is a made-up sample. ", session.can("govern") && action("Remove the sample", removeSample, "plain")),
    search(query),
    page.items.length ? paged(h("div"), page, load, (subject) => group(query, subject), "More subjects") : none,
    query.q && later(() => saidToo(query.q)),
    session.can("write") && section("Add something", null, tell()),
  ];
}
