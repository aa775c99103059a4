import tomllib
from pathlib import Path

from fadewell.projects.belonging import personal_spans
from fadewell.reading.model.inputs import Lead

SAYINGS = tomllib.loads(Path(__file__).with_name("sayings.toml").read_text())


def personal(memory, text):
    op = memory.operation()
    sense = op.parts.reader.sense(text, Lead())
    return [text[slice(*span)] for span in personal_spans(op, text, sense.claims if sense else ())]


def test_what_is_about_the_work_stays_and_most_of_the_rest_goes_to_the_person(ana):
    leaked = [each for each in SAYINGS["untuned_project"] if personal(ana, each)]
    kept = [each for each in SAYINGS["untuned_person"] if not personal(ana, each)]
    assert not leaked
    assert len(kept) <= 2, kept


def test_a_message_is_judged_part_by_part(ana):
    assert personal(ana, "Always keep answers short and use pnpm.") == ["Always keep answers short"]
    assert personal(ana, "I'm vegan, so fix the menu test") == ["I'm vegan"]
    assert personal(ana, "Rules for this repo:\nAlways keep your answers short.") == []


def test_an_order_is_for_all_projects_only_if_it_says_so(ana):
    assert personal(ana, "Whichever repo we are in, always show the diff before you commit.")
    assert not personal(ana, "Whatever you do, never touch the migrations.")
    assert not personal(ana, "Always use yarn, in all workspaces.")
