// A made-up person's few conversations, stored through the API like any others, and marked so that they can be removed.

import { post } from "../api.js";
import { erase } from "./acts.js";
import { recount } from "./masthead.js";

const MARK = { trodden_sample: true };
const DAY_MS = 86_400_000;

export const isSample = (memory) => memory.metadata.trodden_sample === true;

export const removeSample = () => erase("Remove the sample?", { filter: { "metadata.trodden_sample": true } });

export async function addSample() {
  const sample = await (await fetch("sample.json")).json();
  const remember = (body) => post("remember", { ...body, metadata: MARK, wait: true });
  const known = [];
  for (const { name, days_ago, turns } of sample.conversations) {
    const written = await remember({
      // A deleted turn never comes back to its conversation, so each loading has conversations of its own.
      conversation: `sample-${name}-${Date.now().toString(36)}`,
      occurred_at: new Date(Date.now() - days_ago * DAY_MS).toISOString(),
      messages: turns.map((content) => ({ role: "user", name: sample.speaker, content })),
    });
    known.push(...written.memories);
  }
  // With no worker, or a slow one, there are no claims yet, and so nothing to lean on or to link.
  const holding = (words) => words.flatMap((word) => known.find(({ text }) => text.includes(word))?.id ?? []);
  for (const { leans_on, ...fact } of sample.inferences) {
    await remember({ source: "agent", fact: { ...fact, origin: "inferred", derived_from: holding(leans_on) } });
  }
  for (const { between, ...link } of sample.links) {
    const [from, to] = holding(between);
    if (to) await post("links", { from, to, ...link });
  }
  await remember({ pointer: sample.pointer });
  for (const query of sample.helpful_questions) {
    const { recall_id, results } = await post("resolve", { query });
    const used = results.filter(({ path }, rank) => rank === 0 || path.length > 0).map(({ id }) => id);
    if (used.length) await post("feedback", { recall_id, reward: 1, used });
  }
  recount();
}
