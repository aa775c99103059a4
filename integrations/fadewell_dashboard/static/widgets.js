// The pieces that several views share.

import { button, element, joined } from "./dom.js";
import { fromMatch } from "./excerpts.js";
import { go } from "./place.js";

export const LEVELS = ["full", "summary", "essence", "ghost"];

export const chip = (level) => element("span", `chip ${level}`, level);

// A button that opens a memory's panel.
export function opener(memory, className, ...children) {
  const made = button(className, () => go({ memory: memory.id }), ...children);
  made.dataset.key = memory.id;
  return made;
}

export const dayOf = ({ at }) => at.slice(0, 10); // As it was where the user said it.

export const whenAndWho = (memory) => joined(dayOf(memory), memory.speaker ?? memory.kind);

export const endedInPart = ({ reason, valid_to }) => Boolean(reason && !valid_to);

export function marks(memory) {
  const { pinned, expired, state, reason, withheld } = memory;
  const validity = reason && (endedInPart(memory) ? "outdated in part" : "outdated");
  const partlyWithheld = withheld.length > 0 && state !== "withheld" && "withheld in part";
  return joined(pinned && "pinned", expired && "expired", state === "active" ? validity : state, partlyWithheld);
}

export const describe = (memory) => joined(whenAndWho(memory), marks(memory));

export function row(memory, note = describe(memory), query = "") {
  const gauge = element("span", `gauge ${memory.level}`);
  gauge.style.setProperty("--share", memory.strength);
  const words = element("span", "words", element("bdi", "", fromMatch(memory.text, query)));
  words.append(element("small", "quiet", note));
  const strength = element("span", "strength", gauge, memory.strength.toFixed(2));
  strength.title = "Strength";
  return element("li", "", opener(memory, "row", chip(memory.level), words, strength));
}

// The segments are kept between calls, so that their widths can glide.
export function showShares(bar, amounts, whole) {
  if (!bar.children.length) bar.append(...LEVELS.map((level) => element("span", level)));
  LEVELS.forEach((level, index) => {
    bar.children[index].style.setProperty("--share", amounts[level] / (whole || 1));
  });
}

export function showLegend(list, counts) {
  const count = (level) => element("b", "", counts[level].toLocaleString("en"));
  list.replaceChildren(...LEVELS.map((level) => element("li", level, count(level), ` ${level}`)));
}
