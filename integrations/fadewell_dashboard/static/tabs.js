// Which view is on show. The tabs are not links, since the address's # holds more than that.

import { byId } from "./dom.js";
import { go, place, watch } from "./place.js";

const tabs = [...byId("tabs").children];

function show() {
  const chosen = tabs.find(({ value }) => value === place.view) ?? tabs[0];
  for (const tab of tabs) {
    tab.ariaCurrent = String(tab === chosen);
    byId(`${tab.value}-view`).hidden = tab !== chosen;
  }
}

for (const tab of tabs) tab.addEventListener("click", () => go({ view: tab.value, search: "", page: "0" }));
watch(["view"], show);
show();
