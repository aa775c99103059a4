// Requests to the server, all for the user and namespace on show.

import { byId } from "./dom.js";

let scope = {};

export function setScope(chosen) {
  scope = chosen;
}

export const get = (route, values = {}) =>
  request(`api/${route}?${new URLSearchParams({ ...scope, ...values })}`);

export const post = (route, values) =>
  request(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...scope, ...values }),
  });

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The dashboard has stopped. Start it again with: fadewell dashboard");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The request failed with status ${response.status}.`);
}

// Runs a task, and shows its failure until a later one succeeds.
export async function attempt(task) {
  const notice = () => byId(byId("detail").open ? "detail-problem" : "problem");
  try {
    await task();
    notice().hidden = true;
  } catch (error) {
    Object.assign(notice(), { textContent: error.message, hidden: false });
  }
}

// One load at a time, then one more for all the calls that came meanwhile. So a dragged slider
// cannot flood the server, and an old answer never arrives after a newer one.
export function oneAtATime(view, load) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    view.ariaBusy = "true";
    while (wanted) {
      wanted = false;
      await attempt(load);
    }
    running = false;
    view.ariaBusy = "false";
  };
}
