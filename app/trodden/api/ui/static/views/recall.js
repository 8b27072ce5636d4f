// One earlier answer: what was served, how long each stage took, and what was left out.

import { get, memoriesById } from "../api.js";
import { h, to } from "../dom.js";
import { bars, signals } from "../parts/scores.js";
import { stop } from "../parts/sentences.js";
import { facts, more, note, section } from "../parts/states.js";
import { count, moment, TIERS } from "../words.js";

const MOST = 20;

export async function recall({ id = "latest" }) {
  const found = await get(["recalls", id]);
  const [served, leftOut] = [found.results.slice(0, MOST), Object.entries(found.left_out).slice(0, MOST)];
  const known = await memoriesById([...served.map((result) => result.id), ...leftOut.map(([one]) => one)]);
  const line = (one, ...extra) => known.has(one) && stop(known.get(one), undefined, extra);
  const stage = ({ name, ms, candidates }) => [
    candidates.length ? `${name}, ${count(candidates.length, "candidate")}` : name,
    ms,
    `${ms.toFixed(1)} ms`,
  ];
  return [
    h("a.back", { href: to("ask", { q: found.query }) }, found.query ? "Ask it again" : "Ask"),
    h(
      "div.heading.stack",
      h("h1", found.query ?? "A question that is no longer kept"),
      facts(
        [
          ["Asked", moment(found.created_at)],
          ["Tier", TIERS[found.tier]],
        ],
        "figures",
      ),
    ),
    found.degraded.map((limit) => note(`Not met: ${limit}`)),
    section(
      "Served",
      null,
      served.length
        ? h(
            "ol.trail",
            served.map((result) =>
              line(
                result.id,
                more("Signals", () => signals(result)),
              ),
            ),
          )
        : h("p", "Nothing."),
    ),
    leftOut.length > 0 &&
      section(
        "Left out",
        "Strong candidates that were not returned.",
        h(
          "ul.trail",
          leftOut.map(([one, why]) => line(one, h("p.quiet", why))),
        ),
      ),
    found.stages.length > 0 && section("Stages", null, bars(found.stages.map(stage))),
  ];
}
