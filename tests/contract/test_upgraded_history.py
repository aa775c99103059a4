"""What users did with a release still stands: in SQLite, in PostgreSQL and in an export.

`tests/fixtures/make_history.py` has what each of these users said and did.
"""

import json

import pytest

from fadewell import InvalidInputError, MemoryBank, SimulatedClock
from fadewell.history.standing import settle
from fadewell.storage.database import Mode
from tests.fixtures import samples
from tests.fixtures.make_history import END
from tests.fixtures.make_store import contents

PLACES = ("sqlite", "postgres", "export")
ALL = [(format, place) for format in samples.RELEASED for place in PLACES]
of_format_2 = pytest.mark.parametrize("old", [(2, p) for p in PLACES], indirect=True, ids=str)


def open_sample(request, format, place, folder):
    sample, location = f"format-{format}/history", folder
    if place == "sqlite":
        samples.unpack(sample, "ledger.sqlite3", folder)
    elif place == "postgres":
        samples.restore_dump(sample, location := request.getfixturevalue("postgres").new_database())
    bank = MemoryBank(location, SimulatedClock(END))
    if place == "export":
        bank.import_file(samples.unpack(sample, "export.jsonl", folder))
    return bank


@pytest.fixture(scope="module")
def opened(request, tmp_path_factory):
    """Opens each sample once, and waits until all of it has been read again."""
    banks = {}

    def opened(key):
        if key not in banks:
            banks[key] = open_sample(request, *key, tmp_path_factory.mktemp("old"))
            banks[key].flush()
        return banks[key]

    yield opened
    for bank in banks.values():
        bank.close()


@pytest.fixture(params=ALL, ids=str)
def old(request, opened):
    return opened(request.param)


def texts(memories):
    return {memory.text for memory in memories}


def with_word(memories, word):
    [found] = [memory for memory in memories if word in memory.text]
    return found


def told(user, query):
    """All that a model could be shown for a query."""
    hits = user.search(query, reinforce=False)
    found = [*(hit.memory for hit in hits), *user.profile()]
    return " ".join([user.context(query, reinforce=False).text, *texts(found)])


# What one account of a memory and its entries changes, by a word of the memory.
ENDED = {"valid_to", "outdated", "superseded_by", "reason", "state"}
# Entries that the trained reader drops. Their sources stay.
DROPPED = ("I might visit Berlin", "My desk is on floor 2", "My desk is on floor 5")
CHANGED = {
    "changes": {"Actually": {"outdated"}},
    "edits": {"Lisbn.": ENDED, "Equinor": {"at"}},
    "restores": {"Norvik.": ENDED},
    "forgets": {"latex": {"state"}, "Aker": {"state"}},
    "rejects": {"Berlin": {"state"}, "penicillin": ENDED, "aspirin": {"at", "pinned"}},
    "abandons": {"Berlin": {"valid_to"}, "vegan": ENDED},
    "tangles": {"Porto": {"state", "outdated", "valid_to"}, "Aker": {"state"}},
    "extracts": {"asthma": {"state"}, "skoda": ENDED},
    "repeats": {"I am allergic": ENDED},
}


@pytest.mark.parametrize("key", ALL, ids=str)
def test_every_memory_shows_what_the_release_showed(opened, key):
    bank = opened(key)
    for scope, memories in samples.shown(f"format-{key[0]}/history").items():
        name = scope.partition("/")[0]
        for then in (each for each in memories if each["text"] not in DROPPED):
            now = bank.user(name).get(then["id"])
            changed = [f for word, f in CHANGED.get(name, {}).items() if word in then["text"]]
            same = then.keys() - {"history", "links"}.union(*changed)
            found = json.loads(json.dumps({n: getattr(now, n) for n in same}, default=str))
            assert found == {n: then[n] for n in same}
    assert bank.check() == []


@pytest.mark.parametrize("format", samples.RELEASED)
def test_both_databases_and_the_export_agree(opened, format):
    def known(bank):  # Reading again gives new entries new ids.
        ids = {m["id"] for ms in samples.shown(f"format-{format}/history").values() for m in ms}
        return {m["id"]: m for scope in contents(bank).values() for m in scope if m["id"] in ids}

    sqlite, postgres, export = (known(opened((format, place))) for place in PLACES)
    assert sqlite == postgres == export


@pytest.mark.parametrize("format", samples.RELEASED)
@pytest.mark.parametrize("place", ["sqlite", "postgres"])
def test_each_row_stands_as_its_links_say_before_anything_is_read(request, tmp_path, format, place):
    sample, location = f"format-{format}/history", tmp_path
    if place == "sqlite":
        samples.unpack(sample, "ledger.sqlite3", tmp_path)
    else:
        samples.restore_dump(sample, location := request.getfixturevalue("url"))
    with samples.migrated(location) as ledger:
        for name in ledger.scopes().values():
            with ledger.open(name, Mode.WRITE) as tables:
                rows = tables.memories.page(0, 1_000)
                seqs = [row.seq for row in rows]
                assert settle(tables, seqs) == []
                stated = {each.memory for each in tables.statements.of(seqs)}
                assert not any(row.is_copy and row.seq in stated for row in rows)
                withheld = [row for row in rows if row.standing.withheld]
                assert tables.passages.vectors_by_text(withheld) == {}
                assert not any(any(row.gist) for row in withheld)
        with ledger.database.transaction(Mode.READ) as db:  # What an agent would send again.
            assert db.run("SELECT block FROM exchanges") == [("",)] * (format > 1)


def test_changes_repeats_and_pins(old):
    ana = old.user("changes")
    assert with_word(ana.memories(), "Hanoi").outdated == ("Actually, I live in Hanoi",)
    assert {"I moved to Berlin", "I work at Norvik"} <= texts(ana.profile())
    assert "I live in Hanoi" not in texts(ana.profile())
    assert with_word(ana.profile(), "peanuts").pinned
    desk = with_word(ana.memories(), "desk")
    assert desk.pinned
    assert texts(ana.history(desk.id)) == {"My desk is on floor 2.", "My desk is on floor 5."}
    assert "Berlin" in told(ana, "Do I live in Hanoi?")
    assert len(old.user("repeats").profile()) == 1


def test_a_corrected_entry_ends_its_words_and_a_respelt_one_keeps_its_date(old):
    bo = old.user("edits")
    said = with_word(bo.memories(), "Norvik")
    assert (set(said.outdated), said.reason) == (
        {"I work at Norvik", "I live in Lisbn"},
        "corrected",
    )
    job, home = (with_word(bo.profile(), word) for word in ("work", "live"))
    assert [each.text.split()[-1] for each in bo.history(job.id)][-3:] == [
        "Norvik",
        "Aker",
        "Equinor",
    ]
    assert job.at > home.at == said.at
    assert "Equinor" in bo.context("Do I work at Norvik?", reinforce=False).text
    assert "walnuts" not in told(bo, "Am I allergic to walnuts?")


def test_what_was_restored_holds_after_it_is_read_again(old):
    cy = old.user("restores")
    assert {"I work at Norvik", "I live in Hanoi", "I work at Aker"} <= texts(cy.profile())
    assert not any(memory.outdated for memory in cy.memories())
    assert cy.memories(state="superseded") == []


def test_a_forgotten_entrys_words_are_withheld_and_not_erased(old):
    di = old.user("forgets")
    said = with_word(di.memories(), "ferry")
    assert di.get(said.id).text == "I live in Hanoi. I have asthma. The ferry leaves at dawn."
    assert di.get(said.id).withheld == ("I have asthma.",)
    assert texts(di.memories(state="withheld")) == {"I am allergic to latex.", "I work at Aker."}
    for word in ("asthma", "latex", "Aker"):
        assert word not in told(di, f"What about {word}? Where do I work?")
    assert "ferry" in told(di, "When does the boat leave?")
    assert di.locate("chat", ["gone"]) == {"gone": None}


def test_an_entry_that_only_went_as_an_earlier_version_is_not_withheld(old):
    said = with_word((di := old.user("forgets")).memories(), "Norvik")
    assert (di.get(said.id).withheld, said.outdated) == ((), ("I work at Norvik",))


def test_a_named_speaker_is_the_user_unless_others_speak(old):
    eve = old.user("named")
    assert texts(eve.profile()) == {"I am allergic to shellfish"}
    assert "I am allergic to shellfish" in eve.context("what should I cook?", reinforce=False).text


def test_a_restored_repeat_keeps_its_pin(old):
    kiwis = [entry for entry in old.user("doubles").profile() if "kiwi" in entry.text]
    assert sorted(entry.pinned for entry in kiwis) == [False, True]


@of_format_2
def test_forgotten_words_stay_away_if_they_were_said_twice_or_partly_ended(old):
    kim = old.user("tangles")
    assert kim.profile() == []
    assert "Porto" not in told(kim, "Where do I live?")
    assert "vegan" not in told(kim, "Am I vegan? When is the ferry?")


@of_format_2
def test_rejected_entries_stay_away(old):
    fay = old.user("rejects")
    assert texts(fay.profile()) == {"I live in Hanoi", "I am allergic to aspirin"}
    assert with_word(fay.profile(), "aspirin").pinned  # As the note was that it corrects.
    assert fay.get(with_word(fay.memories(), "pudding").id).withheld == ("cant do dairy",)
    for word in ("Berlin", "dairy", "pacemaker"):
        assert word not in told(fay, f"Tell me about {word}")
    assert "The gate sticks." in told(fay, "Does the gate stick?")


@of_format_2
def test_abandoned_turns_never_held_and_a_replaced_entry_ends_its_words(old):
    gus = old.user("abandons")
    taken_back = with_word(gus.memories(), "moved")
    assert (taken_back.valid_to, taken_back.reason) == (
        taken_back.at,
        "the user edited the conversation",
    )
    assert with_word(gus.memories(), "vegan").reason == "replaced by the caller"
    assert not {"I moved to Berlin", "I am vegan"} & texts(gus.profile())


@of_format_2
def test_extracted_facts_keep_their_standing(old):
    hal = old.user("extracts")
    assert "The boiler is a Vaillant." in texts(hal.memories())
    assert texts(hal.memories(state="withheld")) == {"i have asthma", "I have asthma."}
    assert "asthma" not in told(hal, "Do I have asthma?")
    assert "Volvo" in told(hal, "Do I drive a Skoda?")


def export_of(bank, user, path):
    bank.export(path, user)
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_reading_again_finds_the_doubtful_links(old, tmp_path):
    records = export_of(old, "restores", tmp_path / "export.jsonl")
    assert {link["effect"] for each in records for link in each.get("links", ())} == {"may_change"}


def test_an_upgraded_store_is_exported_without_loss(old, open_bank, clock, tmp_path):
    clock.set(END)
    records = export_of(old, None, tmp_path / "first.jsonl")
    (other := open_bank()).import_file(tmp_path / "first.jsonl")
    assert export_of(other, None, tmp_path / "second.jsonl") == records


@pytest.mark.parametrize("format", samples.RELEASED)
def test_withheld_words_can_be_restored_and_the_old_export_revives_nothing(
    request, tmp_path, format
):
    with open_sample(request, format, "sqlite", tmp_path) as bank:
        export = samples.unpack(f"format-{format}/history", "export.jsonl", tmp_path)
        di = bank.user("forgets")
        di.forget(with_word(di.profile(), "Hanoi").id)
        assert bank.import_file(export).added == 0
        di.restore(with_word(di.memories(state="withheld"), "latex").id)
        assert texts(di.profile()) == {"I am allergic to latex"}


@pytest.mark.parametrize(
    ("field", "value"),
    [("text", 7), ("valid_to", "soon"), ("statements", [{"body": {}}]), ("priority", 99)],
)
def test_a_damaged_old_export_names_its_fault(bank, tmp_path, field, value):
    records = list(map(json.loads, samples.read("format-2/history", "export.jsonl").splitlines()))
    line = next(n for n, record in enumerate(records, start=1) if record["type"] == "memory")
    records[line - 1][field] = value
    (file := tmp_path / "damaged.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(InvalidInputError, match=f"line {line}: memory.{field}"):
        bank.import_file(file)
    assert bank.users() == []


def test_nothing_is_withheld_where_format_1_kept_no_profile(bank, tmp_path):
    records = list(map(json.loads, samples.read("format-1/history", "export.jsonl").splitlines()))
    records = [record for record in records if "origin" not in record]
    records[-1]["records"] = len(records) - 2
    (file := tmp_path / "plain.jsonl").write_text("\n".join(map(json.dumps, records)))
    bank.import_file(file)
    assert not any(user.memories(state="withheld") for user in bank.users())
