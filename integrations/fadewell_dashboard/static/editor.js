// The form in a memory's panel. What the user has typed is never dropped or overwritten unasked.

import { memoryRoute, press, send } from "./api.js";
import { byId, joined } from "./dom.js";
import { adjust, beforeLeavingMemory, go } from "./place.js";
import * as removal from "./removal.js";
import { describe } from "./widgets.js";

const FIELDS = ["text", "priority"];

// The edit in the panel, or null. It holds:
//   base    the memory that the edit started from
//   latest  the memory as the server last showed it
//   clean   the fields' values before the edit
//   sent    their values in a save that is under way
let edit = null;
// Edits whose save failed after their panel was left, by the memory's id.
const rescued = new Map();

const typed = () => Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]));
const changedSince = (values) => FIELDS.filter((name) => byId(name).value !== values[name]);
const isUnsaved = () => edit !== null && changedSince(edit.sent ?? edit.clean).length > 0;
const say = (words) => byId("saved").replaceChildren(words);

export function showInEditor(memory) {
  if (edit?.sent) return;
  if (!isUnsaved() && rescued.has(memory.id)) resume(memory.id);
  if (!isUnsaved()) startFrom(memory);
  edit.latest = memory;

  const superseded = memory.state === "superseded";
  byId("text").readOnly = byId("priority").readOnly = superseded;
  byId("save").hidden = byId("pin").hidden = byId("overwrite").hidden = superseded;
  byId("pin").textContent = memory.pinned ? "Unpin" : "Pin";
  byId("restore").hidden = memory.state === "active" && !memory.reason && !memory.withheld.length;
  byId("reject").hidden = memory.type !== "profile";
  showConflict(memory);
}

function showConflict(theirs) {
  byId("conflict").hidden = theirs.revision === edit.base.revision;
  if (byId("conflict").hidden) return;
  byId("theirs").textContent = theirs.text;
  byId("their-facts").textContent = joined(describe(theirs), `priority ${theirs.priority}`);
}

export function clearEditor() {
  edit = null;
  say("");
}

function startFrom(memory) {
  // A text area rewrites line breaks, which must not count as an edit.
  const clean = { text: memory.text.replace(/\r\n?/g, "\n"), priority: String(memory.priority) };
  const kept = edit?.sent ? changedSince(edit.sent) : []; // Typed while the save was under way.
  for (const name of changedSince(clean)) if (!kept.includes(name)) byId(name).value = clean[name];
  edit = Object.assign(edit ?? {}, { base: memory, clean, sent: null });
}

function resume(id) {
  const { sent, ...rest } = rescued.get(id);
  rescued.delete(id);
  for (const name of FIELDS) byId(name).value = sent[name];
  edit = rest;
}

async function save(more = {}) {
  const mine = edit;
  if (mine.sent) return;
  const { id, revision } = mine.base;
  const values = { text: byId("text").value, priority: byId("priority").valueAsNumber };
  const changes = Object.fromEntries(changedSince(mine.clean).map((name) => [name, values[name]]));
  mine.sent = typed();
  say("Saving…");
  try {
    const saved = await send("PATCH", memoryRoute(id), { if_revision: revision, ...changes, ...more });
    if (edit !== mine) return;
    startFrom(saved);
    showInEditor(saved);
    say(isUnsaved() ? "Saved, but for what you have typed since." : "Saved.");
  } catch (error) {
    if (edit !== mine) {
      rescued.set(id, mine);
      throw new Error(`Your edit was not saved. Open the memory to find it again. ${error.message}`);
    }
    mine.sent = null;
    say(error.status === 409 ? "Not saved: the memory was changed elsewhere." : "Not saved.");
    if (error.status !== 409) throw error; // The reload that follows shows the other change.
  }
}

function pin() {
  if (isUnsaved() && !(byId("editor").reportValidity() && confirm("Save your edit as well?"))) return;
  return save({ pinned: !edit.latest.pinned });
}

function overwrite() {
  edit.base = edit.latest;
  byId("text").focus();
  return save();
}

function takeTheirs() {
  startFrom(edit.latest);
  showInEditor(edit.latest);
  say("");
  byId("text").focus();
}

// An earlier wording goes back into its memory, so the panel moves on to that one.
async function restore() {
  const mine = edit;
  const restored = await send("POST", memoryRoute(mine.base.id, "/restore"));
  if (edit !== mine) return;
  if (restored.id !== mine.base.id) go({ memory: restored.id });
  else if (restored.text === mine.base.text) mine.base = restored;
  byId("detail-title").focus();
  say("Restored.");
}

async function remove(askAndRemove) {
  const mine = edit;
  if (!(await askAndRemove(mine.base)) || edit !== mine) return;
  clearEditor();
  adjust({ memory: "" });
}

const reject = () => remove(removal.reject);
const forget = () => remove(removal.forget);

for (const [id, task] of Object.entries({ pin, overwrite, restore, reject, forget })) {
  byId(id).addEventListener("click", () => press(byId(id), task));
}
byId("take-theirs").addEventListener("click", takeTheirs);
byId("editor").addEventListener("input", () => edit.sent || say(""));
byId("editor").addEventListener("submit", (event) => {
  event.preventDefault();
  press(byId("save"), save);
});
beforeLeavingMemory(() => !isUnsaved() || confirm("Discard your unsaved edit?"));
window.addEventListener("beforeunload", (event) => {
  if (isUnsaved() || edit?.sent || rescued.size) event.preventDefault();
});
