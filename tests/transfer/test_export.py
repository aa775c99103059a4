import json
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest

from fadewell import InvalidInputError, ModelError, Note, NotFoundError, StorageError, Turn
from fadewell.storage.columns import COLUMNS
from fadewell.storage.row import Standing
from fadewell.transfer.archive import MemoryRecord

HANOI = timezone(timedelta(hours=7))
TRIP = [
    Turn("Ana", "I am allergic to peanuts.", id="t1", role="user"),
    Turn("assistant", "Noted. Where are you going?", id="t2"),
    Turn("Ana", "My locker code is plumquartz77.", id="t3"),
    Turn("Ana", "I flew to Lisbon yesterday.", datetime(2024, 3, 10, 8, tzinfo=HANOI), "t4"),
]
FAR_LINK = json.dumps(
    {"effect": "ends", "made_by": "person", "reason": "", "at": "2025-01-01T00:00Z"}
    | {"weight": 0.5, "start": 0, "stop": 999}
)


class Letters:
    """Another embedding model, which can be made to fail."""

    calls_left = 10**6

    def __call__(self, texts):
        self.calls_left -= 1
        if self.calls_left < 0:
            raise RuntimeError("out of memory")
        return [[1 + text.count(letter) for letter in "aeiostnr"] for text in texts]

    embed_documents = __call__

    def embed_query(self, text):
        return self([text])[0]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "memory.jsonl"


@pytest.fixture
def other(open_bank, tmp_path):
    return open_bank(tmp_path / "other")


@pytest.fixture
def lived_in(bank, ana, clock):
    ana.remember("I once owned a unicycle.", kind="failure")
    clock.advance(40)
    bank.consolidate()
    ana.remember("My desk is on floor 2.", tags=["work"], metadata={"a": [1, None], "b": None})
    ana.remember("I live in Hanoi and have a dog.")
    turns = ana.add_turns(TRIP, thread="trip")
    ana.add_notes([Note("Step one.\u2028Step two.", key="guide", fades=False)])
    ana.add_notes([Note("Mara owns the ZX-4417 printer.", pinned=True)], once=True)
    clock.advance(3, minutes=1.2345)
    desk = ana.remember("My desk is on floor 5.")
    ana.remember("I live in Porto.")
    ana.update(turns[1].id, "Noted. Where to?")
    ana.forget(turns[2].id)
    clock.advance(4)
    ana.recall(desk.id)
    told = ["I work at Norvik. I have asthma. I am vegan.", "I live in Oslo."]
    (cy := bank.user("cy")).add_turns([Turn("user", text) for text in told])
    cy.update(entry_with(cy, "Norvik").id, "I work at Aker")
    cy.forget(entry_with(cy, "asthma").id, entry_with(cy, "Oslo").id, keep_earlier=True)
    cy.forget(entry_with(cy, "vegan").id)
    bank.flush()
    bank.user("ben", "work").remember("Đường số 5 is closed.")
    return bank


def everything(bank):
    """All that the public API shows of a bank."""
    seen = []
    for user in bank.users():
        memories = [
            m for state in (None, "superseded", "withheld") for m in user.memories(state=state)
        ]
        seen += [repr(user), memories, user.profile(), user.stats()]
        seen += [(user.history(m.id), user.curve(m.id), user.links(m.id)) for m in memories]
    return seen


def entry_with(user, word):
    [entry] = [each for each in user.profile() if word in each.text]
    return entry


def texts(memories):
    return [memory.text for memory in memories]


def test_a_round_trip_keeps_everything(lived_in, ana, other, file, tmp_path, clock):
    count = lived_in.export(file)
    clock.advance(2)
    report = other.import_file(file)
    assert (report.format, report.added, report.unchanged) == ("export", count, 0)
    assert everything(other) == everything(lived_in)
    asked = {"query": "Where do I live, and which floor is my desk on?", "reinforce": False}
    assert other.user("ana").context(**asked).text == ana.context(**asked).text
    other.export(tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_text() == file.read_text()
    assert other.check() == []


def test_a_restored_store_carries_on(lived_in, other, file):
    lived_in.export(file)
    other.import_file(file)
    ana = other.user("ana")
    assert "plumquartz77" not in file.read_text()
    assert {saved.action for saved in ana.add_turns(TRIP, "trip")} == {"unchanged"}
    assert ana.locate("trip", ["t3"]) == {"t3": None}
    assert ana.remember("My desk is on floor 9.").action == "superseded"
    assert ana.add_notes([Note("Step three.", key="guide")])[0].action == "updated"
    again = ana.add_notes([Note("Mara owns the ZX-4417 printer.")], once=True)
    assert again[0].action == "unchanged"
    assert ana.forget_thread("trip") == 3


def test_importing_again_changes_nothing(lived_in, file):
    count = lived_in.export(file)
    before = everything(lived_in)
    report = lived_in.import_file(file)
    assert (report.added, report.unchanged, report.warnings) == (0, count, [])
    assert everything(lived_in) == before


def test_a_turn_forgotten_since_stays_forgotten(bank, ana, file):
    [turn] = ana.add_turns(TRIP[:1], "trip")
    ana.update(turn.id, "I am allergic to walnuts.")
    bank.export(file)
    ana.forget(turn.id)
    assert bank.import_file(file).added == 0
    assert ana.memories() == ana.memories(state="superseded") == ana.profile() == []


@pytest.mark.parametrize("key", [None, "pay"])
def test_a_note_forgotten_since_stays_forgotten(bank, ana, other, file, tmp_path, key):
    [note] = ana.add_notes([Note("My salary is 80,000.", key=key)])
    ana.update(note.id, "My salary is 90,000.")
    bank.export(file)
    ana.forget(note.id)
    report = bank.import_file(file)
    assert (report.added, "1 note(s) of ana were deleted" in report.warnings[0]) == (0, True)
    assert ana.memories() == ana.memories(state="superseded") == ana.profile() == []
    bank.export(tmp_path / "later.jsonl")
    other.import_file(tmp_path / "later.jsonl")
    assert other.import_file(file).added == 0
    assert other.import_file(file, "ben").added > 0


def test_a_note_that_stood_for_an_exported_one_stays_forgotten(bank, ana, other, file):
    ana.remember("My salary is 90,000.")
    bank.export(file)
    own = other.user("ana").remember("My salary is 90,000.")
    assert other.import_file(file).warnings == []
    other.user("ana").forget(own.id)
    assert other.import_file(file).added == 0


def test_withheld_words_travel_and_stay_withheld_until_restored(lived_in, other, file):
    lived_in.export(file)
    assert "asthma" in file.read_text()
    assert "vegan" not in file.read_text()
    other.import_file(file)
    cy = other.user("cy")
    told = cy.context("Do I have asthma? Do I live in Oslo?").text
    assert "asthma" not in told
    assert "Oslo" not in told
    cy.restore(next(each.id for each in cy.memories(state="withheld") if "Oslo" in each.text))
    assert texts(cy.profile()) == ["I live in Oslo", "I work at Aker"]


@pytest.mark.parametrize("is_wrong", [True, False])
@pytest.mark.parametrize("text", ["I have asthma.", "I have asthma. I live in Oslo."])
def test_an_entry_taken_back_since_does_not_return(bank, ana, file, text, is_wrong):
    ana.add_turns([Turn("user", text)])
    bank.export(file)
    ana.forget(entry_with(ana, "asthma").id, keep_earlier=is_wrong)
    bank.flush()
    before = everything(bank)
    assert bank.import_file(file).added == 0
    assert everything(bank) == before


def test_a_note_that_the_store_withholds_does_not_come_from_another(bank, ana, other, file):
    theirs = other.user("ana")
    ana.remember("I have asthma.", tags=["health"])
    theirs.remember("I have asthma.")
    theirs.forget(entry_with(theirs, "asthma").id, keep_earlier=True)
    bank.export(file)
    assert other.import_file(file).added == 0
    assert theirs.profile() == theirs.memories() == []


def test_another_embedding_model_can_import(lived_in, open_bank, file, tmp_path):
    lived_in.export(file)
    other = open_bank(tmp_path / "other", embedder=Letters())
    other.import_file(file)
    assert "ZX-4417" in other.user("ana").search("ZX-4417")[0].memory.text


def test_an_interrupted_import_is_finished_by_the_next(lived_in, open_bank, file):
    more_than_a_page = [Note(f"Shelf {number}", key=str(number)) for number in range(257)]
    lived_in.user("ana", "stock").add_notes(more_than_a_page)
    lived_in.export(file)
    other = open_bank(file.parent / "other", embedder=(embedder := Letters()))

    def break_the_model(done, total):
        embedder.calls_left = 0 if done >= 3 else 10**6

    with pytest.raises(ModelError):
        other.import_file(file, progress=break_the_model)
    embedder.calls_left = 10**6
    assert other.import_file(file).unchanged > 0
    lived_in.flush()
    other.flush()
    assert everything(other) == everything(lived_in)


def test_two_imports_at_once_store_each_memory_once(lived_in, other, file):
    count = lived_in.export(file)
    with ThreadPoolExecutor(2) as pool:
        assert sum(report.added for report in pool.map(other.import_file, [file] * 2)) == count
    assert everything(other) == everything(lived_in)


def test_one_thread_from_two_stores_loses_no_turn(bank, ana, other, file):
    shared = Turn("user", "Hello there.", id="m1")
    ana.add_turns([shared, Turn("user", "Book the ferry.", id="m2"), Turn("user", "yes")])
    theirs = other.user("ana")
    theirs.add_turns([shared, Turn("user", "Cancel the hotel.", id="m2"), Turn("user", "yes")])
    bank.export(file)
    assert [other.import_file(file).added for _ in range(2)] == [2, 0]
    assert texts(theirs.memories(thread="default")) == [
        *("Hello there.", "Cancel the hotel.", "yes", "Book the ferry.", "yes")
    ]


def test_facts_meet_those_of_the_store(bank, ana, other, file, clock):
    theirs = other.user("ana")
    theirs.remember("My desk is on floor 2.")
    theirs.add_notes([Note("Ours.", key="guide"), Note("I like olives.")])
    clock.advance(1)
    ana.remember("My desk is on floor 5.")
    ana.add_notes([Note("Theirs.", key="guide"), Note("I like olives.")])
    bank.export(file)
    report = other.import_file(file)
    assert texts(theirs.memories()) == ["Ours.", "I like olives.", "My desk is on floor 5."]
    assert [theirs.find("guide").id in warning for warning in report.warnings] == [True]


def test_a_later_export_brings_its_changes(bank, ana, other, file, clock):
    for floor in (2, 5):
        ana.remember(f"My desk is on floor {floor}.", at=clock.advance(1))
        bank.export(file)
        other.import_file(file)
    assert texts(other.user("ana").memories()) == ["My desk is on floor 5."]


def test_one_user_can_be_exported_and_renamed(lived_in, other, file):
    assert lived_in.export(file, "ben") == 1
    other.import_file(file, "benjamin")
    assert [(user.user_id, user.namespace) for user in other.users()] == [("benjamin", "work")]
    with pytest.raises(NotFoundError, match="'bem'"):
        lived_in.export(file, "bem")
    lived_in.export(file)
    with pytest.raises(InvalidInputError, match="holds 3 users"):
        other.import_file(file, "benjamin")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "line 4: the export stops here"),
        (lambda lines: [*lines[:3], lines[3][:50]], "line 4: the export is cut short"),
        (lambda lines: lines[:2] + lines[3:], "had 3 records, and has 2"),
        (lambda lines: lines + lines, "line 6: this follows the export's end"),
        (lambda lines: [lines[0].replace("3", "4"), *lines[1:]], "version 4.*Upgrade"),
        (
            lambda lines: [x.replace('"links": []', f'"links": [{FAR_LINK}]') for x in lines],
            "line 3: .*outside the text",
        ),
        (
            lambda lines: [x.replace('d": "fact"', 'd": "myth"') for x in lines],
            "line 3: memory.kind",
        ),
    ],
)
def test_a_damaged_export_imports_nothing(bank, ana, other, file, damage, message):
    ana.add_notes([Note("The gate sticks."), Note("The key is blue.")])
    bank.export(file)
    file.write_text("\n".join(damage(file.read_text().splitlines())))
    with pytest.raises(InvalidInputError, match=message):
        other.import_file(file)
    assert other.users() == []


def test_an_export_saved_again_on_windows_still_reads(bank, ana, other, file):
    ana.remember("Café at nine.", at=datetime(1950, 1, 1, tzinfo=UTC))
    bank.export(file)
    records = [json.dumps(json.loads(x), sort_keys=True) for x in file.read_text().splitlines()]
    file.write_text("\n\n".join(records), "utf-16", newline="\r\n")
    other.import_file(file)
    assert everything(other) == everything(bank)


def test_extreme_values_survive(bank, ana, other, file):
    old = datetime(2, 1, 1, tzinfo=timezone(timedelta(minutes=9, seconds=21)))
    odd = {"\ud800": "\udfff", "big": 10**30, "name": 7, "none": None}
    ana.remember("A\0B\x1b[31m\r\n\x85C", at=old, metadata=odd, priority=0)
    ana.add_turns([Turn("Zoë", "Far ahead.", datetime(9998, 12, 31, 23, tzinfo=HANOI))])
    bank.export(file)
    other.import_file(file)
    assert everything(other) == everything(bank)


def test_the_format_has_every_column_of_a_memory():
    local = {"seq", "turn_number", "utc_offset"}
    assert set(COLUMNS) - set(MemoryRecord.model_fields) == local | set(Standing._fields)


def test_an_export_is_private_and_whole_or_absent(bank, ana, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (file := folder / "memory.jsonl").write_text("earlier")
    ana.add_notes([Note(f"Crate {n}", key=str(n)) for n in range(3)])

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bank.export(file, progress=interrupt)
    assert [path.read_text() for path in folder.iterdir()] == ["earlier"]
    assert bank.export(file) == 3
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(InvalidInputError, match="would be lost"):
        bank.export(bank.folder / "ledger.sqlite3")
    with pytest.raises(StorageError, match="Cannot write"):
        bank.export(folder / "missing" / "memory.jsonl")
