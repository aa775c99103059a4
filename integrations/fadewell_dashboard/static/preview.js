// The context for a question, a budget and a day.

import { get, oneAtATime } from "./api.js";
import { byId, counted, element, fill } from "./dom.js";
import { LEVELS, chip, describe, opener, showLegend, showShares } from "./widgets.js";

let levelsBefore = new Map();

const load = oneAtATime(byId("preview"), async () => {
  const budget = byId("budget").valueAsNumber;
  const asked = { q: byId("question").value, budget, days: byId("days").value };
  show(await get("preview", asked), budget);
});

export function refreshPreview() {
  const days = byId("days").valueAsNumber;
  byId("budget-shown").textContent = byId("budget").valueAsNumber.toLocaleString("en");
  byId("days-shown").textContent = days ? `in ${counted(days, "day")}` : "today";
  return load();
}

function show({ items, text, tokens }, budget) {
  // By date and not by rank, so that a card stays in its place while its level changes.
  const place = ({ memory }) => memory.day + memory.id;
  items.sort((one, other) => place(other).localeCompare(place(one)));
  fill(byId("cards"), items.map(card), "Nothing is relevant, or nothing fits this budget.");
  levelsBefore = new Map(items.map((item) => [item.memory.id, item.level]));

  const weights = perLevel(items, (item) => item.tokens);
  const total = items.reduce((sum, item) => sum + item.tokens, 0);
  showShares(byId("meter"), weights, tokens && (total * budget) / tokens);
  showLegend(byId("meter-legend"), perLevel(items, () => 1));
  byId("used").textContent = `${tokens.toLocaleString("en")} of ${counted(budget, "token")}`;
  byId("block").textContent = text;
}

function perLevel(items, amount) {
  const sums = Object.fromEntries(LEVELS.map((level) => [level, 0]));
  for (const item of items) sums[item.level] += amount(item);
  return sums;
}

function card(item) {
  const { memory, level } = item;
  const changed = (levelsBefore.get(memory.id) ?? level) !== level;
  const heading = element("span", "heading", chip(level));
  heading.append(element("small", "quiet", describe(memory)));
  heading.append(element("small", "cost", counted(item.tokens, "token")));
  const body = element("bdi", "body", ...wordsOf(item));
  return element("li", "", opener(memory, `card ${level}${changed ? " changed" : ""}`, heading, body));
}

// The original with the kept sentences picked out, or the shown text where it is no excerpt.
function wordsOf({ memory, level, text }) {
  const dropped = (words) => element("span", "dropped", words);
  if (level === "full") return [memory.text];
  if (level === "ghost") return [element("code", "", text), dropped(memory.text)];
  const pieces = [];
  let from = 0;
  for (const sentence of text.split(/(?<=[.!?])\s+|(?<=[。！？])|…/u)) {
    const kept = sentence.trim();
    const at = memory.text.indexOf(kept, from);
    if (at < 0) return [element("mark", "", text)];
    pieces.push(dropped(memory.text.slice(from, at)), element("mark", "", kept));
    from = at + kept.length;
  }
  return [...pieces, dropped(memory.text.slice(from))];
}

for (const id of ["question", "budget", "days"]) byId(id).addEventListener("input", refreshPreview);
