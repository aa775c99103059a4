// Each view ties itself to the page as it is imported.

import { refreshAll } from "./api.js";
import "./detail.js";
import { byId } from "./dom.js";
import "./listing.js";
import "./overview.js";
import { followAddress, place } from "./place.js";
import "./preview.js";
import "./profile.js";
import { loadScopes } from "./scopes.js";

// Not links, since the address's # holds what is on show.
for (const jump of byId("jumps").children) {
  jump.addEventListener("click", () => {
    byId(jump.value).closest("section").scrollIntoView();
    byId(jump.value).focus();
  });
}
byId("retry").addEventListener("click", refreshAll);
document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
followAddress();
if (!place.user) loadScopes();
