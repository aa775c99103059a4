// What no longer holds, each with the words that ended it.

import { restore } from "./changes.js";
import { byId, element, fill, joined } from "./dom.js";
import { getPage, pagedLoader } from "./paging.js";
import { action, dayOf, entry, quotation } from "./widgets.js";

const NONE = "Nothing has ended. What the user finishes, changes or takes back shows here.";

pagedLoader(byId("endings"), () => getPage("endings"), ({ endings }) => fill(byId("endings"), endings.map(ended), NONE));

function ended(ending) {
  const { memory, words, reason, by } = ending;
  const why = joined(reason[0].toUpperCase() + reason.slice(1), dayOf(ending));
  const cause = by ? quotation(by, `${why} · by`, memory) : element("small", "quiet", why);
  const undo = reason === "expired" ? [] : [action("Restore", memory, () => restore(memory, "ended"))];
  return entry(memory, [element("s", "", words)], cause, undo);
}
