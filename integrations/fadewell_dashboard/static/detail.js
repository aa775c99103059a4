// The panel for one memory: what still holds of it, its curve, its history and its neighbours.

import { get, loader } from "./api.js";
import { drawCurve } from "./curve.js";
import { byId, element, fill, joined, rememberFocus } from "./dom.js";
import { clearEditor, showInEditor } from "./editor.js";
import { SCOPE, go, place, watch } from "./place.js";
import { dismiss } from "./problems.js";
import { describe, marks, row, whenAndWho } from "./widgets.js";

const RELATIONS = {
  conversation: "next to it in the conversation",
  entity: "shares a name",
  similar: "similar",
};

const dialog = byId("detail");
const ask = () => place.memory && get("detail", { id: place.memory });
const load = loader(dialog, ask, (answer, another) => answer && !another && show(answer));
let refocusPage;

function show({ memory, source, curve, days_ahead, history, links }) {
  byId("detail-body").hidden = false;
  byId("detail-title").textContent = memory.type === "profile" ? "Profile entry" : "Memory";
  const fidelity = `${memory.level}, strength ${memory.strength.toFixed(2)}`;
  byId("facts").textContent = joined(describe(memory), fidelity, memory.thread, ...memory.tags, memory.key);
  byId("dormant").hidden = memory.state !== "dormant";
  showOutdated(memory, history.find(({ id }) => id === memory.id));
  byId("withheld").hidden = !memory.withholds;
  strikeOut(byId("withheld-parts"), memory.withheld_parts);
  showInEditor(memory);
  byId("taken-from").hidden = !source;
  fill(byId("source"), source ? [row(source)] : [], "");
  drawCurve(byId("curve"), curve, days_ahead);
  const versions = history.length > 1 ? history : [];
  fill(byId("history"), versions.map((each) => versionRow(each, memory)), "No other versions.");
  fill(byId("links"), links.map((link) => neighbourRow(link, memory)), "No neighbours.");
}

function showOutdated(memory, version) {
  byId("outdated").hidden = !version.outdated;
  if (!version.outdated) return;
  const parts = version.in_part ? memory.outdated_parts : [];
  byId("ending").textContent = `${ending(version)}.${parts.length ? " What no longer holds:" : ""}`;
  strikeOut(byId("outdated-parts"), parts);
}

function strikeOut(list, parts) {
  list.replaceChildren(...parts.map((part) => element("li", "", element("s", "", part))));
}

const ending = ({ ended, in_part, reason }) =>
  `${in_part ? "Outdated in part" : "Ended"}${ended ? ` on ${ended}` : ""}: ${reason}`;

function versionRow(version, shown) {
  const item = row(version, version.outdated ? ending(version) : marks(version) || "Holds now");
  item.firstChild.ariaCurrent = String(version.id === shown.id);
  return item;
}

function neighbourRow({ kind, memory }, shown) {
  if (kind !== "supersedes") return row(memory, joined(describe(memory), RELATIONS[kind]));
  const relation = memory.successor === shown.id ? "outdated by this one" : "outdates this one";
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
