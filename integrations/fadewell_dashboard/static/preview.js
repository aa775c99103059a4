// The context for a question, a budget and a day.

import { memoryIfAny, send } from "./api.js";
import { byId, counted, element, fill, joined } from "./dom.js";
import { compared, fromMatch } from "./excerpts.js";
import { loader } from "./loading.js";
import { bind, watch } from "./place.js";
import { LEVELS, chip, dayOf, describe, opener, row, showLegend, showShares } from "./widgets.js";

const SECTIONS = ["pinned", "profile", "recalled"];
const MOST_PINS_NAMED = 30;

const load = loader(byId("preview-view"), ask, show);

// A later day is set beside today, to show what time does.
async function ask() {
  const [query, budget, days] = [byId("question").value, byId("budget").valueAsNumber, byId("days").valueAsNumber];
  const contextIn = (days_ahead) => send("POST", "context", { query, budget, days_ahead, reinforce: false });
  const [context, today] = await Promise.all([contextIn(days), days ? contextIn(0) : null]);
  const pins = await Promise.all(context.left_out.slice(0, MOST_PINS_NAMED).map(memoryIfAny));
  return { context, today, pins: pins.filter(Boolean), query, budget };
}

function showSliders() {
  const days = byId("days").valueAsNumber;
  byId("budget-shown").textContent = byId("budget").valueAsNumber.toLocaleString("en");
  byId("days-shown").textContent = days ? `in ${counted(days, "day")}` : "today";
}

function show({ context, today, pins, query, budget }) {
  const { items, text, tokens, left_out } = context;
  const none = query.trim()
    ? "No memory bears on this question, or none fits the budget."
    : "No memory is strong enough to show unasked, or none fits the budget.";
  items.sort(bestFirst);
  const changed = today ? changesBetween(today.items, items) : [];
  const same = items.filter(({ memory }) => !changed.some((each) => each.memory.id === memory.id));
  fill(byId("cards"), [...changed, ...same].map(card), none);
  byId("since-today").textContent = today ? summary(changed) : "";
  showLeftOut(left_out.length, pins, budget);

  const weights = perLevel(items, (item) => item.tokens);
  const total = items.reduce((sum, item) => sum + item.tokens, 0);
  showShares(byId("meter"), weights, tokens && (total * budget) / tokens);
  showLegend(byId("meter-legend"), perLevel(items, () => 1));
  byId("used").textContent = `${tokens.toLocaleString("en")} of ${counted(budget, "token")}`;
  byId("block").textContent = text;
  byId("block").scrollTop = 0;
}

function showLeftOut(count, pins, budget) {
  const which = count > pins.length ? ` The first ${pins.length} are:` : "";
  byId("left-out").hidden = !count;
  byId("left-out-count").textContent =
    `${counted(count, "pin is", "pins are")} left out, for lack of room in ${counted(budget, "token")}.${which}`;
  fill(byId("left-out-pins"), pins.map((memory) => row(memory)), "");
}

// The later items that differ from today's, and today's that are gone by then. Each has a `change`.
function changesBetween(today, later) {
  const differing = later.flatMap((item) => {
    const level = counterpart(item, today)?.level;
    return level === item.level ? [] : { ...item, change: level ? `${level} today` : "not shown today" };
  });
  const gone = today.filter((item) => !counterpart(item, later));
  return [...differing, ...gone.map((item) => ({ ...item, level: "gone", tokens: 0, change: `${item.level} today` }))];
}

// An entry and the memory that it is from stand in for each other.
const counterpart = ({ memory: { id, derived_from } }, items) =>
  items.find(({ memory }) => memory.id === id) ??
  items.find(({ memory }) => memory.id === derived_from || memory.derived_from === id);

function summary(changed) {
  if (!changed.length) return "The same memories show as today.";
  return `${counted(changed.length, "memory differs", "memories differ")} from today, if nothing is recalled until then.`;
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

function card(item) {
  const { memory, level, section, score, tokens, change } = item;
  const why = element("small", "", element("b", "section", section), score === null ? "" : ` · match ${score.toFixed(2)}`);
  const heading = element("span", "heading", chip(level), why, element("small", "cost", counted(tokens, "token")));
  const body = element("bdi", "body", ...wordsOf(item));
  const origin = element("small", "origin quiet", joined(describe(memory), change));
  return element("li", "", opener(memory, `card ${level}${change ? " changed" : ""}`, heading, body, origin));
}

// The original, with the words that reach the model picked out.
function wordsOf({ memory, level, text }) {
  const dropped = (words) => element("span", "dropped", words);
  if (level === "gone") return [dropped(fromMatch(memory.text))];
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
