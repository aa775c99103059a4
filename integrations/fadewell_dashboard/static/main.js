// Each view ties itself to the page as it is imported.

import { start } from "./commands.js";
import "./detail.js";
import { byId } from "./dom.js";
import "./ended.js";
import "./holds.js";
import "./listing.js";
import { refreshAll } from "./loading.js";
import "./overview.js";
import { followAddress } from "./place.js";
import "./preview.js";
import "./scopes.js";
import "./tabs.js";
import "./withheld.js";

byId("retry").addEventListener("click", refreshAll);
document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
window.addEventListener("popstate", () => followAddress(start));
followAddress(start);
