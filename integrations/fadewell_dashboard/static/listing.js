// The paged, searchable list, and the form that adds to it.

import { get, loader, post, press } from "./api.js";
import { byId, fill } from "./dom.js";
import { SCOPE, adjust, bind, go, place, watch } from "./place.js";
import { row } from "./widgets.js";

const OUTCOMES = {
  added: "Added.",
  reinforced: "That was known already, and is now stronger.",
  superseded: "Added, in place of an older memory.",
};

const load = loader(byId("listing"), ask, show);

async function ask() {
  const page = Math.max(0, Number.parseInt(place.page, 10) || 0);
  const asked = { q: place.search.trim(), state: byId("state").value, page };
  return { ...(await get("memories", asked)), ...asked };
}

function show({ memories, more, q, page }, another) {
  if (!memories.length && page > 0) return another || adjust({ page: "0" });
  const filter = byId("state").selectedOptions[0]?.text ?? "Current";
  const none = q ? `No match for “${q}” under ${filter}.` : `No memories under ${filter}.`;
  fill(byId("memories"), memories.map((memory) => row(memory)), none);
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
    status.textContent = OUTCOMES[(await post("remember", { text })).action];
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
