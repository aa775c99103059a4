// The form in a memory's panel. What the user has typed is never dropped or overwritten unasked.

import { memoryRoute, send } from "./api.js";
import * as changes from "./changes.js";
import { byId, joined } from "./dom.js";
import { onPress, press } from "./loading.js";
import { SCOPE, adjust, beforeLeaving, go } from "./place.js";
import { describe } from "./widgets.js";

const FIELDS = ["text", "priority"];

// The edit in the panel, or null. It holds:
//   base    the memory that the edit started from
//   latest  the memory as the server last showed it
//   clean   the fields' values before the edit
//   sent    their values in a save that is under way
//   refused whether the last button did nothing, since the memory had been changed elsewhere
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
  byId("restore").hidden = memory.state !== "dormant" && !memory.reason;
  byId("reject").hidden = memory.type !== "profile";
  showConflict(memory);
}

function showConflict(theirs) {
  byId("choices").hidden = theirs.revision === edit.base.revision;
  byId("conflict").hidden = byId("choices").hidden && !edit.refused;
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
  if (!byId("text").value.trim()) throw new Error("The text is blank. Type something, or use Forget to delete this memory.");
  const { id, revision } = mine.base;
  const values = { text: byId("text").value, priority: byId("priority").valueAsNumber };
  const edited = Object.fromEntries(changedSince(mine.clean).map((name) => [name, values[name]]));
  mine.sent = typed();
  mine.refused = false;
  say("Saving…");
  try {
    const saved = await send("PATCH", memoryRoute(id), { if_revision: revision, ...edited, ...more });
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
    explain(error, "Not saved");
  }
}

// After a conflict, the reload that follows shows the other change.
function explain(error, outcome) {
  edit.refused = error.status === 409;
  say(edit.refused ? `${outcome}: the memory was changed elsewhere.` : `${outcome}.`);
  if (!edit.refused) throw error;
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
  edit.refused = false;
  startFrom(edit.latest);
  showInEditor(edit.latest);
  say("");
  byId("text").focus();
}

// Makes a change to the memory on show. `then` gets its result, unless the panel has moved on.
async function change(make, failure, then) {
  const mine = edit;
  mine.refused = false;
  try {
    const result = await make(mine.latest);
    if (result && edit === mine) then(result);
  } catch (error) {
    if (edit !== mine) throw error;
    explain(error, failure);
  }
}

// An earlier wording goes back into its memory, so the panel moves on to that one.
function showRestored(restored) {
  if (restored.id !== edit.base.id) go({ memory: restored.id });
  else if (restored.text === edit.base.text) edit.base = restored;
  byId("detail-title").focus();
  say("Restored.");
}

function close() {
  clearEditor();
  adjust({ memory: "" });
}

const restore = (only) => change((memory) => changes.restore(memory, only), "Not restored", showRestored);
const TASKS = {
  pin,
  overwrite,
  restore: () => restore("ended"),
  release: () => restore("withheld"),
  erase: () => change(changes.erase, "Not erased", close),
  reject: () => change(changes.reject, "Not rejected", close),
  forget: () => change(changes.forget, "Not forgotten", close),
};

for (const [id, task] of Object.entries(TASKS)) onPress(byId(id), task);
byId("take-theirs").addEventListener("click", takeTheirs);
byId("editor").addEventListener("input", () => edit.sent || say(""));
byId("editor").addEventListener("submit", (event) => {
  event.preventDefault();
  press(byId("save"), save);
});
beforeLeaving([...SCOPE, "memory"], () => !isUnsaved() || confirm("Discard your unsaved edit?"));
window.addEventListener("beforeunload", (event) => {
  if (isUnsaved() || edit?.sent || rescued.size) event.preventDefault();
});
