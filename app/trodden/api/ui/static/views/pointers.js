import { get, memoriesById, post } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form, paged, row, submit } from "../parts/controls.js";
import { approve, recipe } from "../parts/recipes.js";
import { covered, sentence, statusTag, tag } from "../parts/sentences.js";
import { empty, facts, failure, heading, more, note, section } from "../parts/states.js";
import { session } from "../session.js";
import { bytes, cents, duration, TIERS } from "../words.js";

const EXAMPLE = `POST /v1/pointers
{"resolver": "http", "args": {"url": "https://example.com/hours"}, "description": "The library's opening hours"}`;

function figures({ resolver, age_s, tier, cost_cents, size_bytes, uses }) {
  return facts(
    [
      ["Recipe", resolver],
      ["Age", age_s === null ? "No value held" : duration(age_s)],
      ["Tier", TIERS[tier]],
      ["Last cost", tier && cents(cost_cents)],
      ["Size", tier && bytes(size_bytes)],
      ["Uses", uses],
    ],
    "figures",
  );
}

function card(pointer, memory, onStored) {
  const element = h("article.card.stack");
  const refresh = async ({ budget }) => {
    const answer = await post("resolve", { pointer: pointer.id, force: true, budget_cents: Number(budget ?? 0) });
    draw(await get(["pointers", pointer.id]), answer);
    element.querySelector("[type=submit]").focus();
    await onStored();
  };
  const draw = (now, answer) => {
    const runnable = now.status === "active" && now.effect !== "write";
    const paid = now.cost_cents > 0 || now.inputs.length > 0 || ["llm", "search", "mcp"].includes(now.resolver);
    const budget = h("input", { name: "budget", type: "number", min: 0, step: "any", value: 0 });
    const value = () =>
      h("pre", typeof answer.value === "string" ? answer.value : JSON.stringify(answer.value, null, 2));
    fill(
      element,
      h(
        "p.large",
        sentence(memory),
        statusTag(now),
        now.effect === "write" && tag("Writes"),
        now.approval === "granted" && tag("Approved for one run"),
      ),
      figures(now),
      now.error && failure({ message: `Its last run failed. ${now.error}` }),
      more("The recipe", () => covered(memory.sensitivity, () => recipe(now))),
      answer?.degraded.map((line) => note(line)),
      answer?.value != null &&
        more(`The value that came back, from ${TIERS[answer.tier]}`, () => covered(memory.sensitivity, value)),
      runnable && form("row", refresh, paid && field("Spend at most (cents)", budget), submit("Refresh", "")),
      now.status === "active" &&
        ["needed", "requested"].includes(now.approval) &&
        session.can("govern") &&
        row(approve(now)),
    );
  };
  draw(pointer);
  return element;
}

export async function pointers() {
  const load = async (cursor) => {
    const page = await get("pointers", { limit: 12, cursor });
    const known = await memoriesById(page.items.map(({ id }) => id));
    return {
      ...page,
      items: page.items.filter(({ id }) => known.has(id)).map((pointer) => [pointer, known.get(pointer.id)]),
    };
  };
  const storage = h("div.stack");
  const showStorage = ({ storage: { used_bytes, quota_bytes } }) =>
    fill(
      storage,
      h("p", `${bytes(used_bytes)} of ${bytes(quota_bytes)}`),
      h("progress", { value: used_bytes, max: quota_bytes, "aria-label": "Storage used" }),
    );
  const onStored = async () => showStorage(await get("pointers", { limit: 1 }));
  const page = await load();
  showStorage(page);
  return [
    heading("Pointers", "Some memories are questions: a recipe that is run when its answer is needed."),
    page.items.length
      ? [
          section("Storage", null, storage),
          section(
            "Recipes",
            null,
            paged(h("div.stack"), page, load, (pair) => card(...pair, onStored)),
          ),
        ]
      : empty("No pointers yet. An agent makes one like this.", h("pre", EXAMPLE)),
  ];
}
