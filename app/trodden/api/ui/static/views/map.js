import { get, memoriesById } from "../api.js";
import { h, to } from "../dom.js";
import { paged } from "../parts/controls.js";
import { legend, pathValue, paths } from "../parts/paths.js";
import { covered, sentence, statusTag } from "../parts/sentences.js";
import { empty, heading, note } from "../parts/states.js";
import { capital, memories, percent, signed, spaced } from "../words.js";

const FETCHED = 200;
const NEAR = 8;
const FAR = 2;

async function chooser() {
  const load = async (cursor) => {
    const page = await get("entities", { limit: 24, cursor });
    // A name that only a sensitive memory holds can give it away. Its latest memory stands in for the rest.
    const known = await memoriesById(page.items.map(({ memory_ids }) => memory_ids[0]));
    const hiding = ({ memory_count, memory_ids }) => (memory_count <= 3 && known.get(memory_ids[0])?.sensitivity) || [];
    return { ...page, items: page.items.map((entity) => ({ ...entity, sensitivity: hiding(entity) })) };
  };
  const place = ({ id, name, kind, memory_count, sensitivity }) =>
    h("li", covered(sensitivity, () => h("a.card", { href: to(["map", id]) }, h("b", capital(name)), h("span.quiet", `${capital(kind)} · ${memories(memory_count)}`))));
  const page = await load();
  return [
    heading("Map", "Choose a person, place or thing to see the paths around it. Every memory has a map too."),
    page.items.length ? paged(h("ul.places"), page, load, place) : empty("No one and nothing has been named yet."),
  ];
}

/** The most trodden first, then the surest. Two memories may be linked in several ways: the first stands for all. */
async function linksOf(id) {
  const { items, next_cursor } = await get(["memories", id, "links"], { limit: FETCHED });
  items.sort((a, b) => Math.abs(pathValue(b)) - Math.abs(pathValue(a)) || b.confidence - a.confidence);
  const links = items.filter((link, index) => items.findIndex(({ other }) => other.id === link.other.id) === index);
  return { links, more: Boolean(next_cursor) };
}

function caption(link) {
  const value = pathValue(link);
  const arrow = link.to === link.other.id ? "→" : "←";
  return [`${arrow} ${spaced(link.relation)} · ${percent(link.confidence)} sure`, value !== 0 && h("b", ` · path ${signed(value)}`)];
}

function place(memory, link, children = []) {
  const body = h("div.node", link && h("p.quiet", caption(link)), h("p", sentence(memory, to(["map", memory.id])), statusTag(memory)));
  return { body, link, children };
}

async function branches(starts, taken) {
  const around = await Promise.all(starts.map(({ other }) => linksOf(other.id)));
  const drawn = new Set();
  return starts.map((start, index) => {
    // A link between two of the near memories is drawn once, and only when it has been walked.
    const worth = (link) => !drawn.has(link.other.id) && (taken.has(link.other.id) ? pathValue(link) !== 0 && !start.relation : true);
    const onward = around[index].links.filter(worth).slice(0, FAR);
    for (const { other } of [start, ...onward]) drawn.add(other.id);
    return place(start.other, start.relation && start, onward.map((link) => place(link.other, link)));
  });
}

async function aroundEntity(id) {
  const entity = await get(["entities", id]);
  const claims = [...(await memoriesById(entity.memory_ids.slice(0, NEAR))).values()];
  const children = await branches(claims.map((other) => ({ other })), new Set(claims.map((claim) => claim.id)));
  const body = h("div.node.centre", h("b", capital(entity.name)), h("p.quiet", [capital(entity.kind), ...entity.aliases].join(" · ")));
  return { body, children, rest: entity.memory_count > claims.length && `The latest ${claims.length} of ${memories(entity.memory_count)} are drawn.` };
}

async function aroundMemory(id) {
  const [memory, { links, more }] = await Promise.all([get(["memories", id]), linksOf(id)]);
  const near = links.slice(0, NEAR);
  const children = await branches(near, new Set([memory.id, ...near.map(({ other }) => other.id)]));
  const body = h("div.node.centre", h("p", sentence(memory)), h("p.quiet", h("a", { href: to(["memory", memory.id]) }, "Open this memory")));
  return { body, children, rest: links.length > NEAR && `The ${NEAR} most trodden or surest of ${links.length}${more ? " or more" : ""} links are drawn.` };
}

export async function map({ id }) {
  if (!id) return chooser();
  const centre = await (id.startsWith("ent_") ? aroundEntity(id) : aroundMemory(id));
  return [
    h("a.back", { href: to("map") }, "People, places and things"),
    heading("Paths from here", "Choose a memory to walk on from it."),
    legend(),
    paths(centre),
    !centre.children.length && empty("Nothing is linked to it yet."),
    centre.rest && note(centre.rest),
  ];
}
