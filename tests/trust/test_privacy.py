"""What is deleted is in no file, and what is stored is for its owner alone."""

import os

import pytest

from benchmarks.stress.workers import FORKS, open_eagerly
from fadewell import Chat, Note, NotFoundError, Turn
from fadewell.runtime.clock import DAY
from fadewell.storage import sqlite
from fadewell.text.digest import digest
from fadewell.text.terms import terms
from fadewell_langchain import FadewellStore
from tests.trust.support import (
    best,
    crates,
    eventually,
    files_holding,
    in_chroma,
    in_ledger,
    queued,
    texts,
)

WORD = "plumquartz77"
PLACE = "Zorblaxia"
LABELS = {"tags": [WORD], "metadata": {WORD: {"inner": [WORD]}}}
KEYWORD = f"{digest(terms(WORD)[0]):x}"[3:]  # The keyword index shares prefixes between tokens.


def a_fact(ana):
    saved = ana.remember(f"I live in {PLACE}. My code word is {WORD}. " * 3, **LABELS)
    return lambda: ana.forget(saved.id)


def a_queued_turn(ana):
    [saved] = ana.add_turns([Turn("user", f"I live in {PLACE}. {WORD}", **LABELS)], wait=False)
    return lambda: ana.forget(saved.id)


def a_user_with_queued_turns(ana):
    ana.add_turns([Turn("user", f"I live in {PLACE}. {WORD} {n}") for n in range(40)], wait=False)
    return ana.erase


def a_long_text(ana):
    saved = ana.remember(f"The tide rose over {PLACE} and hid the {WORD}. " * 300)
    return lambda: ana.forget(saved.id)


def an_edited_fact(ana):
    saved = ana.remember(f"My code word is {WORD}.", **LABELS)
    ana.update(saved.id, f"I live in {PLACE}.", tags=[], metadata={})
    ana.update(saved.id, "I have no code word.")
    return lambda: ana.forget(saved.id)


def an_outdated_fact(ana):
    old = ana.remember(f"I live in {PLACE}.", **LABELS)
    assert ana.remember("I moved to Porto.").replaced == (old.id,)
    return lambda: ana.forget(old.id)


def a_fact_that_outdated_a_turn(ana):
    [turn] = ana.add_turns([Turn("Ana", "I live in Porto and I have a dog.", role="user")])
    saved = ana.remember(f"I live in Paris, near {PLACE}.", **LABELS)
    assert ana.get(turn.id).outdated
    return lambda: ana.forget(saved.id)


def a_thread_with_a_profile(ana):
    turns = [
        Turn("Ana", f"I live in {PLACE}.", id=WORD, role="user", **LABELS),
        Turn(WORD, f"Is {PLACE} far away?"),
    ]
    saved = ana.add_turns(turns, thread=WORD)
    ana.update(saved[0].id, f"I live in {PLACE} and my name is {WORD}.")
    assert ana.profile("Ana")
    return lambda: ana.forget_thread(WORD)


def a_turn_whose_profile_entry_was_edited(ana):
    [saved] = ana.add_turns([Turn("Ana", f"I live in {PLACE}.", role="user")])
    ana.update(ana.profile()[0].id, f"I live in {PLACE}, near {WORD}.")
    return lambda: ana.forget(saved.id)


def a_whole_user(ana):
    a_fact(ana), a_thread_with_a_profile(ana)
    ana.add_notes([Note(f"About {WORD}.", key=WORD)])
    return ana.erase


SECRETS = [
    a_fact,
    a_long_text,
    an_edited_fact,
    an_outdated_fact,
    a_fact_that_outdated_a_turn,
    a_thread_with_a_profile,
    a_turn_whose_profile_entry_was_edited,
    a_whole_user,
    a_queued_turn,
    a_user_with_queued_turns,
]


def traces(folder):
    return files_holding(folder, WORD, PLACE, KEYWORD)


def let_jobs_wait(folder, days):
    in_ledger(folder, "UPDATE jobs SET due_at = due_at - ?", days * DAY)


@pytest.mark.parametrize("store", SECRETS)
def test_forgotten_text_is_in_no_file_even_before_closing(open_quick, folder, store):
    bank = open_quick()
    bank.user("bo").add_notes(crates(30))
    forget = store(bank.user("ana"))
    bank.user("bo").add_notes(crates(60, start=30))
    assert traces(folder)
    forget()
    assert not traces(folder)
    assert len(texts(bank.user("bo"))) == 60


def keep_reading(folder, reading, stop):
    with open_eagerly(folder) as bank:
        while not stop.is_set():
            bank.user("bo").search("crate")
            reading.set()


def test_it_is_gone_while_another_process_uses_the_store(open_quick, folder):
    bank, reading, stop = open_quick(), FORKS.Event(), FORKS.Event()
    bank.user("bo").add_notes(crates(30))
    (other := FORKS.Process(target=keep_reading, args=(folder, reading, stop))).start()
    try:
        assert reading.wait(120)
        for store in (a_fact, a_thread_with_a_profile, a_whole_user):
            store(bank.user(store.__name__))()
            assert not traces(folder)
    finally:
        stop.set()
        other.join()
    assert other.exitcode == 0


def test_an_erased_users_name_is_in_no_file(open_quick, folder):
    user = open_quick().user(WORD, PLACE)
    user.add_notes(crates(5))
    user.erase()
    assert not traces(folder)


def test_a_large_ledger_is_rewritten_on_closing(open_quick, folder, monkeypatch):
    monkeypatch.setattr(sqlite, "QUICK_REWRITE_BYTES", 0)
    with open_quick() as bank:
        a_fact(bank.user("ana"))()
        assert not files_holding(folder, WORD)
        assert "scrub" in queued(folder)
    assert not traces(folder)
    assert "scrub" not in queued(folder)


def replace_a_keyed_note(ana, clock):
    ana.add_notes([Note(f"{WORD} in {PLACE}", key="plan", **LABELS)])
    ana.add_notes([Note("No plan.", key="plan")])


def let_it_be_pruned(ana, clock):
    a_fact(ana)
    clock.advance(days=200)
    ana.search("anything")
    assert not texts(ana)


@pytest.mark.parametrize("then", ["closing", "a day"])
@pytest.mark.parametrize("delete", [replace_a_keyed_note, let_it_be_pruned])
def test_text_deleted_in_passing_goes_too(open_quick, folder, clock, delete, then):
    bank = open_quick(forgetting={"prune": "delete"}, writing={"profile": False})
    delete(bank.user("ana"), clock)
    if then == "closing":
        bank.close()
    else:
        let_jobs_wait(folder, days=1)
        bank.user("bo").add_turns([Turn("Bo", "The kayak is in the shed.")], wait=False)
        eventually(lambda: "scrub" not in queued(folder))
    assert not traces(folder)


def test_consolidate_leaves_no_trace_of_what_it_prunes(open_quick, folder, clock):
    bank = open_quick(forgetting={"prune": "delete"}, writing={"profile": False})
    a_fact(bank.user("ana"))
    clock.advance(days=200)
    assert bank.consolidate().pruned == 1
    assert not traces(folder)


@pytest.mark.parametrize("then", ["consolidate", "reindex", "a week"])
@pytest.mark.parametrize("erase", [False, True])
def test_a_forgotten_vector_leaves_chroma(open_quick, folder, erase, then):
    bank = open_quick()
    ana, bo = bank.user("ana"), bank.user("bo")
    bo.add_notes(crates(10))
    *_, saved = ana.add_notes([*crates(10), Note(WORD, key="secret")])
    bank.consolidate()
    with ana.operation().read() as tables:
        vector = tables.passages.first_vectors([tables.memories.get(saved.id).seq])[1].tobytes()
    assert files_holding(folder / "chroma", vector)
    with open_quick() as other:
        other.user("ana").erase() if erase else other.user("ana").forget(saved.id)
    if then == "a week":
        bank.flush()
        assert "tidy index" in queued(folder)
        let_jobs_wait(folder, days=7)
        bank.flush()
    else:
        getattr(bank, then)()
    assert not files_holding(folder, vector)
    assert in_chroma(bank, "bo") == 10


def test_chromas_files_hold_nothing_of_the_process_memory(open_quick, folder):
    bank = open_quick()
    for name in "abcdefgh":
        bank.user(name).add_notes([Note(f"{WORD} n{n} " * 30, key=str(n)) for n in range(8)])
    bank.consolidate()
    graphs = [path.read_bytes() for path in folder.glob("chroma/*/data_level0.bin")]
    assert len(graphs) == 8 and not any(map(any, graphs))
    assert not files_holding(folder / "chroma", WORD)


def shared_files(*folders):
    return [path for folder in folders for path in folder.rglob("*") if path.stat().st_mode & 0o077]


@pytest.fixture
def lax_umask():
    before = os.umask(0)
    yield
    os.umask(before)


@pytest.mark.parametrize("existed", [False, True])
def test_every_file_is_private(open_quick, folder, tmp_path, lax_umask, existed):
    if existed:
        folder.mkdir(0o777)
    bank = open_quick()
    for text in ("one", "two"):
        bank.user("ana").add_notes([*crates(10), Note(text, key="changing")])
        bank.user("ana").search("crate")
    bank.backup(tmp_path / "backup")
    assert in_chroma(bank)
    assert not shared_files(folder, tmp_path / "backup")
    assert folder.stat().st_mode & 0o777 == (0o777 if existed else 0o700)


def test_a_carelessly_copied_ledger_becomes_private(open_quick, folder):
    open_quick().close()
    (folder / "ledger.sqlite3").chmod(0o666)
    open_quick().user("ana").remember("The kayak is in the shed.")
    assert not shared_files(folder)


KEY = "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5qRs8t"
BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
PASTED = f"Use {KEY} or\n-----BEGIN PRIVATE" + f" KEY-----\n{BODY}\n-----END PRIVATE KEY-----"


def test_keys_in_turns_reach_neither_the_disk_nor_the_embedder(open_quick, folder, embedder):
    ana = open_quick().user("ana")
    [saved] = ana.add_turns([Turn("Ana", PASTED)])
    assert texts(ana) == ["Use [secret] or\n[secret]"]
    ana.update(saved.id, f"My key is {KEY}.")
    assert not files_holding(folder, KEY, BODY)
    assert KEY not in "".join(embedder.embedded)


ASKED = ["cant log in", "What is your password?", "Tr0ub4dor&3x", "Tr0ub4dor&3x is not it."]


def as_a_batch(user):
    user.add_turns([Turn(*each) for each in zip(["user", "assistant"] * 2, ASKED, strict=True)])


def as_a_history(user):
    history = [
        {"role": role, "content": text}
        for role, text in zip(["user", "assistant"] * 2, ASKED, strict=True)
    ]
    Chat(user, "t").prepare(history[:3])
    Chat(user, "t").record(history)


@pytest.mark.parametrize("say", [as_a_batch, as_a_history])
def test_a_password_that_was_asked_for_is_masked_and_its_replay_is_known(open_quick, folder, say):
    ana = (bank := open_quick()).user("ana")
    say(ana)
    say(ana)
    bank.flush()
    stored = sorted(memory.text for memory in ana.memories(type="turn"))
    assert stored == sorted([*ASKED[:2], "[secret]", "[secret] is not it."])
    assert not files_holding(folder, ASKED[2]) and ana.profile() == []


def test_a_lone_answer_is_masked_by_the_stored_question_and_may_be_retried(open_quick):
    ana = open_quick().user("ana")
    ana.add_turns([Turn("assistant", ASKED[1])])
    first, again = (ana.add_turns([Turn("Ana", ASKED[2])], wait=False)[0] for _ in range(2))
    assert (again.id, ana.get(first.id).text) == (first.id, "[secret]")


def test_masking_can_be_turned_off(open_quick):
    ana = open_quick(writing={"mask_secrets": False}).user("ana")
    ana.add_turns([Turn("Ana", PASTED)])
    assert texts(ana) == [PASTED]


@pytest.mark.parametrize(
    "names",
    [
        [("a_b",), ("a-b",)],
        [("Ana",), ("ana",)],
        [("ana",), ("ana ",)],
        [("a\0b",), ("a\0c",)],
        [("é",), ("e\u0301",)],
        [("%",), ("../x",)],
        [("a", "b/c"), ("a/b", "c")],
        [("ana", "work"), ("ana", "home")],
    ],
)
def test_similar_names_share_nothing(open_quick, names):
    bank = open_quick()
    users = [bank.user(*name) for name in names]
    ids = [user.remember(f"Locker {n} holds the ropes.").id for n, user in enumerate(users)]
    for user, own, other in zip(users, ids, reversed(ids), strict=True):
        assert [hit.memory.id for hit in user.search("locker ropes")] == [own]
        for reach in (user.get, user.recall, user.history, user.links, user.restore, user.forget):
            for key in (other, f"recall:fiber:{other}"):
                with pytest.raises(NotFoundError):
                    reach(key)


def test_erasing_a_user_spares_the_next(open_quick):
    bank = open_quick()
    bank.user("ana").add_notes(crates(200))
    bank.user("ana", "work").add_notes(crates(50))
    bank.user("bo").remember("The kayak is in the shed.")
    assert bank.user("ana").erase() == 250
    assert [(user.user_id, user.stats().total) for user in bank.users()] == [("bo", 1)]
    assert bank.user("ana").search("crate") == []
    assert best(bank.user("bo"), "kayak") == "The kayak is in the shed."


def schema_version(folder):
    """SQLite adds one each time that it rewrites the file."""
    [(version,)] = in_ledger(folder, "PRAGMA schema_version")
    return version


def test_deletes_that_do_not_wait_share_one_rewrite(open_quick, folder):
    store = FadewellStore(bank := open_quick())
    before = schema_version(folder)
    for number in range(10):
        store.put(("ana", "notes"), str(number), {"text": f"{WORD} in {PLACE}"})
    for number in range(10):
        store.delete(("ana", "notes"), str(number))
    assert schema_version(folder) == before
    bank.flush()
    assert schema_version(folder) == before + 1
    assert not traces(folder)
