// One memory: its curve, history and neighbours, and the ways to change it.

import { attempt, get, oneAtATime, post } from "./api.js";
import { drawCurve } from "./curve.js";
import { byId, fill } from "./dom.js";
import { describe, row } from "./widgets.js";

const dialog = byId("detail");
let wantedId;
let shown;
let textAsLoaded; // A text area rewrites line breaks, which must not count as an edit.

const load = oneAtATime(dialog, async () => {
  const { memory, curve, days_ahead, history, links } = await get("detail", { id: wantedId });
  showMemory(memory);
  drawCurve(byId("curve"), curve, days_ahead);
  const versions = history.length > 1 ? history : [];
  fill(byId("history"), versions.map((each) => row(each, each.reason)), "No other versions.");
  fill(byId("links"), links.map((link) => row(link.memory, link.kind)), "No neighbours.");
  if (!dialog.open) dialog.showModal();
});

export function openMemory(id) {
  wantedId = id;
  return load();
}

function showMemory(memory) {
  const superseded = memory.state === "superseded";
  const keepsDraft = dialog.open && shown.id === memory.id && shown.text === memory.text;
  if (!keepsDraft) {
    byId("text").value = memory.text;
    textAsLoaded = byId("text").value;
  }
  shown = memory;
  byId("facts").textContent = describe(memory, memory.thread, ...memory.tags, memory.key);
  byId("priority").value = memory.priority;
  byId("text").readOnly = byId("priority").disabled = superseded;
  byId("save").hidden = byId("pin").hidden = superseded;
  byId("pin").textContent = memory.pinned ? "Unpin" : "Pin";
  byId("restore").hidden = memory.state === "active" && !memory.outdated;
}

function change(route, values, afterwards = load) {
  return attempt(async () => {
    await post(route, { id: shown.id, ...values });
    await afterwards();
    document.dispatchEvent(new Event("memories-changed"));
  });
}

byId("editor").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("text").value === textAsLoaded ? undefined : byId("text").value;
  change("update", { text, priority: byId("priority").valueAsNumber });
});
byId("pin").addEventListener("click", () => change("update", { pinned: !shown.pinned }));
byId("restore").addEventListener("click", () => change("restore"));
byId("forget").addEventListener("click", () => {
  const question = "Forget this memory and its earlier versions? This cannot be undone.";
  if (confirm(question)) change("forget", {}, () => dialog.close());
});
byId("close").addEventListener("click", () => dialog.close());
