// What the agent knows about the user: entries by topic, each with the words that it came from.

import { get, loader, memoryRoute, press, send } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { SCOPE, go, watch } from "./place.js";
import { reject } from "./removal.js";
import { dayOf, marks, opener, whenAndWho } from "./widgets.js";

const AT_FIRST = 4;
const AT_A_TIME = 20;
// For the topics whose name does not explain itself.
const TITLES = {
  instruction: "standing instructions",
  means: "limits",
  belonging: "belongings",
  todo: "to do",
};

let perTopic = AT_FIRST;

watch(SCOPE, () => {
  perTopic = AT_FIRST;
});
const load = loader(byId("profile"), () => get("profile", { per_topic: perTopic }), show);

function show(topics) {
  const none = "Nothing yet. What the user tells of themselves, such as a home or a diet, shows here.";
  fill(byId("topics"), topics.map(topic), none);
}

function topic({ topic: name, count, entries }) {
  const list = element("ul", "", ...entries.map(entry));
  const group = element("li", "topic", element("h3", "", TITLES[name] ?? name), list);
  if (count > entries.length) {
    const more = button("more", showMore, `${count - entries.length} more`);
    more.dataset.key = name;
    group.append(more);
  }
  return group;
}

function showMore() {
  perTopic += AT_A_TIME;
  load();
}

function entry({ memory, source }) {
  const { id, pinned } = memory;
  const action = (key, label, onClick) => {
    const made = button("", onClick, label);
    made.dataset.key = `${key} ${id}`;
    made.ariaLabel = `${label}: ${memory.text}`;
    return made;
  };
  const pin = (pressed) => press(pressed, () => send("PATCH", memoryRoute(id), { pinned: !pinned }));
  const actions = [
    action("correct", "Correct", () => go({ memory: id })),
    action("reject", "Reject", (pressed) => press(pressed, () => reject(memory))),
    action("pin", pinned ? "Unpin" : "Pin", pin),
  ];
  return element(
    "li",
    "entry",
    ...(memory.question ? [element("small", "quiet", element("bdi", "", memory.question))] : []),
    element("bdi", "", memory.text),
    source ? quotation(source, memory) : element("small", "quiet", dayOf(memory)),
    element("div", "actions", ...actions, element("small", "quiet", marks(memory))),
  );
}

function quotation(source, memory) {
  const saysNoMore = source.text.replace(/[.!。]$/, "") === memory.text;
  const words = saysNoMore ? [] : [": “", element("bdi", "", source.text), "”"];
  const made = opener(source, "source quiet", `From ${whenAndWho(source)}`, ...words);
  made.dataset.key = `source ${memory.id}`;
  return made;
}
