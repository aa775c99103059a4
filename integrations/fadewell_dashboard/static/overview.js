// Counts, the spread of levels, and what fades next.

import { get } from "./api.js";
import { byId, counted, fill, joined } from "./dom.js";
import { loader } from "./loading.js";
import { SCOPE, watch } from "./place.js";
import { row, showLegend, showShares } from "./widgets.js";

const WEAKEST = 5;

loader(byId("counts"), () => get("stats"), (stats) => {
  const others = ["pinned", "withheld"].map((name) => counted(stats[name], name, name));
  byId("counts").textContent = joined(counted(stats.total, "memory", "memories"), ...others);
  showShares(byId("levels"), stats.levels, stats.total);
  showLegend(byId("levels-legend"), stats.levels);
  const stored = stats.total + stats.superseded + stats.withheld + stats.profile;
  document.body.classList.toggle("no-memories", stored === 0);
});

loader(byId("fading"), () => get("weakest"), (weakest) => {
  fill(byId("weakest"), weakest.slice(0, WEAKEST).map((memory) => row(memory)), "Nothing is fading.");
});

watch(SCOPE, () => {
  byId("counts").textContent = "";
  document.body.classList.remove("no-memories");
});
