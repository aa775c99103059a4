import { attempt, get, setScope } from "./api.js";
import { openMemory } from "./detail.js";
import { byId } from "./dom.js";
import { refreshListing, turnTo } from "./listing.js";
import { refreshOverview } from "./overview.js";
import { refreshPreview } from "./preview.js";

function refresh() {
  refreshPreview();
  refreshListing();
  refreshOverview();
}

async function start() {
  const scopes = await get("scopes");
  const chooser = byId("scope");
  const choose = () => {
    setScope(scopes[chooser.selectedIndex]);
    turnTo(0);
    refreshPreview();
    refreshOverview();
  };
  for (const { user, namespace } of scopes) chooser.add(new Option(`${user} / ${namespace}`));
  chooser.addEventListener("change", choose);
  choose();
}

document.addEventListener("click", ({ target }) => {
  const id = target.closest("[data-memory]")?.dataset.memory;
  if (id) openMemory(id);
});
document.addEventListener("memories-changed", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
attempt(start);
