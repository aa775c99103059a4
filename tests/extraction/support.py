import json

from fadewell import MemoryType, Turn
from fadewell.reading.labels import Bearing
from fadewell.reading.reader import Claim

YORK = ("i live in york", "I live in York.")
LEEDS = ("we moved to leeds", "I moved to Leeds.", "I live in York.")


def item(fact):
    """A dict, or else a quote, its wording, and perhaps the fact that it replaces."""
    keys = ("quote", "fact", "replaces")
    return fact if isinstance(fact, dict) else dict(zip(keys, fact, strict=False))


def reply(*facts_by_turn):
    return json.dumps({n: [*map(item, facts)] for n, facts in enumerate(facts_by_turn, start=1)})


class Model:
    """Gives those of its `facts` whose quote it is sent. `meanwhile` runs during the next call."""

    def __init__(self):
        self.facts, self.asked, self.meanwhile = [YORK, LEEDS], [], []

    def __call__(self, messages):
        self.asked.append(given := json.loads(messages[-1]["content"]))
        while self.meanwhile:
            self.meanwhile.pop()()
        said = [message["text"] for message in given["messages"].values()]
        return reply(
            *([fact for fact in self.facts if item(fact)["quote"] in text] for text in said)
        )


class ScriptedReader:
    """The trained reader, but it finds only the `claims` that it is given, by their words."""

    def __init__(self, trained):
        self._trained, self.version = trained, trained.version
        self.claims, self.bearings = {}, {}

    def read(self, given):
        readings = self._trained.read(given)
        return [self._scripted(*each) for each in zip(given.rows, readings, strict=True)]

    def _scripted(self, row, reading):
        if row.is_entry or reading.claims is None:
            return reading
        claims = tuple(
            Claim((start, start + len(words)), *labels)
            for words, labels in self.claims.items()
            if (start := row.text.find(words)) >= 0
        )
        return reading._replace(claims=claims, borrowed=())

    def bearing(self, later, earlier):
        likeliest = self.bearings.get((later, earlier), Bearing.APART)
        return {each: float(each == likeliest) for each in Bearing}

    def __getattr__(self, name):
        return getattr(self._trained, name)


def say(user, *texts, thread="chat", **more):
    return [saved.id for saved in user.add_turns([Turn("user", t, **more) for t in texts], thread)]


def extracted(user, state=None):
    return [m for m in user.memories(state=state) if m.type is MemoryType.EXTRACTED]


def facts(user):
    return [memory.text for memory in extracted(user)]
