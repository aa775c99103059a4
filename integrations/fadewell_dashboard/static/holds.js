// What holds: the profile by topic, open items and notes.

import { get } from "./api.js";
import { reject, togglePin } from "./changes.js";
import { button, byId, element, fill } from "./dom.js";
import { loader } from "./loading.js";
import { SCOPE, go, watch } from "./place.js";
import { action, dayOf, entry, quotation, wordsOf } from "./widgets.js";

const AT_FIRST = 4;
const AT_A_TIME = 20;
const MOST_NOTES = 200; // The API's longest page. The rest are under Memories.
const OPEN_ITEMS = "todo";
// For the topics whose name does not explain itself.
const TITLES = { instruction: "standing instructions", means: "limits", belonging: "belongings" };

let shown = AT_FIRST; // Of each list.

watch(SCOPE, () => {
  shown = AT_FIRST;
});
const load = loader(byId("holds-view"), ask, show);

function ask() {
  const notes = { type: ["fact", "extracted", "document"], newest_first: true, limit: Math.min(shown, MOST_NOTES) };
  return Promise.all([get("profile", { per_topic: shown }), get("memories", notes)]);
}

function show([topics, notes]) {
  const open = topics.find(({ topic }) => topic === OPEN_ITEMS);
  const none = "Nothing yet. What the user tells of themselves, such as a home or a diet, shows here.";
  fill(byId("topics"), topics.filter((each) => each !== open).map(group), none);
  fill(byId("open-items"), open ? entriesOf(open) : [], "Nothing is open.");
  const rest = notes.next_offset !== null && shown < MOST_NOTES ? [more("notes", "More notes")] : [];
  const holding = notes.memories.filter(({ expired, pinned }) => pinned || !expired);
  fill(byId("notes"), [...holding.map(note), ...rest], "No notes.");
}

function group(topic) {
  const list = element("ul", "entries", ...entriesOf(topic));
  return element("li", "topic", element("h3", "", TITLES[topic.topic] ?? topic.topic), list);
}

function entriesOf({ topic, count, entries }) {
  const rest = count - entries.length;
  return [...entries.map(told), ...(rest ? [more(topic, `${rest} more`)] : [])];
}

function more(key, label) {
  const made = button("link", showMore, label);
  made.dataset.key = `more ${key}`;
  return element("li", "", made);
}

function showMore() {
  shown += AT_A_TIME;
  load();
}

function told({ memory, source }) {
  const saysMore = source && source.text.replace(/[.!。]$/, "") !== memory.text;
  const origin = saysMore ? quotation(source, `${dayOf(source)} · from`, memory) : element("small", "quiet", dayOf(memory));
  const rejection = action("Reject", memory, () => reject(memory));
  return entry(memory, wordsOf(memory), origin, [pin(memory), correction(memory), rejection]);
}

const note = (memory) =>
  entry(memory, wordsOf(memory), element("small", "quiet", dayOf(memory)), [pin(memory), correction(memory)]);

const pin = (memory) => action(memory.pinned ? "Unpin" : "Pin", memory, () => togglePin(memory));
const correction = (memory) => action("Correct", memory, () => go({ memory: memory.id }));
