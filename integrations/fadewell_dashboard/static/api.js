// Requests to the server, all for the user and namespace on show.

import { SCOPE, place, watch } from "./place.js";
import { attempt } from "./problems.js";

const scope = () => ({ user: place.user, namespace: place.namespace });
const loaders = [];

const address = (route, query) => `v1/${route}?${new URLSearchParams(query)}`;

export const get = (route, query = {}) => request(address(route, { ...scope(), ...query }));

export const send = (method, route, body, query = {}) =>
  request(address(route, { ...scope(), ...query }), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const memoryRoute = (id, part = "") => `memories/${encodeURIComponent(id)}${part}`;

export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The dashboard has stopped. Start it again with: fadewell dashboard");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  const message = error ?? `The request failed with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export function refreshAll() {
  for (const load of loaders) load();
}

// Returns a function that fills a view: `ask` fetches, and `show` draws the answer.
//
// One load runs at a time, then one more for all the calls that came meanwhile. So a dragged slider
// cannot flood the server, and an old answer never arrives after a newer one. `show` is told if it
// will be called again. A view is blank from a change of user until that user's answer is in.
export function loader(view, ask, show) {
  let running = false;
  let wanted = false;

  async function loadOnce() {
    if (!place.user) return;
    const asked = { ...place };
    const answer = await ask();
    if (SCOPE.some((name) => asked[name] !== place[name])) return;
    view.classList.remove("blank");
    show(answer, wanted);
  }

  async function load() {
    wanted = true;
    if (running) return;
    running = true;
    view.ariaBusy = "true";
    await Promise.resolve(); // First, the controls catch up with the address.
    while (wanted) {
      wanted = false;
      await attempt(loadOnce, view);
    }
    running = false;
    view.ariaBusy = "false";
  }

  watch(SCOPE, () => {
    view.classList.add("blank");
    load();
  });
  loaders.push(load);
  return load;
}

// Runs a button's task, unless it is still running. A disabled button would lose the focus.
export async function press(button, task) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  await attempt(task);
  button.ariaDisabled = "false";
  refreshAll();
}
