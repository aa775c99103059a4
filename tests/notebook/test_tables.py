import copy
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter

from fadewell import InvalidInputError, MissingExtraError, Note, Turn
from fadewell.notebook import to_dataframe

MARKUP = '</td><script>alert("x")</script> & <img src=x onerror=y> costs $5 to $9'


def page(record):
    """What Jupyter would show, parsed strictly."""
    html = DisplayFormatter().format(record)[0]["text/html"]
    return ElementTree.fromstring(html.replace("&ensp;", " ").replace("<br>", "<br/>").encode())


def words(record):
    return " ".join(page(record).itertext())


def test_users_text_stays_text_in_every_table(ana):
    turn = Turn(MARKUP, MARKUP, id=MARKUP, tags=[MARKUP], metadata={MARKUP: "\ud800\x00"})
    [saved] = ana.add_turns([turn], thread=MARKUP)
    hits = ana.search("script alert costs")
    for record in (hits, hits[0], ana.memories(), ana.get(saved.id), ana.context()):
        assert not {"script", "img"} & {element.tag for element in page(record).iter()}
        assert "costs $5 to $9" in words(record)
        assert "mathjax_ignore" in page(record).get("class")


def test_history_profile_and_stats_show_as_tables(ana):
    ana.remember("I live in Hanoi.")
    moved = ana.remember("I moved to Berlin.")
    ana.add_turns([Turn("user", "I am a vegetarian.")])
    assert [" ".join(s.itertext()) for s in page(ana.history(moved.id)).iter("s")] == [
        "I live in Hanoi."
    ]
    assert "vegetarian" in words(ana.profile())
    assert "2 (2 active, 0 dormant)" in words(ana.stats())
    assert ana.stats().to_dataframe().loc[0, ["total", "levels.full"]].tolist() == [2, 2]


def test_a_long_list_is_cut_in_the_table_and_whole_in_the_frame(ana):
    texts = ["word " * 200, *(f"Note {n}" for n in range(59))]
    ana.add_notes(Note(text, key=str(n)) for n, text in enumerate(texts))
    memories = ana.memories()
    assert len(page(memories).findall("tbody/tr")) == 50
    assert "60 memories; the first 50" in words(memories)
    assert "…" in words(memories[:1])
    assert memories.to_dataframe()["text"].tolist() == texts


def test_results_are_still_ordinary_lists(ana):
    assert ana.memories() == ana.search("olives") == []
    assert json.dumps(ana.memories()) == "[]"
    ana.remember("I like olives.")
    hits = ana.search("olives")
    assert copy.deepcopy(hits) == hits[:] == [hits[0]]


def test_frames_have_the_same_columns_when_empty(ana, clock):
    def results():
        return ana.memories(), ana.search("olives"), ana.context("olives")

    assert [words(result).split()[0] for result in results()] == ["0"] * 3
    empty = [list(result.to_dataframe()) for result in results()]
    ana.remember("I like olives.")
    memories, hits, context = frames = [result.to_dataframe() for result in results()]
    assert [list(frame) for frame in frames] == empty
    assert memories["at"].dt.date.tolist() == [clock().date()]
    assert hits["score"].tolist() == [ana.search("olives")[0].score]
    assert context[["shown_level", "shown_text"]].values.tolist() == [["full", "I like olives."]]


def test_any_collection_of_records_converts(ana):
    saved = ana.remember("I like olives.")
    assert to_dataframe(m for m in ana.memories())["id"].tolist() == [saved.id]
    assert ana.get(saved.id).to_dataframe()["id"].tolist() == [saved.id]
    with pytest.raises(InvalidInputError, match="Pass memories"):
        to_dataframe([saved])


def test_tables_need_no_extra_and_frames_name_it(ana, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert "<table" in ana.stats()._repr_html_()
    with pytest.raises(MissingExtraError, match=r"fadewell\[notebook\]"):
        ana.stats().to_dataframe()


def test_importing_loads_neither_pandas_nor_matplotlib():
    script = "import sys, fadewell.notebook; print({'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
