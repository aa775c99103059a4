// The panel for one memory: what still holds of it, its curve, its history and its neighbours.

import { get, memoryIfAny, memoryRoute } from "./api.js";
import { drawCurve } from "./curve.js";
import { byId, element, fill, joined, rememberFocus } from "./dom.js";
import { clearEditor, showInEditor } from "./editor.js";
import { loader } from "./loading.js";
import { dismiss } from "./messages.js";
import { SCOPE, go, place, watch } from "./place.js";
import { describe, endedInPart, marks, row, whenAndWho } from "./widgets.js";

// Swedish writes dates as the rest of the page does: 2025-01-08 09:00.
const TIME = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });
const NEIGHBOURS = 12;
const RELATIONS = {
  conversation: "next to it in the conversation",
  entity: "shares a name",
  similar: "similar",
};

const dialog = byId("detail");
const load = loader(dialog, ask, (answer, another) => answer && !another && show(answer));
let refocusPage;

async function ask() {
  if (!place.memory) return null;
  const parts = ["", "/curve", "/history", "/links"].map((part) => get(memoryRoute(place.memory, part)));
  const [memory, curve, history, links] = await Promise.all(parts);
  const [source, successor] = await Promise.all([memory.derived_from, memory.superseded_by].map(memoryIfAny));
  return { memory, source, successor, curve, history, links: links.slice(0, NEIGHBOURS) };
}

function show({ memory, source, successor, curve, history, links }) {
  byId("detail-body").hidden = false;
  byId("detail-title").textContent = memory.type === "profile" ? "Profile entry" : "Memory";
  const fidelity = `${memory.level}, strength ${memory.strength.toFixed(2)}`;
  byId("facts").textContent = joined(describe(memory), fidelity, memory.thread, ...memory.tags, memory.recall_key);
  byId("dormant").hidden = memory.state !== "dormant";
  showOutdated(memory, history);
  byId("ended-by").replaceChildren(...(successor ? [row(successor, `ended it · ${whenAndWho(successor)}`)] : []));
  byId("withheld").hidden = !memory.withheld.length;
  strikeOut(byId("withheld-parts"), memory.withheld);
  showInEditor(memory);
  byId("taken-from").hidden = !source;
  fill(byId("source"), source ? [row(source, describe(source), memory.text)] : [], "");
  drawCurve(byId("curve"), curve);
  const versions = history.length > 1 ? history : [];
  fill(byId("history"), versions.map((each) => versionRow(each, memory, history)), "No other versions.");
  fill(byId("links"), links.map((link) => neighbourRow(link, memory)), "No neighbours.");
}

function showOutdated(memory, history) {
  byId("outdated").hidden = !memory.reason;
  if (!memory.reason) return;
  const parts = endedInPart(memory) ? memory.outdated : [];
  byId("ending").textContent = `${ending(memory, history)}.${parts.length ? " What no longer holds:" : ""}`;
  strikeOut(byId("outdated-parts"), parts);
}

function strikeOut(list, parts) {
  list.replaceChildren(...parts.map((part) => element("li", "", element("s", "", part))));
}

// A part ends when its successor is said.
function ending(version, history) {
  const at = version.edited_at ?? version.valid_to ?? history.find(({ id }) => id === version.superseded_by)?.at;
  const when = at ? ` on ${TIME.format(new Date(at))}` : "";
  return `${endedInPart(version) ? "Outdated in part" : "Ended"}${when}: ${version.reason}`;
}

function versionRow(version, shown, history) {
  const item = row(version, version.reason ? ending(version, history) : marks(version) || "Holds now");
  item.firstChild.ariaCurrent = String(version.id === shown.id);
  return item;
}

function neighbourRow({ kind, memory }, shown) {
  if (kind !== "supersedes") return row(memory, joined(describe(memory), RELATIONS[kind]));
  const relation = memory.superseded_by === shown.id ? "outdated by this one" : "outdates this one";
  return row(memory, joined(whenAndWho(memory), relation));
}

// Only the address opens and closes the panel, so an answer that comes late cannot reopen it.
function followPlace() {
  clearEditor();
  byId("detail-body").hidden = true;
  if (place.memory) {
    if (!dialog.open) refocusPage = rememberFocus();
    dialog.showModal();
    byId("detail-title").focus();
  } else if (dialog.open) {
    dialog.close();
    refocusPage();
  }
  dismiss();
  dismiss(dialog);
  load();
}

const close = () => go({ memory: "" });

watch([...SCOPE, "memory"], followPlace);
byId("close").addEventListener("click", close);
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || !dialog.open) return;
  event.preventDefault();
  close();
});
// A phone's back gesture closes the panel without a key.
dialog.addEventListener("close", () => dialog.open || !place.memory || close() || dialog.showModal());
