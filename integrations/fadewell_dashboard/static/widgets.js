// The pieces that several views share.

import { element } from "./dom.js";

export const LEVELS = ["full", "summary", "essence", "ghost"];

export const chip = (level) => element("span", `chip ${level}`, level);

// A button that opens a memory: main.js listens for clicks on `data-memory`.
export function opener(memory, className, ...children) {
  const button = element("button", className, ...children);
  button.dataset.memory = memory.id;
  return button;
}

export function describe(memory, ...more) {
  const state = memory.state === "active" ? memory.outdated && "outdated" : memory.state;
  const parts = [memory.day, memory.speaker ?? memory.kind, memory.pinned && "pinned", state];
  return [...parts, ...more].filter(Boolean).join(" · ");
}

export function row(memory, note) {
  const gauge = element("span", `gauge ${memory.level}`);
  gauge.style.setProperty("--share", memory.strength);
  const words = element("span", "words", element("bdi", "", memory.text));
  words.append(element("small", "quiet", describe(memory, note)));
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
