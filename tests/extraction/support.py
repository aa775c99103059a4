import json

from fadewell import MemoryType, Turn

YORK = ("i live in york", "I live in York.")
LEEDS = ("we moved to leeds", "I moved to Leeds.", "I live in York.")


def reply(*facts_by_turn):
    """Each fact is a quote, its wording, and perhaps the fact that it replaces."""
    keys = ("quote", "fact", "replaces")
    lists = [[dict(zip(keys, fact, strict=False)) for fact in facts] for facts in facts_by_turn]
    return json.dumps(dict(enumerate(lists, start=1)))


class Model:
    """Gives those of its `facts` whose quote it is sent. `meanwhile` runs during the next call."""

    def __init__(self):
        self.facts, self.asked, self.meanwhile = [YORK, LEEDS], [], []

    def __call__(self, messages):
        self.asked.append(given := json.loads(messages[-1]["content"]))
        while self.meanwhile:
            self.meanwhile.pop()()
        said = [message["text"] for message in given["messages"].values()]
        return reply(*([fact for fact in self.facts if fact[0] in text] for text in said))


def say(user, *texts, thread="chat", **more):
    return [saved.id for saved in user.add_turns([Turn("user", t, **more) for t in texts], thread)]


def extracted(user, state=None):
    return [m for m in user.memories(state=state) if m.type is MemoryType.EXTRACTED]


def facts(user):
    return [memory.text for memory in extracted(user)]
