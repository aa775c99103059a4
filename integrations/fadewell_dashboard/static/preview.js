// The context for a question, a budget and a day.

import { loader, send } from "./api.js";
import { byId, counted, element, fill } from "./dom.js";
import { compared, fromMatch } from "./excerpts.js";
import { bind, watch } from "./place.js";
import { LEVELS, chip, dayOf, describe, opener, showLegend, showShares } from "./widgets.js";

const SECTIONS = ["pinned", "profile", "recalled"];

let levelsBefore = new Map();

const load = loader(byId("preview"), ask, show);

async function ask() {
  const budget = byId("budget").valueAsNumber;
  const asked = { query: byId("question").value, budget, days_ahead: byId("days").valueAsNumber };
  return { ...(await send("POST", "context", { ...asked, reinforce: false })), budget };
}

function showSliders() {
  const days = byId("days").valueAsNumber;
  byId("budget-shown").textContent = byId("budget").valueAsNumber.toLocaleString("en");
  byId("days-shown").textContent = days ? `in ${counted(days, "day")}` : "today";
}

function show({ items, text, tokens, budget }) {
  const none = byId("question").value.trim()
    ? "No memory bears on this question, or none fits the budget."
    : "No memory is strong enough to show unasked, or none fits the budget.";
  fill(byId("cards"), items.sort(bestFirst).map(card), none);
  levelsBefore = new Map(items.map((item) => [item.memory.id, item.level]));

  const weights = perLevel(items, (item) => item.tokens);
  const total = items.reduce((sum, item) => sum + item.tokens, 0);
  showShares(byId("meter"), weights, tokens && (total * budget) / tokens);
  showLegend(byId("meter-legend"), perLevel(items, () => 1));
  byId("used").textContent = `${tokens.toLocaleString("en")} of ${counted(budget, "token")}`;
  byId("block").textContent = text;
}

// Hits by their score. The rest by section and date, so that they stay in place while they fade.
function bestFirst(one, other) {
  const age = ({ memory }) => dayOf(memory) + memory.id;
  return (
    (other.score ?? -1) - (one.score ?? -1) ||
    SECTIONS.indexOf(one.section) - SECTIONS.indexOf(other.section) ||
    age(other).localeCompare(age(one))
  );
}

function perLevel(items, amount) {
  const sums = Object.fromEntries(LEVELS.map((level) => [level, 0]));
  for (const item of items) sums[item.level] += amount(item);
  return sums;
}

function card(item, index) {
  const { memory, level, section, score } = item;
  const changed = (levelsBefore.get(memory.id) ?? level) !== level;
  const heading = element("span", "heading", chip(level));
  const match = score !== null && `${index ? "match" : "best hit"} ${score.toFixed(2)}`;
  heading.append(element("small", "", element("b", "section", section), match ? ` · ${match}` : ""));
  heading.append(element("small", "cost", counted(item.tokens, "token")));
  const body = element("bdi", "body", ...wordsOf(item));
  const origin = element("small", "origin quiet", describe(memory));
  const look = `card ${level}${changed ? " changed" : ""}`;
  return element("li", "", opener(memory, look, heading, body, origin));
}

// The original, with the words that reach the model picked out.
function wordsOf({ memory, level, text }) {
  const dropped = (words) => element("span", "dropped", words);
  if (level === "ghost") return [element("code", "", text), dropped(fromMatch(memory.text))];
  if (text === memory.text) return [text];
  return compared(memory.text, text).map(([words, isKept]) => (isKept ? element("mark", "", words) : dropped(words)));
}

function follow() {
  showSliders();
  load();
}

for (const name of ["question", "budget", "days"]) bind(name);
for (const slider of ["budget", "days"]) byId(slider).addEventListener("input", follow);
watch(["question", "budget", "days"], follow);
showSliders();
