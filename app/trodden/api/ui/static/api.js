// The public API. Addresses are relative, so the page also works under a proxy's prefix.

import { session } from "./session.js";

const UNREACHABLE = "Trodden did not answer. Check that it is running, then try again.";

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

function headers() {
  // A header holds bytes, and the server reads this one as UTF-8.
  const user = session.user && String.fromCharCode(...new TextEncoder().encode(session.user));
  return { Authorization: `Bearer ${session.key}`, ...(user && { "Trodden-User": user }) };
}

function refusal(status, text) {
  try {
    return new ApiError(status, JSON.parse(text).detail);
  } catch {
    return new ApiError(status, `The server answered with status ${status}. Try again in a moment.`);
  }
}

async function send(address, options) {
  const reply = await fetch(address, { cache: "no-store", ...options }).catch(() => {
    throw new ApiError(0, UNREACHABLE);
  });
  if (!reply.ok) throw refusal(reply.status, await reply.text());
  return reply;
}

/** `path` is a string, or a list of segments when any of them is data. */
function addressOf(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const route = Array.isArray(path) ? path.map(encodeURIComponent).join("/") : path;
  return `../v1/${route}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export async function call(method, path, body, query) {
  const reply = await send(addressOf(path, query), {
    method,
    headers: { ...headers(), "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return reply.status === 204 ? null : reply.json();
}

export const get = (path, query) => call("GET", path, undefined, query);
export const post = (path, body) => call("POST", path, body);

/** Those of the memories that still exist, by id. */
export async function memoriesById(ids) {
  const one = (id) =>
    get(["memories", id]).catch((error) => {
      if (error.status !== 404) throw error;
    });
  const found = await Promise.all([...new Set(ids)].map(one));
  return new Map(found.filter(Boolean).map((memory) => [memory.id, memory]));
}

export async function redeem(ticket) {
  const reply = await send("session", { method: "POST", headers: { Authorization: `Bearer ${ticket}` } });
  return (await reply.json()).key;
}

export const endSession = () => send("session", { method: "DELETE", headers: headers() });

export const exported = async () => (await send(addressOf("export"), { headers: headers() })).blob();

/** Gives the last report. XMLHttpRequest, because `fetch` cannot tell how much of a file has been sent. */
export function importFile(file, onSending, onReport) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const latest = () => JSON.parse(request.responseText.split("\n").at(-2) ?? "null");
    request.open("POST", addressOf("import"));
    for (const header of Object.entries({ ...headers(), Accept: "application/x-ndjson" })) {
      request.setRequestHeader(...header);
    }
    request.upload.onprogress = (event) => onSending(event.loaded / (event.total || 1));
    request.onprogress = () => request.status === 200 && latest() && onReport(latest());
    request.onerror = () => reject(new ApiError(0, "The import was broken off. Send the file again to finish it."));
    request.onload = () => {
      if (request.status !== 200) reject(refusal(request.status, request.responseText));
      else if ((latest()?.status ?? "running") === "running") request.onerror();
      else resolve(latest());
    };
    request.send(file);
  });
}
