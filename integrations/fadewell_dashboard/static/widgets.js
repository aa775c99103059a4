// The pieces that several views share.

import { button, element, joined } from "./dom.js";
import { excerptWith, fromMatch, splitAtWords } from "./excerpts.js";
import { onPress } from "./loading.js";
import { go } from "./place.js";

const QUOTED_CHARS = 160;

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

// An excerpt, with the words that no longer count struck out, and those of a query marked.
export function wordsOf({ text, withheld, outdated }, query = "") {
  const marked = (words) =>
    splitAtWords(words, query).map(([piece, isMatch]) => (isMatch ? element("mark", "", piece) : piece));
  const pieces = excerptWith(text, [...withheld, ...outdated], query);
  return pieces.flatMap(([words, isStruck]) => (isStruck ? element("s", "", ...marked(words)) : marked(words)));
}

// A memory with a line about it, and buttons. Its words open its panel.
export function entry(memory, words, note, actions) {
  const asked = memory.question && element("small", "quiet", "Asked “", element("bdi", "", memory.question), "”");
  const pinned = memory.pinned ? [element("span", "chip full", "pinned")] : [];
  const said = opener(memory, "said", element("bdi", "", ...words), ...pinned);
  return element("li", "entry", element("div", "about", asked || "", said, note), element("div", "actions", ...actions));
}

export function action(label, memory, task, className = "") {
  const made = element("button", className, label);
  made.dataset.key = `${label.replace("Unpin", "Pin")} ${memory.id}`;
  made.ariaLabel = `${label}: ${fromMatch(memory.text)}`;
  onPress(made, task);
  return made;
}

// Another memory's words, as they bear on `subject`.
export function quotation(quoted, lead, subject) {
  const words = element("bdi", "", fromMatch(quoted.text, subject.text, QUOTED_CHARS));
  const made = opener(quoted, "quotation quiet", `${lead} “`, words, "”");
  made.dataset.key = `quotation ${subject.id}`;
  return made;
}

export function row(memory, note = describe(memory), query = "") {
  const gauge = element("span", `gauge ${memory.level}`);
  gauge.style.setProperty("--share", memory.strength);
  const words = element("span", "words", element("bdi", "", ...wordsOf(memory, query)));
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
