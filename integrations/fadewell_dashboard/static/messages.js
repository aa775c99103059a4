// What the page tells a person: a banner for failures, and a passing notice of what was done.

import { byId } from "./dom.js";
import { SCOPE, watch } from "./place.js";

const CHANGE = "a change";
const NOTICE_MS = 6000;
const failures = new Map(); // Errors, by the view that could not load, or CHANGE.
let noticeTimer;

export function announce(words) {
  byId("notice").textContent = words;
  clearTimeout(noticeTimer);
  if (words) noticeTimer = setTimeout(announce, NOTICE_MS, "");
}

// Runs a task, and shows its failure until the same source succeeds.
export async function attempt(task, source = CHANGE) {
  try {
    await task();
    failures.delete(source);
  } catch (error) {
    failures.set(source, error);
    announce("");
  }
  showProblems();
}

export function dismiss(source = CHANGE) {
  failures.delete(source);
  showProblems();
}

// The banner stays in sight, over the page or over the open panel.
function showProblems() {
  const banner = byId("problem");
  const host = byId("detail").open ? byId("detail") : document.body;
  if (banner.parentNode !== host) host.append(banner); // Behind a modal panel it would be inert.
  const error = failures.get(CHANGE) ?? [...failures.values()].at(-1);
  banner.hidden = !error;
  byId("problem-text").textContent = error?.message ?? "";
  byId("problem-command").textContent = error?.command ?? "";
  byId("retry").hidden = failures.has(CHANGE) || error?.status === 404;
}

watch([...SCOPE, "view"], () => announce(""));
byId("dismiss").addEventListener("click", () => {
  failures.clear();
  showProblems();
});
