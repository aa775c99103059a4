// Deleting for good. An entry is rejected as wrong, so that what it outdated holds again.

import { post } from "./api.js";

const REJECT = {
  label: "Reject",
  route: "reject",
  question: "Reject this entry for good? The words that it came from stay, until you forget them too.",
};
const FORGET = {
  label: "Forget",
  route: "forget",
  question: "Forget this memory, its earlier versions and the profile entries taken from it? This cannot be undone.",
};

export const removalOf = (memory) => (memory.type === "profile" ? REJECT : FORGET);

// Returns whether the user went through with it.
export async function askAndRemove(memory) {
  const { route, question } = removalOf(memory);
  if (!confirm(question)) return false;
  await post(route, { id: memory.id });
  return true;
}
