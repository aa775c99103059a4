// Requests to the HTTP API, for the user and namespace on show.

import { command, start } from "./commands.js";
import { place } from "./place.js";

// The API's own words for these are meant for a programmer.
const PLAIN_WORDS = {
  404: "This memory is gone. It was probably forgotten in another tab, or by the agent.",
  409: "This memory was changed elsewhere, so nothing was done. Look at it as it is now, and try again.",
};

export const memoryRoute = (id, part = "") => `memories/${encodeURIComponent(id)}${part}`;

export const get = (route, query) => request(address(route, query));

export const send = (method, route, body, query) =>
  request(address(route, query), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

// For a memory that another one names, and that may have been deleted since.
export async function memoryIfAny(id) {
  try {
    return id && (await get(memoryRoute(id)));
  } catch (error) {
    if (error.status !== 404) throw error;
  }
}

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    const stopped = new Error("The dashboard has stopped. Start it again with:");
    throw Object.assign(stopped, { command: command("dashboard", "--port", start.port) });
  });
  if (response.ok) return response.json();
  const { status } = response;
  const { error } = await response.json().catch(() => ({}));
  const message = PLAIN_WORDS[status] ?? error ?? `The request failed with status ${status}.`;
  throw Object.assign(new Error(message), { status });
}

// A list repeats its name, and a value that is undefined is left out.
function address(route, query = {}) {
  const values = Object.entries({ user: place.user, namespace: place.namespace, ...query });
  const pairs = values.flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return `v1/${route}?${new URLSearchParams(pairs)}`;
}
