// Each view ties itself to the page as it is imported.

import { refreshAll, request } from "./api.js";
import "./detail.js";
import { byId } from "./dom.js";
import "./listing.js";
import "./overview.js";
import { adjust, followAddress, place } from "./place.js";
import "./preview.js";
import { attempt } from "./problems.js";
import "./profile.js";
import "./scopes.js";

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
// With no user in the address, show the one that the server was started for.
if (!place.user) attempt(async () => adjust(await request("start.json")));
