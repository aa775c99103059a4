"""Random sequences of calls, held against a model of a few dictionaries."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from benchmarks.stress.workers import open_eagerly
from fadewell import Note, NotFoundError, SimulatedClock, Turn
from tests.conftest import START

SCOPES = [("a_b", "default"), ("a-b", "default"), ("a_b", "work")]

scopes = st.sampled_from(SCOPES)
lockers = st.integers(1, 5).map("Locker {} holds the ropes.".format)
floors = st.integers(1, 3).map("My desk is on floor {}.".format)
threads = st.sampled_from(["trip", "chat"])


class Shelf:
    """What one scope should hold."""

    def __init__(self):
        self.texts = {}  # Of current memories, by id.
        self.facts = set()
        self.keys = {}
        self.turns = {}  # Forgotten ones stay here.

    def fact_where(self, test):
        return next((i for i, text in self.texts.items() if i in self.facts and test(text)), None)


class Bank(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.clock = Path(tempfile.mkdtemp()), SimulatedClock(START)
        self.bank = open_eagerly(self.folder, clock=self.clock)
        self.shelves = {scope: Shelf() for scope in SCOPES}
        self.edits = 0

    def teardown(self):
        self.bank.close()
        shutil.rmtree(self.folder)

    def held(self):
        return [(scope, i) for scope, shelf in self.shelves.items() for i in shelf.texts]

    def pick(self, number):
        return self.held()[number % len(self.held())]

    @rule(scope=scopes, text=lockers | floors)
    def remember(self, scope, text):
        shelf = self.shelves[scope]
        same = shelf.fact_where(text.__eq__)
        outdated = not same and "desk" in text and shelf.fact_where(lambda old: "desk" in old)
        saved = self.bank.user(*scope).remember(text)
        assert saved.action == ("reinforced" if same else "superseded" if outdated else "added")
        assert saved.replaced == ((outdated,) if outdated else ())
        shelf.texts.pop(outdated, None)
        shelf.texts[same or saved.id] = text
        shelf.facts.add(saved.id)

    @rule(scope=scopes, key=st.sampled_from("pqr"), version=st.integers(1, 2))
    def put(self, scope, key, version):
        shelf, text = self.shelves[scope], f"Page {key}{version} of the manual"
        old = shelf.texts.get(shelf.keys.get(key))
        [saved] = self.bank.user(*scope).add_notes([Note(text, key=key)])
        assert saved.action == ("added" if not old else "unchanged" if old == text else "updated")
        assert not old or saved.id == shelf.keys[key]
        shelf.keys[key], shelf.texts[saved.id] = saved.id, text

    @rule(scope=scopes, thread=threads, length=st.integers(1, 6))
    def converse(self, scope, thread, length):
        shelf = self.shelves[scope]
        turns = [Turn("Ana", f"Line {thread}{n}", id=str(n)) for n in range(length)]
        results = self.bank.user(*scope).add_turns(turns, thread)
        for turn, saved in zip(turns, results, strict=True):
            if known := shelf.turns.get((thread, turn.id)):
                assert (saved.id, saved.action) == (known, "unchanged")
            else:
                shelf.turns[thread, turn.id], shelf.texts[saved.id] = saved.id, turn.text

    @precondition(held)
    @rule(number=st.integers(0, 99))
    def edit(self, number):
        scope, memory_id = self.pick(number)
        user, shelf = self.bank.user(*scope), self.shelves[scope]
        self.edits += 1
        before, shelf.texts[memory_id] = shelf.texts[memory_id], f"Revision r{self.edits}"
        user.update(memory_id, shelf.texts[memory_id])
        assert before in [version.text for version in user.history(memory_id)]

    @precondition(held)
    @rule(number=st.integers(0, 99))
    def forget(self, number):
        scope, memory_id = self.pick(number)
        user = self.bank.user(*scope)
        versions = user.history(memory_id)
        assert user.forget(memory_id) == 1
        del self.shelves[scope].texts[memory_id]
        for version in versions:
            with pytest.raises(NotFoundError):
                user.get(version.id)

    @precondition(held)
    @rule(number=st.integers(0, 99), call=st.sampled_from(["get", "recall", "update", "forget"]))
    def reach_across(self, number, call):
        owner, memory_id = self.pick(number)
        for scope in set(SCOPES) - {owner}:
            with pytest.raises(NotFoundError):
                getattr(self.bank.user(*scope), call)(memory_id)

    @precondition(held)
    @rule(number=st.integers(0, 99))
    def search(self, number):
        owner, memory_id = self.pick(number)
        for scope, shelf in self.shelves.items():
            user, query = self.bank.user(*scope), self.shelves[owner].texts[memory_id]
            found = {hit.memory.id for hit in user.search(query)}
            shown = {item.memory.id for item in user.context(query, budget=200).items}
            assert found | shown <= shelf.texts.keys()
            assert (memory_id in found) == (scope == owner)

    @rule(scope=scopes, thread=threads)
    def forget_thread(self, scope, thread):
        shelf = self.shelves[scope]
        gone = [shelf.texts.pop(i, None) for (name, _), i in shelf.turns.items() if name == thread]
        assert self.bank.user(*scope).forget_thread(thread) == sum(map(bool, gone))

    @precondition(lambda self: len(self.held()) > 8)
    @rule(scope=scopes)
    def erase(self, scope):
        own = [other for other in SCOPES if other[0] == scope[0]]
        assert self.bank.user(*scope).erase() == sum(len(self.shelves[s].texts) for s in own)
        self.shelves.update({other: Shelf() for other in own})

    @rule(days=st.sampled_from([0.1, 2, 90]), chore=st.sampled_from([None, "consolidate"]))
    def wait(self, days, chore):
        self.clock.advance(days)
        if chore:
            self.bank.consolidate()

    @precondition(held)
    @rule(lose_chroma=st.booleans())
    def reopen(self, lose_chroma):
        self.bank.close()
        if lose_chroma:
            shutil.rmtree(self.folder / "chroma", ignore_errors=True)
        self.bank = open_eagerly(self.folder, clock=self.clock)

    @invariant()
    def each_scope_holds_what_its_shelf_does(self):
        for scope, shelf in self.shelves.items():
            user = self.bank.user(*scope)
            assert {memory.id: memory.text for memory in user.memories()} == shelf.texts
            assert user.stats().total == len(shelf.texts)


TestBank = Bank.TestCase
TestBank.settings = settings(
    max_examples=10,
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
