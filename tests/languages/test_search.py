"""Searching in other languages, and for identifiers and days, with the default model."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from fadewell import MemoryBank, Note, Turn
from fadewell.reading.passages import read_passages
from fadewell.text.digest import digest
from fadewell.text.terms import plain_terms

NOTES = {
    "es": [
        "Mi hermana es alérgica a los mariscos.",
        "Las llaves de repuesto están en el cajón de la cocina.",
        "El coche tiene la revisión en el taller de Paco.",
        "Tengo dos gatos que se llaman Luna y Sol.",
        "La reunión con el banco es a las diez.",
        "Mi hijo toca el violín en la orquesta del colegio.",
    ],
    "de": [
        "Die Kinder haben Schwimmunterricht im Hallenbad.",
        "Der Ersatzschlüssel liegt bei der Nachbarin.",
        "Ich bin gegen Nüsse allergisch.",
        "Mein Fahrrad steht im Keller.",
    ],
    "ru": [
        "Я гуляю с собакой в парке каждое утро.",
        "Запасные ключи лежат у соседки.",
        "Моя сестра работает в больнице.",
        "Машина стоит в гараже.",
    ],
    "ar": [
        "وَضَعْتُ الْكِتَابَ عَلَى الطَّاوِلَةِ",
        "حجزت غرفة في الفندق",
        "أختي تعمل في المستشفى",
        "السيارة في المرآب",
    ],
}


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    with MemoryBank(tmp_path_factory.mktemp("languages")) as bank:
        for language, notes in NOTES.items():
            bank.user(language).add_notes(map(Note, notes))
        yield bank.user


def recalled(memory, query):
    items = memory.context(query, reinforce=False).items
    return [item.memory.text for item in items if item.section == "recalled"]


@pytest.mark.parametrize(
    ("language", "query", "note"),
    [
        ("es", "¿Dónde está la llave de repuesto?", 1),
        ("es", "como se llama mi gata", 3),
        ("es", "gata", 3),  # Too short to tell its language.
        ("es", "reuniones", 4),
        ("de", "Wogegen bin ich allergisch?", 2),
        ("de", "Wo stehen die Fahrräder?", 3),
        ("ru", "собака", 0),
        ("ru", "Где запасной ключ?", 1),
        ("ar", "كتاب", 0),
        ("ar", "فندق", 1),
        ("ar", "أين سيارة؟", 3),
    ],
)
def test_a_word_is_found_in_another_form(users, language, query, note):
    assert recalled(users(language), query) == [NOTES[language][note]]


@pytest.mark.parametrize(
    ("language", "query"),
    [
        ("es", "¿Cuál es la capital de Australia?"),
        ("es", "como se hace una tortilla de patatas"),
        ("es", "precio del oro"),
        ("es", "¿Qué le regalo a mi jefe por su cumpleaños?"),
        ("de", "Wie hoch ist der Mount Everest?"),
        ("ru", "Какая столица у Австралии?"),
        ("ar", "ما هي عاصمة أستراليا؟"),
    ],
)
def test_an_unrelated_question_recalls_nothing(users, language, query):
    assert recalled(users(language), query) == []


def test_a_note_too_short_to_tell_its_language_is_still_found(ana):
    ana.add_notes(map(Note, [*NOTES["es"], "Veterinario gatos: Ramos"]))
    found = {hit.memory.text for hit in ana.search("¿Quién cuida de los gatos?", k=2)}
    assert found == {NOTES["es"][3], "Veterinario gatos: Ramos"}


@pytest.mark.parametrize(
    ("query", "note", "other"),
    [
        ("¿Cómo voy al trabajo?", "El trabajo queda lejos, uso el tren.", "Tengo dos gatos."),
        ("Wie heißt mein Mann?", "Mein Mann fährt gern Rad.", "Ich esse gern Nudeln."),
        ("Des exercices pour le dos ?", "J'ai mal au dos.", "Je suis allergique aux noix."),
    ],
)
def test_a_common_noun_is_no_stop_word(ana, query, note, other):
    ana.add_notes(map(Note, [note, other]))
    assert recalled(ana, query) == [note]


class StemlessReader:
    """An older reader, which gives each word only its plain term."""

    version = 1

    def read(self, batch):
        return [
            reading._replace(passages=tuple(self.stemless(row, p) for p in reading.passages))
            for row, reading in zip(batch.rows, read_passages(batch.rows, batch.embed), strict=True)
        ]

    def stemless(self, row, passage):
        text = row.text[passage.start : passage.stop]
        return passage._replace(terms=tuple(map(digest, plain_terms(text))))

    def sense(self, message, lead):
        return None

    def proposes(self, sentence):
        return False

    def problems(self):
        return []


def test_an_older_store_is_searchable_and_then_gets_its_stems(tmp_path, clock):
    with MemoryBank(tmp_path, clock, reader=StemlessReader()) as bank:
        (ana := bank.user("ana")).add_notes(map(Note, NOTES["ru"]))
        assert recalled(ana, "с собакой") == [NOTES["ru"][0]]
        assert recalled(ana, "собаки") == []
    with MemoryBank(tmp_path, clock) as bank:
        bank.consolidate()
        assert recalled(bank.user("ana"), "собаки") == [NOTES["ru"][0]]


def test_searching_english_memories_identifies_no_language(ana, bank):
    reply = "Sounds great! Olive oil works too. Roast potatoes slowly. Serve hot. " * 12
    ana.add_turns([Turn("user", "cant do dairy"), Turn("assistant", reply)], thread="dinner")
    ana.remember("dentist moved to thurs")
    program = """
import sys
from fadewell import MemoryBank
ana = MemoryBank(sys.argv[1]).user("ana")
assert ana.search("dentist appt last Friday")
assert "potatoes" in ana.context("roast potatoes", budget=120, recent=["dinner ideas pls"]).text
assert not {"py3langid", "spacy", "dateparser"} & set(sys.modules)
"""
    bank.consolidate()
    subprocess.run([sys.executable, "-c", program, bank.folder], check=True)


def test_a_foreign_day_is_anchored_in_memories_and_in_questions(ana, clock):
    for dish in ["paella", "lentejas"]:
        ana.add_turns([Turn("user", f"Ayer cené {dish} con mi madre.")], thread=dish)
        clock.advance(days=5)
    assert ana.memories()[0].dates == {"ayer": "2025-01-05"}
    assert "paella" in ana.search("¿Qué cené hace 11 días?")[0].memory.text
    assert "lentejas" in ana.search("¿Qué cené hace 6 días?")[0].memory.text


@pytest.mark.parametrize("days", ["3-4 March", "3 and 4 March"])
def test_a_range_of_days_covers_both(ana, clock, days):
    events = {1: "the dentist", 3: "the zoo", 4: "a concert", 9: "the market"}
    for day, event in events.items():
        clock.set(datetime(2025, 3, day, 18, tzinfo=UTC))
        ana.add_turns([Turn("user", f"I went to {event} with Sam.")], thread=event)
    clock.advance(days=20)
    assert {hit.memory.at.day for hit in ana.search(f"what happened on {days}?", k=2)} == {3, 4}
    assert {item.memory.at.day for item in ana.context(f"what happened on {days}?").items} >= {3, 4}


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("The host {} is on the office network.", ["192.168.3.7", "192.168.7.3", "192.168.7.30"]),
        ("Release {} fixed a crash.", ["4.10.2", "4.2.10", "10.2.4"]),
    ],
)
def test_the_exact_identifier_is_first(ana, template, names):
    ana.add_notes(Note(template.format(name), key=name) for name in names)
    for name in names:
        assert ana.search(name, reinforce=False)[0].memory.source_id == name
