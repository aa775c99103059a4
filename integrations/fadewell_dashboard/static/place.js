// What is on show: the user, the view, the question, the search and the open memory. It is kept in
// the address, so that a reload, the Back button and a bookmark all return to it.

import { byId } from "./dom.js";

const DEFAULTS = {
  user: "",
  namespace: "default",
  view: "holds",
  question: "",
  budget: "800",
  days: "0",
  search: "",
  state: "",
  page: "0",
  memory: "",
};
export const SCOPE = ["user", "namespace"];
export const place = { ...DEFAULTS };

const watchers = [];
const guards = [];

// Calls `react` whenever one of the named values changes.
export const watch = (names, react) => watchers.push({ names, react });

// Calls `allows` before one of the named values changes. It can refuse.
export const beforeLeaving = (names, allows) => guards.push({ names, allows });

// A step that Back undoes. Returns whether it was taken.
export const go = (changes) => move({ ...place, ...changes }, "pushState");

// A change that is too small to be a step of its own, such as a typed letter.
export const adjust = (changes) => move({ ...place, ...changes }, "replaceState");

// An address with no user means the one that the server was started for.
export function followAddress({ user, namespace }) {
  const given = new URLSearchParams(location.hash.slice(1));
  const defaults = given.get("user") ? DEFAULTS : { ...DEFAULTS, user, namespace };
  const values = Object.entries(defaults).map(([name, value]) => [name, given.get(name) || value]);
  if (!move(Object.fromEntries(values), "replaceState")) history.pushState(null, "", address());
}

// Ties the control with this id to the value of the same name.
export function bind(name, alsoSet = {}) {
  const control = byId(name);
  control.value = place[name];
  watch([name], () => {
    if (control.value !== place[name]) control.value = place[name];
  });
  // Browsers limit how often the address may change, so a slider writes it when it is let go.
  const event = control.type === "range" ? "change" : "input";
  control.addEventListener(event, () => adjust({ [name]: control.value, ...alsoSet }));
}

function move(next, method) {
  const changed = (name) => next[name] !== place[name];
  if (guards.some(({ names, allows }) => names.some(changed) && !allows())) return false;
  const due = watchers.filter(({ names }) => names.some(changed));
  Object.assign(place, next);
  if (due.length) history[method](null, "", address());
  for (const { react } of due) react();
  return true;
}

function address() {
  const chosen = Object.entries(place).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#${new URLSearchParams(chosen)}`;
}
