import { call, get } from "../../api.js";
import { fill, h } from "../../dom.js";
import { facts, failure, notify, section } from "../../parts/states.js";
import { CATEGORIES } from "../../words.js";

const MODES = [
  ["allow", "Allow", "Kept, and given to agents."],
  ["ask", "Ask", "Kept, but held back. An agent learns only that there is something."],
  ["deny", "Deny", "Hidden from agents, and nothing more is stored."],
];

function choice({ category, mode }) {
  const problem = h("div.problem");
  let saved = mode;
  // One after another, so that arrowing through the choices ends on the last.
  let saving = Promise.resolve();
  const save = async (wanted) => {
    try {
      saved = (await call("PUT", ["consents", category], { mode: wanted })).mode;
      fill(problem);
      notify(`${CATEGORIES[category]}: ${MODES.find(([name]) => name === saved)[2]}`);
    } catch (error) {
      group.querySelector(`[value=${saved}]`).checked = true;
      fill(problem, failure(error));
    }
  };
  const option = ([value, label]) =>
    h("label", h("input", { type: "radio", name: category, value, checked: value === mode }), label);
  const onchange = ({ target }) => (saving = saving.then(() => save(target.value)));
  const group = h(
    "div.choices",
    { role: "radiogroup", "aria-label": CATEGORIES[category], onchange },
    MODES.map(option),
  );
  return h("li", h("b", CATEGORIES[category]), group, problem);
}

export async function consent() {
  const { items } = await get("consents");
  return section(
    "Sensitive topics",
    "You decide what agents may be told. A change holds at once.",
    h("ul.entries", items.map(choice)),
    facts(MODES.map(([, label, meaning]) => [label, meaning])),
  );
}
