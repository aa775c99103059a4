"""Seeded sequences of telling, editing and taking back, and what must be true after each step."""

import os
import random

import pytest

from fadewell import Turn
from fadewell.agents.port import AgentPort
from fadewell.history.standing import settle

CLAUSES = [
    "I live in {town}.",
    "I moved to {town}.",
    "I work at {firm}.",
    "I am allergic to {food}.",
    "handed in my notice at {firm} lol.",
    "What is a good gift?",
    "I love {food}.",
]
WORDS = {
    "town": ["Hanoi", "Berlin", "Lisbon", "Madrid"],
    "firm": ["Lidl", "Bosch", "Siemens"],
    "food": ["sesame", "olives", "walnuts"],
}


class Life:
    def __init__(self, ana, clock, seed):
        self.ana, self.clock, self.rng = ana, clock, random.Random(seed)

    def words(self, most=3):
        values = {name: self.rng.choice(options) for name, options in WORDS.items()}
        return " ".join(self.rng.sample(CLAUSES, self.rng.randint(1, most))).format(**values)

    def one_of(self, memories):
        return self.rng.sample(memories, min(1, len(memories)))

    def say(self):
        self.ana.add_turns(
            [Turn("user", self.words())], str(self.clock()), wait=self.rng.random() < 0.7
        )

    def remember(self):
        self.ana.remember(self.words())

    def replace(self):
        for old in self.one_of(self.ana.memories() + self.ana.profile()):
            self.ana.remember(self.words(1), replaces=old.id)

    def edit(self):
        for memory in self.one_of(self.ana.memories()):
            self.ana.update(memory.id, f"{self.words(1)} {memory.text}")

    def correct(self):
        for entry in self.one_of(self.ana.profile()):
            self.ana.update(entry.id, self.words(1), pinned=self.rng.random() < 0.3)

    def take_back(self):
        for entry in self.one_of(self.ana.profile()):
            self.ana.forget(entry.id, keep_earlier=self.rng.random() < 0.5)
            assert entry.id not in [each.id for each in self.ana.profile()]

    def forget(self):
        for memory in self.one_of(self.ana.memories()):
            self.ana.forget(memory.id, keep_earlier=self.rng.random() < 0.5)

    def abandon(self):
        for turn in self.one_of(self.ana.memories(type="turn")):
            [edit] = self.ana.add_turns([Turn("user", self.words())], turn.thread)
            AgentPort(self.ana).abandon([turn.id], edit.id)

    def restore(self):
        gone = self.ana.memories(state=self.rng.choice(["superseded", "withheld"]))
        for memory in self.one_of(gone):
            restored = self.ana.restore(memory.id)
            assert restored.state == "active" or memory.withheld or restored.withheld

    def step(self):
        steps = [self.say] * 3 + [self.remember, self.replace, self.edit, self.correct]
        steps += [self.take_back, self.take_back, self.forget, self.abandon, self.restore]
        self.clock.advance(hours=self.rng.choice([0, 5]))
        self.rng.choice(steps)()


def check(ana):
    with ana.operation(after_queue=True).maintain() as tables:
        rows = {row.id: row for row in tables.memories.page(0, 10_000)}
        assert settle(tables, [row.seq for row in rows.values()]) == []
        links = tables.links.onto(row.seq for row in rows.values())
    assert {each for link in links for each in (link.source, link.claim)} <= {None, *rows}
    for row in rows.values():
        assert row.derived_from in {None, *rows}
        assert row.standing.successor != row.id
        if row.is_copy and row.source_span:
            assert rows[row.derived_from].text[slice(*row.source_span)] == row.text
    assert ana.stats().failing == 0
    for hit in ana.search("where do I live and work?", k=20, reinforce=False):
        assert hit.memory.text == rows[hit.memory.id].readable(rows[hit.memory.id].text)
        assert ("(outdated" in hit.text.splitlines()[0]) == (hit.memory.reason is not None)
        assert all(each.valid_to is None for each in hit.newer)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_what_is_kept_on_each_row_always_follows_from_its_links(ana, clock, seed):
    life = Life(ana, clock, seed)
    for _ in range(40):
        life.step()
        check(ana)
