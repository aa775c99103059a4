// The banner for failures. It stays in sight, over the page or over the open panel.

import { byId } from "./dom.js";

const CHANGE = "a change";
const failures = new Map(); // By the view that could not load, or CHANGE.

// Runs a task, and shows its failure until the same source succeeds.
export async function attempt(task, source = CHANGE) {
  try {
    await task();
    failures.delete(source);
  } catch (error) {
    failures.set(source, error.message);
  }
  showProblems();
}

export function dismiss(source = CHANGE) {
  failures.delete(source);
  showProblems();
}

function showProblems() {
  const banner = byId("problem");
  const host = byId("detail").open ? byId("detail") : document.body;
  if (banner.parentNode !== host) host.append(banner); // Behind a modal panel it would be inert.
  banner.hidden = !failures.size;
  byId("problem-text").textContent = failures.get(CHANGE) ?? [...failures.values()].at(-1) ?? "";
  byId("retry").hidden = failures.has(CHANGE);
}

byId("dismiss").addEventListener("click", () => {
  failures.clear();
  showProblems();
});
