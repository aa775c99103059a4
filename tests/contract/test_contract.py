"""What the public API promises, whichever way the store is kept."""

import math
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta, timezone
from functools import partial

import pytest

from fadewell import InvalidInputError, ModelError, Note, NotFoundError, StorageError, Turn

FACTS = [
    "The greyhound sleeps on the sofa.",
    "The boiler was serviced in October.",
    "Rehearsals for the choir start at seven.",
    "The invoice for the roof is overdue.",
]
TRIP = [
    Turn("Ana", "I am allergic to peanuts.", id="1", role="user"),
    Turn("Bo", "Which ferry did you book with Marta?", id="2"),
    Turn("Ana", "The night ferry to Tallinn, with Marta.", id="3", role="user"),
]
BY_VECTORS_ALONE = {"without": ["keywords", "graph", "conversation"]}


@pytest.fixture(
    params=["sqlite+chroma", "sqlite+chroma-server", "postgres", "postgres+chroma-server"]
)
def backend(request):
    return request.param


@pytest.fixture
def open_bank(open_bank, backend, eager, request, caplog):
    location = request.getfixturevalue("url") if "postgres" in backend else None
    if "server" in backend:
        eager["chroma_url"] = request.getfixturevalue("chroma_server").url
    yield partial(open_bank, location, storage=eager)
    assert not [record for record in caplog.get_records("call") if "Chroma" in record.getMessage()]


def texts(memories):
    return [memory.text for memory in memories]


def found(user, query, **options):
    return [hit.memory.text for hit in user.search(query, **options)]


def test_vectors_find_a_memory_that_shares_no_word(open_bank, backend, chroma_answers):
    bank = open_bank(search=BY_VECTORS_ALONE)
    (ana := bank.user("ana")).add_notes(map(Note, FACTS))
    bank.flush()
    assert found(ana, "dog resting")[0] == FACTS[0]
    assert chroma_answers == ([len(FACTS)] if "chroma" in backend else [])


def test_keywords_find_a_memory_without_vectors(open_bank):
    ana = open_bank(search={"without": ["vectors", "graph"]}).user("ana")
    ana.add_notes(map(Note, [*FACTS, "Mã đơn hàng là ZX-4471."]))
    assert found(ana, "overdue invoices")[0] == FACTS[3]
    assert found(ana, "zx-4471 & 'đơn' | !hàng:*")[0] == "Mã đơn hàng là ZX-4471."


def test_a_memory_comes_back_exactly_after_reopening(open_bank, clock):
    odd = "a\0b \1\1\2\0\1 \\0 %s ? $1 '; \x1b[31m 𝄞 Hà Nội"
    at = (clock() - timedelta(microseconds=123_457)).astimezone(timezone(timedelta(hours=7)))
    metadata = {odd: [odd, 0.1 + 0.2, 2**70, None], "nested": {"tiny": 5e-324}}
    with open_bank() as bank:
        user = bank.user(odd, odd)
        saved = user.remember(odd, "strategy", 9, [odd], metadata, at, pinned=True, fades=False)
        [turn] = user.add_turns([Turn(odd, odd, id=odd)], odd)
    [user] = open_bank().users()
    memory, said = user.get(saved.id), user.get(turn.id)
    assert {user.user_id, user.namespace, memory.text, *memory.tags} == {odd}
    assert {said.speaker, said.thread, said.source_id} == {odd}
    assert (memory.kind, memory.priority, memory.pinned, memory.fades) == (
        "strategy",
        9,
        True,
        False,
    )
    assert (memory.metadata, memory.at.isoformat()) == (metadata, at.isoformat())
    assert user.memories(tags=[odd], metadata={"nested": {"tiny": 5e-324}}) == [memory]
    assert user.memories(tags=["a"]) == []


def test_facts_are_reinforced_superseded_updated_and_restored(ana, clock):
    old = ana.remember("I live in Hanoi.")
    assert ana.remember("I live in Hanoi.").action == "reinforced"
    before = clock()
    clock.advance(days=1)
    new = ana.remember("I live in Paris.")
    assert (new.action, new.replaced) == ("superseded", (old.id,))
    assert found(ana, "Where do I live?")[0] == "I live in Paris."
    assert texts(ana.memories(as_of=before)) == ["I live in Hanoi."]
    assert [memory.id for memory in ana.history(new.id)] == [old.id, new.id]
    assert ana.restore(old.id).state == "active"
    assert ana.update(new.id, "I work in Lyon.", tags=["work"], pinned=True).pinned
    assert found(ana, "Lyon", tags=["work"]) == ["I work in Lyon."]
    assert "I live in Paris." in texts(ana.history(new.id))


def test_turns_are_stored_once_and_stay_forgotten(ana):
    saved = ana.add_turns(TRIP, "trip")
    assert {each.action for each in ana.add_turns(TRIP, "trip")} == {"unchanged"}
    unnamed = [Turn("Ana", "yes"), Turn("Bo", "Sure?"), Turn("Ana", "yes")]
    assert ana.add_turns(unnamed, "chat")[2].id == ana.add_turns(unnamed, "chat")[2].id
    assert any("peanuts" in text for text in texts(ana.profile()))
    assert ana.forget(saved[0].id) == 1
    assert ana.locate("trip", ["1", "2", "9"]) == {"1": None, "2": saved[1].id}
    assert not any("peanuts" in text for text in texts(ana.profile()))
    assert ana.forget_thread("trip") == 2
    assert ana.profile() == []
    ana.add_turns(TRIP, "trip")
    assert texts(ana.memories()) == ["yes", "Sure?", "yes"]
    assert not any("ferry" in text for text in found(ana, "ferry to Tallinn"))


def test_keyed_notes_are_replaced_and_long_ones_are_searched_throughout(ana):
    manual = " ".join(f"Step {n} tightens another bolt." for n in range(150))
    ana.add_notes([Note("A draft.", key="manual")])
    [saved] = ana.add_notes([Note(f"{manual} The spare key is under the fern.", key="manual")])
    assert (saved.action, ana.find("manual").id, ana.find("other")) == ("updated", saved.id, None)
    context = ana.context("Where is the spare key?", budget=120)
    assert "under the fern" in context.text
    assert context.tokens <= 120


def test_filters_and_paging(ana, clock):
    start = clock()
    for rank, (text, name) in enumerate(zip(FACTS, ["Zed", "alpha", "émile", "beta"], strict=True)):
        kind = "fact" if rank else "failure"
        ana.remember(text, kind, tags=[f"t{rank % 2}"], metadata={"rank": rank, "name": name})
        clock.advance(days=1)
    ana.add_turns(TRIP[1:], "trip")
    for filters, expected in [
        ({"kind": "failure"}, FACTS[:1]),
        ({"tags": ["t1"]}, FACTS[1::2]),
        ({"thread": "trip"}, texts(TRIP[1:])),
        ({"since": start + timedelta(1), "until": start + timedelta(2)}, FACTS[1:3]),
        ({"metadata": {"rank": {"$gte": 1, "$lt": 2.5}}}, FACTS[1:3]),
        ({"metadata": {"rank": {"$in": [0, 3], "$ne": 3}}}, FACTS[:1]),
        ({"metadata": {"name": {"$lt": "b"}}}, FACTS[:2]),
        ({"metadata": {"name": {"$in": []}}}, []),
    ]:
        assert texts(ana.memories(**filters)) == expected
        assert (
            set(expected[:1]) <= set(found(ana, (expected or FACTS)[0], **filters)) <= {*expected}
        )
    assert texts(ana.memories(limit=2, offset=2, newest_first=True)) == [FACTS[3], FACTS[2]]
    assert FACTS[0] not in found(ana, FACTS[0], exclude=[ana.memories()[0].id])


def test_memories_fade_sleep_and_are_recalled(bank, ana, clock):
    saved = ana.add_notes([*map(Note, FACTS), Note("Answer briefly.", pinned=True)])
    assert ana.later(20).get(saved[0].id).level == "ghost"
    assert ana.curve(saved[0].id)[-1].strength < ana.weakest(1)[0].strength
    clock.advance(days=60)
    assert bank.consolidate(dry_run=True).pruned == bank.consolidate().pruned == len(FACTS)
    assert texts(item.memory for item in ana.context().items) == ["Answer briefly."]
    assert found(ana, "When was the boiler serviced?", reinforce=False)[0] == FACTS[1]
    assert ana.recall(ana.get(saved[0].id).recall_key).state == "active"
    stats = ana.stats()
    assert (stats.total, stats.active, stats.dormant, stats.pinned) == (5, 2, 3, 1)


def test_pruning_can_delete_and_count_only_active_days(open_bank, clock):
    bank = open_bank(forgetting={"prune": "delete", "active_days_only": True})
    ana = bank.user("ana")
    ana.add_notes([Note(FACTS[0], "failure", priority=1), Note(FACTS[1], fades=False)])
    clock.advance(days=100)
    assert bank.consolidate().pruned == 0
    for _ in range(12):
        clock.advance(days=1)
        ana.remember(FACTS[1])
    assert texts(ana.memories()) == [FACTS[1]]


def test_the_graph_links_memories(ana, tmp_path):
    ids = [saved.id for saved in ana.add_turns(TRIP, "trip")]
    assert ids[1] in [link.memory.id for link in ana.links(ids[2])]
    assert set(ids) <= set(ana.graph())
    [path] = ana.export_graph(tmp_path / "graph.graphml")
    assert "Tallinn" in path.read_text()


def test_users_and_namespaces_are_apart(bank, ana):
    work, bo = bank.user("ana", "work"), bank.user("bo")
    secret = ana.remember("I live in Hanoi.")
    work.remember("I live in Oslo.")
    bo.remember("I live in Lima.")
    assert found(bo, "I live in Hanoi.") == ["I live in Lima."]
    for call in (bo.get, bo.recall, bo.forget, work.history):
        with pytest.raises(NotFoundError):
            call(secret.id)
    assert ana.erase() == 2
    assert [user.user_id for user in bank.users()] == ["bo"]
    assert found(ana, "Hanoi") == work.memories() == []
    assert found(bo, "Lima") == ["I live in Lima."]


def test_a_small_user_is_not_starved_by_a_large_one(open_bank):
    bank = open_bank(search=BY_VECTORS_ALONE)
    bank.user("large").add_notes(Note(f"A dog is resting, {n}.", key=str(n)) for n in range(150))
    bank.user("small").add_notes(map(Note, FACTS))
    bank.consolidate()
    assert found(bank.user("small"), "A dog is resting.")[0] == FACTS[0]
    assert len(found(bank.user("large"), "A dog is resting.", k=100)) == 100


def test_two_banks_and_their_threads_lose_and_repeat_nothing(open_bank):
    users = [open_bank().user("ana"), open_bank().user("ana")]

    def work(number):
        users[number % 2].remember(FACTS[0])
        users[number % 2].add_turns([TRIP[1], Turn("Bo", f"Crate {number}.", id=f"c{number}")])
        return found(users[1 - number % 2], f"Crate {number}.", k=10)

    with ThreadPoolExecutor(4) as threads:
        for number, hits in enumerate(threads.map(work, range(8))):
            assert f"Crate {number}." in hits
    assert [user.stats().total for user in users] == [10, 10]


class Letters:
    """A second embedding model, of another width."""

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [math.sqrt(text.lower().count(letter)) for letter in "abcdefghijklmnopqrstuvwxyz"]


def test_reindexing_moves_a_store_to_another_model(open_bank):
    with open_bank() as bank:
        bank.user("ana").add_notes(map(Note, FACTS))
        assert (bank.reindex(), bank.check()) == (0, [])
    bank = open_bank(embedder=Letters(), search=BY_VECTORS_ALONE)
    with pytest.raises(ModelError, match="reindex"):
        bank.user("ana").search("boiler")
    assert (bank.reindex(), bank.check()) == (len(FACTS), [])
    assert found(bank.user("ana"), FACTS[1])[0] == FACTS[1]


def test_files_and_code_come_in_and_an_export_restores_them(bank, ana, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "tax.py").write_text('def vat(net):\n    """Add the tax."""\n    return net * 1.2\n')
    (notes := tmp_path / "notes.txt").write_text(FACTS[0])
    assert ana.index_code(project).added
    assert bank.import_file(notes, user_id="ana").added == 1
    before = ana.memories()
    assert bank.export(tmp_path / "all.jsonl") == ana.erase() == len(before)
    bank.import_file(tmp_path / "all.jsonl")
    assert ana.memories() == before


async def test_async_calls_refusals_and_closing(bank, ana):
    saved = await ana.aremember(FACTS[0])
    with pytest.raises(InvalidInputError):
        await ana.aadd_notes([Note(FACTS[1]), Note(" ")])
    with pytest.raises(NotFoundError):
        await ana.aforget(saved.id, "m0")
    assert [hit.memory.id for hit in await ana.asearch("greyhound")] == [saved.id]
    bank.close()
    with pytest.raises(StorageError, match="closed"):
        ana.memories()
