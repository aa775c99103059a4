// The paged, searchable list, and the form that adds to it.

import { send } from "./api.js";
import { byId, fill, joined } from "./dom.js";
import { press } from "./loading.js";
import { announce } from "./messages.js";
import { getPage, pagedLoader } from "./paging.js";
import { SCOPE, adjust, beforeLeaving, bind, go, place, watch } from "./place.js";
import { describe, row } from "./widgets.js";

const GUESSES = 5;
const LEAST_SCORE = 0.33; // A search by meaning always finds something. Below this, it is no guess.
// The choices that are not a state. Entries are listed only when their type is named.
const FILTERS = {
  pinned: { pinned: true, type: ["turn", "fact", "document", "extracted", "profile"] },
  profile: { type: ["profile"] },
};
const OUTCOMES = {
  added: "Added.",
  reinforced: "That was known already, and is now stronger.",
  superseded: "Added, in place of an older memory.",
  "not kept": "Not added: it is off the record, or on a topic that is never stored.",
};

const draft = byId("new-text");
const load = pagedLoader(byId("memories"), ask, show);

// Guesses follow only where the memories with the words leave room on the first page.
async function ask() {
  const [query, state] = [place.search.trim(), byId("state").value];
  const only = FILTERS[state] ?? { state: state || undefined };
  const found = await getPage("memories", { ...only, containing: query || undefined, newest_first: true });
  if (!query || found.page > 0 || !found.isLast || state === "withheld") return { ...found, query, hits: [] };
  const exclude = found.memories.map(({ id }) => id);
  const asked = { ...only, query, exclude, k: GUESSES, min_score: LEAST_SCORE, reinforce: false };
  return { ...found, query, hits: await send("POST", "search", asked) };
}

function show({ memories, hits, query }) {
  const filter = byId("state").selectedOptions[0]?.text ?? "Current";
  const none = query ? `No memory under ${filter} has “${query}”.` : `No memories under ${filter}.`;
  byId("listing-title").textContent = query ? `Memories with “${query}”` : "Memories";
  byId("adding").hidden = Boolean(query) && !draft.value;
  fill(byId("memories"), memories.map((memory) => row(memory, describe(memory), query)), none);
  byId("guessed").hidden = !hits.length;
  fill(byId("guesses"), hits.map(({ memory }) => row(memory, joined("guess", describe(memory)))), "");
}

async function add() {
  const text = draft.value;
  if (!text.trim()) throw new Error("Type something to remember first.");
  announce("Adding…");
  const { action } = await send("POST", "memories", { text });
  if (draft.value === text) draft.value = "";
  adjust({ view: "memories", search: "", state: "", page: "0" });
  announce(OUTCOMES[action]);
}

byId("search").addEventListener("input", () => place.view === "memories" || go({ view: "memories", page: "0" }));
for (const name of ["search", "state"]) bind(name, { page: "0" });
watch(["search", "state"], load);
byId("adding").addEventListener("submit", (event) => {
  event.preventDefault();
  press(byId("add"), add);
});
beforeLeaving(SCOPE, () => !draft.value.trim() || confirm("Discard the memory that you have typed but not added?"));
watch(SCOPE, () => {
  draft.value = "";
});
window.addEventListener("beforeunload", (event) => draft.value.trim() && event.preventDefault());
