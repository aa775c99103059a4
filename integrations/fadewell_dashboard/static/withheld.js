// What is stored but never told, to be restored or erased.

import { erase, restore } from "./changes.js";
import { byId, element, fill, joined } from "./dom.js";
import { getPage, pagedLoader } from "./paging.js";
import { action, dayOf, entry, whenAndWho, wordsOf } from "./widgets.js";

const NONE = "Nothing is withheld. What the user asks to have forgotten, and what you reject, shows here.";
const REASONS = {
  "asked to forget": "the user asked to forget this",
  "told of what was to be forgotten": "it went with something that was to be forgotten",
  rejected: "rejected as wrong",
};

pagedLoader(byId("withholdings"), () => getPage("withholdings"), ({ withholdings }) =>
  fill(byId("withholdings"), withholdings.map(withheld), NONE),
);

function withheld({ memory, reason, erases_at }) {
  const fate = erases_at ? `will be erased on ${dayOf({ at: erases_at })}` : "kept until you erase it";
  const note = element("small", "quiet", joined(whenAndWho(memory), REASONS[reason] ?? reason, fate));
  return entry(memory, wordsOf(memory), note, [
    action("Restore", memory, () => restore(memory, "withheld")),
    action("Erase", memory, () => erase(memory), "danger"),
  ]);
}
