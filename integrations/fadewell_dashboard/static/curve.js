// A memory's strength over time, coloured by level. What lies ahead is paler.

import { drawing } from "./dom.js";
import { dayOf } from "./widgets.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [32, 512, 18, 148];
const DAY = 86_400_000;
const DAYS_AHEAD = 45;

export function drawCurve(svg, curve) {
  const points = curve.map((point) => ({ ...point, at: Date.parse(point.at), day: dayOf(point) }));
  const [start, end] = [points[0].at, points.at(-1).at];
  const today = end - DAYS_AHEAD * DAY;
  const peak = Math.max(...points.map((point) => point.strength));
  const x = (at) => LEFT + ((RIGHT - LEFT) * (at - start)) / (end - start);
  const y = (strength) => BOTTOM - ((BOTTOM - TOP) * strength) / (peak || 1);

  const segments = points.slice(1).map((to, index) => {
    const from = points[index];
    const look = `trace ${from.level}${from.at >= today ? " ahead" : ""}`;
    return line(x(from.at), y(from.strength), x(to.at), y(to.strength), look);
  });
  const recalls = points
    .filter((point) => point.recalled)
    .map((point) => drawing("circle", { cx: x(point.at), cy: y(point.strength), r: 4 }));
  svg.replaceChildren(
    line(LEFT, BOTTOM, RIGHT, BOTTOM, "axis"),
    line(x(today), TOP - 4, x(today), BOTTOM, "axis"),
    ...segments,
    ...recalls,
    label(x(today), TOP - 8, "middle", "today"),
    label(LEFT - 7, TOP + 4, "end", peak.toFixed(1)),
    label(LEFT - 7, BOTTOM + 4, "end", "0"),
    label(LEFT, BOTTOM + 17, "start", points[0].day),
    label(RIGHT, BOTTOM + 17, "end", `${points.at(-1).day}, if never recalled`),
  );
}

const line = (x1, y1, x2, y2, look) => drawing("line", { x1, y1, x2, y2, class: look });
const label = (x, y, anchor, text) => drawing("text", { x, y, "text-anchor": anchor }, text);
