// Counts, the spread of levels, and what fades next.

import { get, oneAtATime } from "./api.js";
import { byId, counted, fill } from "./dom.js";
import { row, showLegend, showShares } from "./widgets.js";

export const refreshOverview = oneAtATime(document.querySelector("aside"), async () => {
  const { stats, weakest } = await get("overview");
  byId("counts").textContent = [
    counted(stats.total, "memory", "memories"),
    ...["pinned", "dormant", "superseded"].map((name) => counted(stats[name], name, name)),
  ].join(" · ");
  showShares(byId("levels"), stats.levels, stats.total);
  showLegend(byId("levels-legend"), stats.levels);
  fill(byId("weakest"), weakest.map((memory) => row(memory)), "Nothing is fading.");
});
