// Numbers as bars.

import { h } from "../dom.js";
import { count, percent, signed, spaced } from "../words.js";

/** Triples of a name, a value and its label. The bars share one scale. */
export function bars(rows) {
  const widest = Math.max(...rows.map(([, value]) => Math.abs(value))) || 1;
  const bar = ([name, value, label]) =>
    h(
      "div",
      h("dt", name),
      h("dd", h(`i${value < 0 ? ".against" : ""}`, { "--share": Math.abs(value) / widest }), h("span", label)),
    );
  return h("dl.bars", rows.map(bar));
}

export function signals({ score, relevance, signals: all }) {
  // These two are counts, which would dwarf the parts of the score.
  const { uses, age_days, ...values } = all;
  const learned = uses ? ` · ${count(uses, "outcome")}, the last ${count(Math.round(age_days ?? 0), "day")} ago` : "";
  const strongest = Object.entries(values).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  return [
    h("p.quiet", `Relevance ${percent(relevance)} · score ${score.toFixed(2)}${learned}`),
    bars(strongest.map(([name, value]) => [spaced(name), value, signed(value)])),
  ];
}
