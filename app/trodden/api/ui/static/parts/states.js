// Headings, and the loading, empty and error states.

import { fill, h } from "../dom.js";

export const heading = (title, lead) => h("div.heading", h("h1", title), lead && h("p.lead", lead));

export const section = (title, lead, ...body) =>
  h("section.aside", h("div", h("h2", title), lead && h("p.quiet", lead)), h("div.stack", body));

export const loading = (what = "Loading") =>
  h("p.loading", { role: "status" }, h("i"), h("i"), h("i"), h("span", what));

export const empty = (text, ...more) => h("div.empty", h("p", text), more);

export const note = (...text) => h("p.note", text);

export const needsGovern = () => note("This key lacks the govern scope. Sign in with the person's own key to do this.");

export const failure = (error, retry) =>
  h(
    "div.failure",
    { role: "alert" },
    h("p", error.message),
    retry && error.status !== 404 && h("button", { type: "button", onclick: retry }, "Try again"),
  );

/** A part of a view that arrives, or fails, by itself. */
export function later(load, what) {
  const holder = h("div.stack");
  const attempt = () => {
    fill(holder, loading(what));
    load().then(
      (drawn) => fill(holder, drawn),
      (error) => fill(holder, failure(error, attempt)),
    );
  };
  attempt();
  return holder;
}

/** A disclosure whose content is fetched when it is first opened. */
export function more(summary, load) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => details.append(later(async () => load())), { once: true });
  return details;
}

/** Pairs of a name and a value. One with no value is left out. */
export const facts = (pairs, style = "facts") =>
  h(
    `dl.${style}`,
    pairs.map(([name, value]) => (value || value === 0) && h("div", h("dt", name), h("dd", value))),
  );

export function notify(text) {
  const notice = h("p", text);
  fill(document.getElementById("notices"), notice);
  setTimeout(() => notice.remove(), 6000);
}
