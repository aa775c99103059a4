// The paged, searchable list.

import { get, oneAtATime } from "./api.js";
import { byId, fill } from "./dom.js";
import { row } from "./widgets.js";

let page = 0;

export const refreshListing = oneAtATime(byId("listing"), async () => {
  const asked = { q: byId("search").value.trim(), state: byId("state").value, page };
  const { memories, more } = await get("memories", asked);
  if (!memories.length && page > 0) return turnTo(page - 1);
  fill(byId("memories"), memories.map((memory) => row(memory)), "No memories here.");
  byId("state").disabled = Boolean(asked.q);
  byId("page").textContent = `Page ${asked.page + 1}`;
  byId("previous").disabled = asked.page === 0;
  byId("next").disabled = !more;
});

export function turnTo(wanted) {
  page = Math.max(0, wanted);
  refreshListing();
}

for (const id of ["search", "state"]) byId(id).addEventListener("input", () => turnTo(0));
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
