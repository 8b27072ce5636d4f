import { get, memoriesById } from "../api.js";
import { h, to } from "../dom.js";
import { paged } from "../parts/controls.js";
import { legend, pathValue, paths } from "../parts/paths.js";
import { covered, sentence, statusTag } from "../parts/sentences.js";
import { empty, heading, later, section } from "../parts/states.js";
import { about, betrayed, claimsAbout, coverOf, subjectOf } from "../parts/subjects.js";
import { capital, memories, percent, signed, spaced, subjectName } from "../words.js";

const FETCHED = 100;
const NEAR = 6;
const FAR = 3;

const tile = (href, name, detail, cover) =>
  h(
    "li",
    covered(cover, () => h("a.card", { href }, h("b", name), h("span.quiet", detail))),
  );

async function subjects() {
  const load = (cursor) => get("subjects", { limit: 9, cursor });
  const draw = (one) =>
    tile(to("map", { about: about(one.subject) }), subjectName(one.subject), memories(one.count), coverOf(one));
  const page = await load();
  return page.items.length ? paged(h("ul.places"), page, load, draw) : empty("Nothing is believed yet.");
}

async function entities() {
  const load = async (cursor) => {
    const page = await get("entities", { limit: 12, cursor });
    // Its latest memory stands in for the rest.
    const known = await memoriesById(page.items.map(({ memory_ids }) => memory_ids[0]));
    const cover = ({ memory_ids: [id] }) => betrayed(known.has(id) ? [known.get(id)] : []);
    return { ...page, items: page.items.map((entity) => ({ ...entity, cover: cover(entity) })) };
  };
  const draw = ({ id, name, kind, memory_count, cover }) =>
    tile(to(["map", id]), capital(name), `${capital(kind)} · ${memories(memory_count)}`, cover);
  const page = await load();
  return page.items.length ? paged(h("ul.places"), page, load, draw) : empty("No one has been named yet.");
}

const chooser = () => [
  heading("Map", "Choose where to start. Every memory has a map of its own too."),
  section("Subjects", "What the beliefs are about.", later(subjects)),
  section("Names", "The people, places and things that they mention.", later(entities)),
];

/** The most trodden first, then the surest. Two memories may be linked in several ways: the first stands for all. */
async function linksOf(id) {
  const { items } = await get(["memories", id, "links"], { limit: FETCHED });
  items.sort((a, b) => Math.abs(pathValue(b)) - Math.abs(pathValue(a)) || b.confidence - a.confidence);
  return items.filter((link, index) => items.findIndex(({ other }) => other.id === link.other.id) === index);
}

function caption(link) {
  const value = pathValue(link);
  const arrow = link.to === link.other.id ? "→" : "←";
  return [
    `${arrow} ${spaced(link.relation)} · ${percent(link.confidence)} sure`,
    value !== 0 && h("b", ` · path ${signed(value)}`),
  ];
}

function place({ other, link }, children = []) {
  const words = h("p.clipped", statusTag(other), sentence(other, to(["map", other.id])));
  return { body: h("div.node", link && h("p.quiet", caption(link)), words), link, children };
}

/** Each near memory leads on by its trodden links, or else by its surest link to something not yet drawn. */
async function branches(near, centreId) {
  const around = await Promise.all(near.map(({ other }) => linksOf(other.id)));
  const drawn = new Set(near.map(({ other }) => other.id));
  return near.map((start, index) => {
    const links = around[index].filter(({ other }) => other.id !== centreId);
    const trodden = links.filter(pathValue).slice(0, FAR);
    const onward = trodden.length ? trodden : links.filter(({ other }) => !drawn.has(other.id)).slice(0, 1);
    for (const { other } of onward) drawn.add(other.id);
    return place(
      start,
      onward.map((link) => place({ other: link.other, link })),
    );
  });
}

const named = (name, detail) => [h("b", name), h("p.quiet", detail)];

// Each of these gives the centre's content, the memories next to it, and the cursor of any that follow.

async function aroundSubject(subject, cursor) {
  const page = await get("memories", { filter: JSON.stringify(claimsAbout(subject)), limit: NEAR, cursor });
  const all = h("a", { href: to("", { about: about(subject) }) }, "Read it all");
  return [named(subjectName(subject), all), page.items.map((other) => ({ other })), page.next_cursor];
}

async function aroundEntity(id, start) {
  const { name, kind, aliases, memory_ids } = await get(["entities", id]);
  const claims = await memoriesById(memory_ids.slice(start, start + NEAR));
  const near = [...claims.values()].map((other) => ({ other }));
  return [
    named(capital(name), [capital(kind), ...aliases].join(" · ")),
    near,
    memory_ids.length > start + NEAR && start + NEAR,
  ];
}

async function aroundMemory(id, start) {
  const [memory, links] = await Promise.all([get(["memories", id]), linksOf(id)]);
  const centre = [h("p", sentence(memory)), h("p.quiet", h("a", { href: to(["memory", id]) }, "Open this memory"))];
  const near = links.slice(start, start + NEAR).map((link) => ({ other: link.other, link }));
  return [centre, near, links.length > start + NEAR && start + NEAR];
}

export async function map({ id, query }) {
  if (!id && !query.about) return chooser();
  const around = id?.startsWith("ent_") ? aroundEntity : aroundMemory;
  const [centre, near, from] = await (id
    ? around(id, Number(query.from) || 0)
    : aroundSubject(subjectOf(query.about), query.from));
  return [
    h("a.back", { href: to("map") }, "All starting points"),
    heading("Paths from here"),
    legend(),
    paths({ body: h("div.node.centre", centre), children: await branches(near, id) }),
    !near.length && empty("Nothing is linked to it yet."),
    from &&
      h("p.row.further", h("a", { href: to(id ? ["map", id] : "map", { ...query, from }) }, "More paths from here")),
  ];
}
