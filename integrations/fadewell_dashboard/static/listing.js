// The paged, searchable list, and the form that adds to it.

import { get, loader, press, send } from "./api.js";
import { byId, fill } from "./dom.js";
import { SCOPE, adjust, bind, go, place, watch } from "./place.js";
import { row } from "./widgets.js";

const PAGE = 10;
const LEAST_SCORE = 0.33; // A search always finds something. Below this, it is not a match.
const OUTCOMES = {
  added: "Added.",
  reinforced: "That was known already, and is now stronger.",
  superseded: "Added, in place of an older memory.",
};

const load = loader(byId("listing"), ask, show);

async function ask() {
  const page = Math.max(0, Number.parseInt(place.page, 10) || 0);
  const [q, state] = [place.search.trim(), byId("state").value];
  const found = await find(q, state, page * PAGE, PAGE + 1); // One more tells whether a page follows.
  return { memories: found.slice(0, PAGE), more: found.length > PAGE, q, page };
}

async function find(query, state, offset, limit) {
  const only = state === "profile" ? { type: [state] } : state ? { state } : {};
  if (!query || state === "withheld") { // No search finds what is withheld.
    const { memories } = await get("memories", { ...only, offset, limit, newest_first: true, with_withheld: true });
    return memories.filter(({ text }) => text.toLowerCase().includes(query.toLowerCase()));
  }
  const asked = { ...only, query, k: offset + limit, min_score: LEAST_SCORE, reinforce: false };
  return (await send("POST", "search", asked)).slice(offset).map((hit) => hit.memory);
}

function show({ memories, more, q, page }, another) {
  if (!memories.length && page > 0) return another || adjust({ page: "0" });
  const filter = byId("state").selectedOptions[0]?.text ?? "Current";
  const none = q ? `No match for “${q}” under ${filter}.` : `No memories under ${filter}.`;
  fill(byId("memories"), memories.map((memory) => row(memory, undefined, q)), none);
  byId("page").textContent = `Page ${page + 1}`;
  pointAt(byId("previous"), page > 0, page - 1);
  pointAt(byId("next"), more, page + 1);
}

// A button that was really disabled would lose the focus on the last page.
function pointAt(button, exists, page) {
  button.ariaDisabled = String(!exists);
  button.onclick = () => exists && go({ page: String(page) });
}

async function add() {
  const [input, status] = [byId("new-text"), byId("added")];
  const text = input.value;
  status.textContent = "Adding…";
  try {
    status.textContent = OUTCOMES[(await send("POST", "memories", { text })).action];
  } catch (error) {
    status.textContent = "";
    throw error;
  }
  if (input.value === text) input.value = "";
  adjust({ search: "", state: "", page: "0" });
}

for (const name of ["search", "state"]) bind(name, { page: "0" });
watch(["search", "state", "page"], load);
watch(SCOPE, () => byId("added").replaceChildren());
byId("adding").addEventListener("submit", (event) => {
  event.preventDefault();
  press(byId("add"), add);
});
