"""The ranking signals, each from 0 to 1 or from -1 to 0, and their weights."""

from collections.abc import Collection

import numpy as np

from fadewell.retrieval.candidates import TOLD_WITHIN, Pool, repeats_before
from fadewell.retrieval.graph import Reach
from fadewell.retrieval.keywords import Floats
from fadewell.retrieval.query import Query
from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.text.speakers import USER

# `python -m benchmarks.tune` gives the starting point for all but the last five.
WEIGHTS = {
    "meaning": 4.5,  # Similarity of the vectors.
    "keywords": 2.0,  # BM25.
    "nearby": 2.5,  # The query's words in this turn and the two before it.
    "reply": 2.1,  # It answers a question that resembles the query.
    "thread": 5.2,  # How well its conversation matches.
    "speaker": 2.3,  # It was said by whom the query asks about.
    "substance": 3.2,  # It tells something new, and does not just ask.
    "date": 5.2,  # It is from, or about, the time that the query names.
    "answer_type": 2.6,  # It holds a time for "when", or a name for "who", "where" and "which".
    "echo": 7.5,  # Against a turn that only asks what the query asks.
    "repeat": 14.0,  # Against a turn whose speaker says the same in better hits, by their number.
    "graph": 4.0,  # An edge leads to it from a better match.
    "strength": 0.2,  # Enough to decide among near-equal hits, and no more.
    "reranker": 0.2,  # For each unit of the cross-encoder's log odds.
}
_SITTING = 8  # Turns. A long thread moves from topic to topic.
_FRAGMENT_CHARS = 30
_MOST_NEW_TERMS = 20
_NOTE_SUBSTANCE = 0.8
_CUE_RANGE = (0.1, 0.3)
_ECHO_RANGE = (0.65, 0.85)
_REPEAT_RANGE = (0, 3)


def signals(pool: Pool, reach: Reach, query: Query, without: Collection[str]) -> dict[str, Floats]:
    """A note stands alone: it is its own thread, and has no turns nearby."""
    earlier = [_earlier_turn(pool, steps, without) for steps in (1, 2)]
    flow = np.array([reach.get(memory, 0.0) for memory in pool.features["memory"].tolist()])
    acknowledges = _acknowledgements(pool, earlier[0])
    earlier, flow = (
        [np.where(acknowledges, -1, rows) for rows in earlier],
        np.where(acknowledges, 0, flow),
    )
    topical = {
        "meaning": pool.meaning,
        "keywords": (pool.term_scores @ pool.term_weights / 1.5).clip(0, 1),
        "nearby": _nearby(pool, earlier),
        "reply": _reply(pool, earlier),
        "date": _date(pool, query),
        "graph": (flow - pool.match).clip(0),
    }
    # What is merely the right kind of memory counts only once something ties it to the query.
    speaker = _speaker(pool, query)
    named = speaker * bool(query.names) * (pool.features["turn_number"] >= 0)
    cues = [pool.meaning, topical["nearby"], topical["reply"], topical["date"] / 2, flow, named]
    cued = np.interp(np.max(cues, axis=0), _CUE_RANGE, (0, 1))
    found = topical | {
        "thread": cued * _thread(pool, flow),
        "speaker": cued * speaker,
        "substance": cued * _substance(pool),
        "answer_type": cued * _answer_type(pool, query),
        "echo": _echo(pool),
    }
    if "conversation" in without:
        found |= {
            "reply": cued * 0,
            "thread": cued * pool.match,
            "speaker": cued,
            "substance": cued,
            "echo": cued * 0,
        }
    total = np.sum([WEIGHTS[name] * values for name, values in found.items()], axis=0)
    repeats = repeats_before(pool.features, total) * (pool.features["turn_number"] >= 0)
    return found | {"repeat": np.interp(repeats, _REPEAT_RANGE, (0, -1))}


def _earlier_turn(pool: Pool, steps: int, without: Collection[str]) -> np.ndarray:
    """The row of the turn that many places earlier, or -1."""
    turn_numbers = pool.features["turn_number"].tolist()
    rows = (
        {}
        if "conversation" in without
        else {s: row for row, s in enumerate(turn_numbers) if s >= 0}
    )
    return np.array([rows.get(turn_number - steps, -1) for turn_number in turn_numbers], int)


def _at(values: Floats, rows: np.ndarray) -> Floats:
    found: Floats = np.where(rows >= 0, values[rows].T, 0).T
    return found


def _acknowledgements(pool: Pool, before: np.ndarray) -> np.ndarray:
    """Fragments such as "Noted." that follow another's statement, and take nothing from it."""
    features, earlier = pool.features, pool.features[before]
    follows_statement = (before >= 0) & (earlier["asks"] == 0)
    is_fragment = features["stop"] <= _FRAGMENT_CHARS
    acknowledges: np.ndarray = (
        is_fragment & follows_statement & (earlier["speaker_id"] != features["speaker_id"])
    )
    return acknowledges


def _nearby(pool: Pool, earlier: list[np.ndarray]) -> Floats:
    scores = np.max([pool.term_scores, *(_at(pool.term_scores, rows) for rows in earlier)], axis=0)
    coverage: Floats = (scores > 0) @ pool.term_weights
    return coverage


def _reply(pool: Pool, earlier: list[np.ndarray]) -> Floats:
    """A reply takes its topic from the question before it, and a fragment from any turn before."""
    answered = _at(pool.meaning * (pool.features["asks"] > 0), earlier[0])
    continued = np.maximum(*(_at(pool.meaning, rows) for rows in earlier))
    return np.where(pool.features["stop"] <= _FRAGMENT_CHARS, continued, answered)


def _thread(pool: Pool, flow: Floats) -> Floats:
    """The best meaning among the candidates close by in its thread, and the words they cover."""
    turn_numbers = pool.features["turn_number"]
    places = np.where(turn_numbers >= 0, turn_numbers, -pool.features["memory"] * TURNS_PER_THREAD)
    close = np.abs(places[:, None] - places) <= _SITTING
    meaning = (close * pool.meaning).max(axis=1, initial=0)
    coverage = (close @ pool.term_scores > 0) @ pool.term_weights
    matched: Floats = 0.7 * meaning + 0.3 * coverage
    return np.where(turn_numbers >= 0, matched, np.maximum(matched, flow))


def _speaker(pool: Pool, query: Query) -> Floats:
    speaker_ids, is_note = pool.features["speaker_id"], pool.features["turn_number"] < 0
    if not query.speaker_ids:
        return np.ones(len(speaker_ids))
    said = np.where(
        speaker_ids == query.speaker_ids[0], 1.0, np.isin(speaker_ids, query.speaker_ids) * 0.75
    )
    about = pool.names_speaker | (not query.names or USER in query.speaker_ids)
    return np.where(is_note, about, said)


def _substance(pool: Pool) -> Floats:
    new_terms = np.log1p(pool.features["new_terms"].clip(0, _MOST_NEW_TERMS)) / np.log1p(
        _MOST_NEW_TERMS
    )
    specific = (pool.features["tells_time"] + pool.features["has_names"]) / 2
    told = 0.4 * new_terms + 0.4 * (1 - pool.features["asks"]) + 0.2 * specific
    return np.where(pool.features["turn_number"] < 0, _NOTE_SUBSTANCE, told)


def _echo(pool: Pool) -> Floats:
    only_asks = (pool.features["asks"] == 1) & (pool.features["turn_number"] >= 0)
    found: Floats = np.interp(pool.meaning, _ECHO_RANGE, (0, -1)) * only_asks
    return found


def _date(pool: Pool, query: Query) -> Floats:
    at, about_from, about_to = (pool.features[name] for name in ("at", "about_from", "about_to"))
    found: Floats = 0.7 * (pool.spells_date == 1) * (pool.features["turn_number"] < 0)
    for start, end in query.periods:
        during = (start <= at) & (at < end)
        told = (start <= at) & (at < end + TOLD_WITHIN)
        about = (about_from < end) & (start < about_to)
        found = np.maximum(found, 0.3 * during + 0.35 * told + 0.35 * about)
    return found


def _answer_type(pool: Pool, query: Query) -> Floats:
    features = pool.features
    fitting: Floats = np.maximum(
        features["tells_time"] * query.asks_time, 0.6 * features["has_names"] * query.asks_name
    )
    return fitting
