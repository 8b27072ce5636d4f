// The API's values in plain words.

import { session } from "./session.js";

export const ORIGINS = { stated: "Said", observed: "Observed", inferred: "Inferred" };
export const STATUSES = {
  active: "Current",
  proposed: "Proposed",
  superseded: "No longer true",
  corrected: "Never true",
  expired: "Expired",
  compressed: "Summarised",
  revoked: "Revoked",
};
export const CATEGORIES = {
  health: "Health",
  finance: "Money",
  sexuality: "Sexuality",
  religion: "Religion",
  politics: "Politics",
  legal: "Legal matters",
  government_id: "Government IDs",
};
export const TIERS = { L1: "L1, memory", L2: "L2, database", L3: "L3, object store", L4: "L4, the world" };

export const spaced = (label) => label.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const cents = (value) => (value ? `${Number(value.toPrecision(3))}¢` : "Free");
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
export const memories = (n) => count(n, "memory", "memories");
export const categories = (names) => names.map((name) => CATEGORIES[name].toLowerCase()).join(", ");

export function subjectName(subject) {
  if (subject === null) return "Other things";
  if (subject === "user") return "You";
  return capital(subject.replace(/^user['’]s /, "your "));
}

function inZone(time, options) {
  try {
    return new Date(time).toLocaleString(undefined, { ...options, timeZone: session.me.timezone });
  } catch {
    // The server knows a few zones that browsers do not.
    return new Date(time).toLocaleString(undefined, options);
  }
}

export const day = (time) => inZone(time, { dateStyle: "medium" });
export const moment = (time) => inZone(time, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  const units = [
    [86400, "day"],
    [3600, "hour"],
    [60, "minute"],
  ];
  const [size, name] = units.find(([length]) => seconds >= length) ?? [1, "second"];
  return count(Math.round(seconds / size), name);
}

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  return `${Number((size / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
