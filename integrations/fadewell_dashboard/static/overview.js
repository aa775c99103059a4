// Counts, the spread of levels, and what fades next.

import { get, loader } from "./api.js";
import { byId, counted, fill, joined } from "./dom.js";
import { SCOPE, watch } from "./place.js";
import { row, showLegend, showShares } from "./widgets.js";

const WEAKEST = 6;

loader(document.querySelector("aside"), () => Promise.all([get("stats"), get("weakest")]), show);

function show([stats, weakest]) {
  byId("counts").textContent = joined(
    counted(stats.total, "memory", "memories"),
    ...["pinned", "dormant", "superseded", "withheld"].map((name) => counted(stats[name], name, name)),
  );
  showShares(byId("levels"), stats.levels, stats.total);
  showLegend(byId("levels-legend"), stats.levels);
  fill(byId("weakest"), weakest.slice(0, WEAKEST).map((memory) => row(memory)), "Nothing is fading.");
  const stored = stats.total + stats.superseded + stats.withheld + stats.profile;
  document.body.classList.toggle("no-memories", stored === 0);
}

watch(SCOPE, () => {
  byId("counts").textContent = "";
  document.body.classList.remove("no-memories");
});
