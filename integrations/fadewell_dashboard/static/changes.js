// What a person can do to a memory, in a list or in its panel. All but `erase` name the revision that
// was on show. One that asks first returns false if the answer was no.

import { memoryRoute, send } from "./api.js";
import { announce } from "./messages.js";

const REJECT = "Reject this as wrong? The model will no longer be told it. You can restore it under Withheld.";
const FORGET_ENTRY = "Forget this entry? Its words are erased from the memory that it came from. This cannot be undone.";
const FORGET = "Forget this memory, its earlier versions and the profile entries taken from it? This cannot be undone.";
const ERASE = "Erase the withheld words for good? This cannot be undone.";

export async function togglePin({ id, revision, pinned }) {
  await send("PATCH", memoryRoute(id), { pinned: !pinned, if_revision: revision });
  announce(pinned ? "Unpinned." : "Pinned. It goes into every prompt that has room.");
}

// `only` is "ended" or "withheld". Returns the memory that holds again.
export async function restore({ id, revision }, only) {
  const restored = await send("POST", memoryRoute(id, "/restore"), undefined, { only, if_revision: revision });
  announce("Restored.");
  return restored;
}

// What the entry had ended holds again.
export const reject = (entry) =>
  remove(entry, REJECT, "Rejected. Its words are now under Withheld.", { keep_earlier: true });

export const forget = (memory) => remove(memory, memory.type === "profile" ? FORGET_ENTRY : FORGET, "Forgotten.");

export async function erase({ id }) {
  if (!confirm(ERASE)) return false;
  const { erased } = await send("DELETE", memoryRoute(id, "/withheld"));
  announce(erased ? "Erased." : "Nothing was erased, since those words are no longer withheld.");
  return erased > 0;
}

async function remove({ id, revision }, question, outcome, query) {
  if (!confirm(question)) return false;
  await send("DELETE", memoryRoute(id), undefined, { ...query, if_revision: revision });
  announce(outcome);
  return true;
}
