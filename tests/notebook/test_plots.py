import sys
from itertools import combinations

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from fadewell import InvalidInputError, MissingExtraError, NotFoundError
from fadewell.notebook import plot_curve, plot_graph, plot_levels

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_curve_shows_recalls_levels_and_the_present(ana, clock):
    saved = ana.remember("The spare key is under the blue pot.")
    clock.advance(20)
    ana.recall(saved.id)
    clock.advance(5)
    before = ana.get(saved.id)
    ax = plot_curve(ana, saved.id, 10)
    lines = {line.get_label(): line for line in ax.lines}
    assert lines["recall"].get_xydata().tolist() == [[20, 0.5]]
    assert lines["now"].get_xdata()[0] == pytest.approx(25)
    assert lines["if not recalled"].get_xydata()[-1].tolist() == pytest.approx(
        [35, ana.later(10).get(saved.id).strength]
    )
    bands = [band.get_label() for band in ax.patches]
    assert bands == ["full", "summary", "essence", "ghost", "full"]
    assert ana.get(saved.id) == before


def test_levels_move_from_full_to_ghost(ana):
    ana.remember("The spare key is under the blue pot.")
    ax = Figure().subplots()
    assert plot_levels(ana, 30, ax=ax) is ax
    bands = {band.get_label(): band.get_paths()[0] for band in ax.collections}
    for day, level in ((2, "full"), (8, "summary"), (14, "essence"), (25, "ghost")):
        assert [name for name, band in bands.items() if band.contains_point((day, 0.5))] == [level]


def test_the_graph_has_shared_names_and_no_label_hides_another(ana):
    for text in (
        "I live in Hanoi.",
        "I moved to Berlin.",
        "Last spring Marta opened a bakery in Porto.",
        "We sail to Porto every summer with the whole family.",
    ):
        ana.remember(text)
    ax = plot_graph(ana)
    ax.figure.canvas.draw()
    assert {"supersedes", "mentions", "name"} <= set(legend(ax))
    assert "Porto" in [text.get_text() for text in ax.texts]
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert plot_graph(ana, 2).get_title("left").startswith("The 2 strongest of 4")


def test_users_text_is_not_read_as_a_formula(ana):
    saved = ana.remember("$\\nonsense{$ fee\x00\n$5")
    curve, graph = plot_curve(ana, saved.id, 0), plot_graph(ana)
    for ax in (curve, graph):
        ax.figure.canvas.draw()
    assert curve.get_title("left") == graph.texts[0].get_text() == "$\\nonsense{$ fee $5"


def test_an_empty_memory_gives_empty_plots(ana):
    assert not plot_graph(ana).texts
    assert plot_levels(ana).get_ylim() == (0, 1)


def test_bad_arguments_open_no_figure(ana):
    with pytest.raises(NotFoundError):
        plot_curve(ana, "m1")
    with pytest.raises(InvalidInputError, match="days"):
        plot_levels(ana, -1)
    with pytest.raises(InvalidInputError, match="limit"):
        plot_graph(ana, 0)
    assert pyplot.get_fignums() == []


def test_a_missing_matplotlib_names_the_extra(ana, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[notebook\]"):
        plot_levels(ana)
