import { endSession } from "../api.js";
import { fill, go, h, svg, to } from "../dom.js";
import { session } from "../session.js";
import { action } from "./controls.js";
import { awaiting, BATCH } from "./decisions.js";

const PLACES = [
  ["", "Home", "M4 11l8-7 8 7v9H4zM10 20v-6h4v6"],
  ["review", "Review", "M12 3a9 9 0 100 18 9 9 0 000-18zM8 12l3 3 5-6"],
  ["ask", "Ask", "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5"],
  ["trace", "Trace", "M6 4v16M6 6h13M6 12h9M6 18h11"],
  ["map", "Map", "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14"],
  ["pointers", "Pointers", "M11 21V3M11 5h7l3 3-3 3h-7M11 13H6l-3 2.5L6 18h5"],
  ["settings", "Settings", "M4 7h16M4 17h16M9 4v6M15 14v6"],
];
const UNDER = new Map([
  ["memory", ""],
  ["recall", "ask"],
]);
const COUNT_EVERY_MS = 30_000;
const badge = h("span.badge");
let counted = { user: null, at: 0 };

export function showAwaiting(total) {
  counted = { user: session.me.id, at: Date.now() };
  badge.textContent = total > BATCH - 1 ? `${BATCH}+` : total || "";
}

/** Has the next view count again what awaits a decision. */
export function recount() {
  counted.at = 0;
}

function refreshBadge() {
  const user = session.me.id;
  if (counted.user !== user) badge.textContent = "";
  if (!session.can("govern") || (counted.user === user && Date.now() - counted.at < COUNT_EVERY_MS)) return;
  counted = { user, at: Date.now() };
  // A failure here has no place of its own. The Review page reports it.
  awaiting().then(({ total }) => session.me?.id === user && showAwaiting(total), recount);
}

async function signOut() {
  try {
    await endSession();
  } finally {
    session.end();
    go("#/");
  }
}

export function drawMasthead(view) {
  const brand = h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Trodden");
  if (!session.me) return fill(document.getElementById("masthead"), brand);
  refreshBadge();
  const link = ([name, label, path]) =>
    h(
      "a",
      { href: to(name), "data-name": label, "aria-current": name === (UNDER.get(view) ?? view) && "page" },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path })),
      label,
      name === "review" && badge,
    );
  fill(
    document.getElementById("masthead"),
    h("button.skip", { onclick: () => document.getElementById("view").focus() }, "Skip to the content"),
    brand,
    h("nav", { "aria-label": "Views" }, PLACES.map(link)),
    h("div.who", h("span", session.me.name ?? session.me.id), action("Sign out", signOut, "plain")),
  );
}
