// Choosing the part of a long text that the page shows.

const CHARS = 400;
const AROUND = 60;
const LONGEST_COMPARED = 50_000;
const WORD = /([\p{L}\p{M}\p{N}_]+)[^\p{L}\p{M}\p{N}_\s]*/gu; // With the punctuation that follows it.

const wordsIn = (text) => [...text.matchAll(WORD)].map((match) => match[1]);
const longestFirst = (text) => wordsIn(text).sort((one, other) => other.length - one.length);

// From just before the query's longest word that the text has, or else from its start.
export const fromMatch = (text, query = "", chars = CHARS) =>
  excerptWith(text, [], query, chars).map(([words]) => words).join("");

// Such an excerpt as [words, whether they are in one of the parts]. With no match, it has the first part.
export function excerptWith(text, parts, query, chars = CHARS) {
  const spans = parts.map((part) => [text.indexOf(part), part.length]).filter(([at]) => at >= 0);
  const matches = longestFirst(query).map((word) => text.search(new RegExp(word, "iu")));
  const at = text.length <= 2 * AROUND ? 0 : (matches.find((at) => at >= 0) ?? spans[0]?.[0] ?? 0);
  const start = Math.max(text.lastIndexOf(" ", at - AROUND) + 1, at - 2 * AROUND); // It may have few spaces.
  const stop = Math.min(start + chars, text.length);
  const inner = spans.flatMap(([at, length]) => [at, at + length]).filter((cut) => start < cut && cut < stop);
  const cuts = [...new Set([start, ...inner, stop])].sort((one, other) => one - other);
  const isInPart = (cut) => spans.some(([at, length]) => at <= cut && cut < at + length);
  const pieces = cuts.slice(0, -1).map((cut, index) => [text.slice(cut, cuts[index + 1]), isInPart(cut)]);
  return [[start > 0 ? "…" : "", false], ...pieces, [stop < text.length ? "…" : "", false]];
}

// The text as [words, whether they are a word of the query, at the start of one of its own].
export function splitAtWords(text, query) {
  const words = longestFirst(query).join("|");
  const pieces = words ? text.split(new RegExp(`(?<!\\p{sc=Latin})(${words})`, "iu")) : [text];
  return pieces.map((piece, index) => [piece, index % 2 === 1]);
}

// The original as [words, whether they are shown]. A text that is no excerpt of it, such as an LLM's
// summary, is one piece.
export function compared(original, shown) {
  const words = [...original.slice(0, LONGEST_COMPARED).matchAll(WORD)];
  const runs = runsOf(wordsIn(shown), words.map((match) => match[1]));
  if (!runs.length) return [[shown, true]];
  const pieces = [];
  let done = 0;
  for (const [first, last] of runs) {
    const [start, stop] = [words[first].index, words[last].index + words[last][0].length];
    pieces.push(leftOut(original.slice(done, start)), [original.slice(start, stop), true]);
    done = stop;
  }
  return [...pieces, leftOut(original.slice(done))].filter(([text]) => text);
}

// Where the wanted words stand, in order, as [first, last]. Each run is the longest that leaves room
// for the words after it.
function runsOf(wanted, words) {
  const latest = [];
  for (let index = wanted.length - 1, at = words.length; index >= 0; index--) {
    at = latest[index] = at > 0 ? words.lastIndexOf(wanted[index], at - 1) : -1;
    if (at < 0) return [];
  }
  const runs = [];
  for (let index = 0, from = 0; index < wanted.length; ) {
    let [first, size] = [from, 0];
    for (let at = from; at <= latest[index]; at++) {
      let length = 0;
      while (index + length < wanted.length && words[at + length] === wanted[index + length]) length++;
      if (length > size) [first, size] = [at, length];
    }
    runs.push([first, first + size - 1]);
    [index, from] = [index + size, first + size];
  }
  return runs;
}

// A long stretch keeps only its two ends.
function leftOut(text) {
  if (text.length <= 3 * AROUND) return [text, false];
  return [`${text.slice(0, AROUND).replace(/ \S*$/, "")} … ${text.slice(-AROUND).replace(/^\S* /, "")}`, false];
}
