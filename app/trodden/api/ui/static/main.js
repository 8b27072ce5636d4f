// Reads the address, signs in if need be, and draws the view that it names.

import { get, redeem } from "./api.js";
import { fill, h, redraw } from "./dom.js";
import { drawMasthead } from "./parts/masthead.js";
import { empty, failure, heading, loading } from "./parts/states.js";
import { session } from "./session.js";
import { ask } from "./views/ask.js";
import { home } from "./views/home.js";
import { map } from "./views/map.js";
import { memory } from "./views/memory.js";
import { pointers } from "./views/pointers.js";
import { recall } from "./views/recall.js";
import { review } from "./views/review.js";
import { settings } from "./views/settings.js";
import { signIn } from "./views/sign-in.js";
import { trace } from "./views/trace.js";

const VIEWS = new Map(Object.entries({ "": home, memory, review, ask, recall, trace, map, pointers, settings }));
const TICKET = "#ticket=";
const main = document.getElementById("view");
let latest = 0;

function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, id] = path.split("/");
  return { name, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

async function useTicket() {
  const ticket = encodeURIComponent(location.hash.slice(TICKET.length));
  history.replaceState(null, "", "#/");
  try {
    session.begin(await redeem(ticket), { shared: true });
  } catch (error) {
    // Clicking the link again is harmless while its session lasts.
    if (!session.key) throw error;
  }
}

const lost = () => [
  heading("Off the path"),
  empty("There is no such page.", h("a", { href: "#/" }, "Go to what is remembered")),
];

async function content() {
  try {
    if (location.hash.startsWith(TICKET)) await useTicket();
    if (!session.key) return signIn();
    session.me ??= await get("me");
    const here = route();
    return await (VIEWS.get(here.name) ?? lost)(here);
  } catch (error) {
    if (error.status !== 401) return [heading("This could not be shown"), failure(error, redraw)];
    const hadKey = session.key;
    session.end();
    return signIn(hadKey ? "That key or session is not accepted. Check the key, and sign in again." : error.message);
  }
}

async function draw({ inPlace = false } = {}) {
  const mine = ++latest;
  const top = inPlace ? scrollY : (history.state?.top ?? 0);
  const focused = main.contains(document.activeElement) && document.activeElement.id;
  main.setAttribute("aria-busy", "true");
  document.querySelector("dialog")?.close();
  if (!main.querySelector("h1")) fill(main, loading());
  const drawn = await content();
  if (mine !== latest) return;
  fill(main, drawn).removeAttribute("aria-busy");
  drawMasthead(route().name);
  // Not the heading, which may hold remembered text: a title is kept in the browser's history.
  document.title = `${document.querySelector("#masthead [aria-current]")?.dataset.name ?? "Inspector"} · Trodden`;
  const field = (focused && document.getElementById(focused)) || main.querySelector("[autofocus]");
  (field || main).focus({ preventScroll: true });
  scrollTo(0, top);
}

history.scrollRestoration = "manual";
addEventListener("scrollend", () => history.replaceState({ top: scrollY }, ""));
addEventListener("hashchange", () => draw());
addEventListener("redraw", () => draw({ inPlace: true }));
// Signing out in one tab covers the others.
addEventListener("storage", () => {
  if (!session.key) draw();
});
draw();
