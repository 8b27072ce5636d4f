// What awaits the person's decision: the Review page's lists, and the count beside its name.

import { get } from "../api.js";

export const BATCH = 20;

async function requestedPointers() {
  const requested = [];
  let cursor;
  do {
    const page = await get("pointers", { limit: 500, cursor });
    requested.push(...page.items.filter(({ approval, status }) => approval === "requested" && status === "active"));
    cursor = page.next_cursor;
  } while (cursor && requested.length < BATCH);
  return { items: requested.slice(0, BATCH), next_cursor: cursor };
}

export async function awaiting() {
  const pages = await Promise.all([
    get("forget-requests", { limit: BATCH }),
    requestedPointers(),
    get("conflicts", { limit: BATCH }),
    get("memories", { status: "proposed", limit: BATCH }),
  ]);
  const [forgetting, pointers, conflicts, proposed] = pages.map((page) => page.items);
  const total = pages.reduce((sum, page) => sum + page.items.length, 0);
  return { forgetting, pointers, conflicts, proposed, total, more: pages.some((page) => page.next_cursor) };
}
