// Deleting for good. To reject an entry is to call it wrong, so that what it outdated holds again.

import { post } from "./api.js";

const REJECT = "Reject this entry? Its words are withheld in the memory that it came from, where Restore brings them back.";
const FORGET_ENTRY = "Forget this entry? Its words are erased from the memory that it came from. This cannot be undone.";
const FORGET = "Forget this memory, its earlier versions and the profile entries taken from it? This cannot be undone.";

// Both return whether the user went through with it.
export const reject = (entry) => askAndPost("reject", entry, REJECT);
export const forget = (memory) => askAndPost("forget", memory, memory.type === "profile" ? FORGET_ENTRY : FORGET);

async function askAndPost(route, { id }, question) {
  if (!confirm(question)) return false;
  await post(route, { id });
  return true;
}
