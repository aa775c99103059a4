import pytest

from fadewell import Note, Turn
from fadewell.recall.search.ranker import LinearRanker, Ranking
from tests.texts import UNRELATED


class ShortestFirst:
    """An application's own ranker."""

    def rank(self, pool):
        return Ranking({"brevity": -pool.features["stop"] / 10}, pool.match)

    def score(self, total):
        return 1 / (1 - total)


def test_a_bank_ranks_with_the_ranker_that_it_is_given(open_bank):
    ana = open_bank(ranker=ShortestFirst()).user("ana")
    ana.add_notes(map(Note, [*UNRELATED, "Gate sticks."]))
    best = ana.search("when is the ferry?")[0]
    assert (best.memory.text, best.why) == ("Gate sticks.", {"brevity": -1.2, "strength": 0.1})
    assert best.score == pytest.approx(1 / 2.1)


@pytest.mark.parametrize(
    ("part", "signal"),
    [
        ("vectors", "meaning"),
        ("keywords", "keywords"),
        ("dates", "date"),
        ("conversation", "reply"),
    ],
)
def test_the_setting_without_chooses_a_ranker_that_is_blind_to_a_part(open_bank, part, signal):
    said = [Turn("Ben", "What did you plant?"), Turn("Cleo", "I planted leeks by the shed today.")]
    open_bank().user("ana").add_turns(said)

    def why(**options):
        hits = open_bank(**options).user("ana").search("what was planted today?", reinforce=False)
        return next(hit.why for hit in hits if hit.memory.speaker == "Cleo")

    assert signal in why()
    assert signal not in why(search={"without": [part]})
    assert why(search={"without": [part]}) == why(ranker=LinearRanker().without(part))
