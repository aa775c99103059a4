// Deleting for good. To reject an entry is to call it wrong, so that what it outdated holds again.

import { memoryRoute, send } from "./api.js";

const REJECT = "Reject this entry? Its words are withheld in the memory that it came from, where Restore brings them back.";
const FORGET_ENTRY = "Forget this entry? Its words are erased from the memory that it came from. This cannot be undone.";
const FORGET = "Forget this memory, its earlier versions and the profile entries taken from it? This cannot be undone.";

// Both return whether the user went through with it.
export const reject = (entry) => askAndDelete(entry, REJECT, { keep_earlier: true });
export const forget = (memory) => askAndDelete(memory, memory.type === "profile" ? FORGET_ENTRY : FORGET);

async function askAndDelete({ id }, question, query) {
  if (!confirm(question)) return false;
  await send("DELETE", memoryRoute(id), undefined, query);
  return true;
}
