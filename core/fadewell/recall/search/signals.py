"""The ranking signals. Each has a value for each memory, from 0 to 1 or from -1 to 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fadewell.models.embedding.products import dots
from fadewell.recall import tuning
from fadewell.recall.search.candidates import repeats_before
from fadewell.recall.search.keywords import Floats
from fadewell.recall.search.pool import Flags, Indexes, Pool, mix
from fadewell.runtime.clock import DAY
from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.text.speakers import USER


def measure(pool: Pool) -> dict[str, Floats]:
    """The signals that a memory earns by itself and by the turns around it."""
    wants, is_bare = pool.query.plan.wants, _only_acknowledges(pool)
    earlier = list(np.where(is_bare, -1, pool.earlier))
    flow = np.where(is_bare, 0, pool.passage_flow[pool.starts])
    leaning = _leans_on_neighbours(pool)
    # Asked what the assistant said of a matter, its reply to that matter counts in any words.
    answers = _asks_for_reply(pool) * pool.is_assistant * _at(pool.match, pool.earlier[0])
    topical = {
        "meaning": _meaning(pool),
        "keywords": _keywords(pool),
        "nearby": leaning * _nearby(pool, earlier),
        "reply": np.maximum(leaning * _reply(pool, earlier), answers),
        "personal": _by_match(pool, passage_personal(pool)),
        "telling": _by_match(pool, pool.passages["tells"]),
        "amount": _by_match(pool, passage_amount(pool)),
        "same_work": _same_work(pool),
        "small_talk": -pool.small_talk,
        "asking": -pool.passages["asks"][pool.best_sentence] * pool.is_users_turn,
        "date": _date(pool),
        "graph": (flow - pool.match).clip(0),
        "echo": _echo(pool),
    }
    # The signals below only tell the kind of memory, so they need a tie to the query too.
    wants_reply = _wants_reply(pool)
    speaker, thread = _speaker(pool, wants_reply), _thread(pool, flow)
    named = speaker * bool(pool.query.names) * pool.is_turn
    words = pool.held_terms @ pool.term_weights + topical["nearby"]
    cues = [pool.meaning, words, topical["reply"], topical["date"] / 2, flow, named]
    cues.append(topical["same_work"])
    cued = np.interp(np.max(cues, axis=0), tuning.CUE_RANGE, (0, 1))
    return topical | {
        "thread": cued * thread,
        "speaker": cued * speaker,
        "substance": cued * _substance(pool),
        "answer_type": cued * _answer_type(pool),
        "assistant": cued * pool.is_assistant * (wants.work + wants.quote),
        "latest": cued * _latest(pool, thread),
        "user": cued * pool.is_users_turn * (1 - wants_reply),
        "note": cued * ~pool.is_turn,
    }


def _repeat(pool: Pool, total: Floats) -> Floats:
    """Against repeats of one sentence: all but the latest or, of fragments, all but the best."""
    said = pool.passages[pool.best_sentence]
    if pool.query.plan.is_tally:  # What has an amount counts once for each day.
        said["wording"] += (said["at"] // DAY * said["has_number"]).astype(np.int64)
    is_fragment = said["stop"] - said["start"] <= tuning.FRAGMENT_CHARS
    repeats = repeats_before(said, np.where(is_fragment, total, said["at"]))
    return np.interp(repeats * pool.is_turn, (0, tuning.FULL_REPEATS), (0, -1))


def _crowding(pool: Pool, total: Floats) -> Floats:
    """Against the later hits of one thread, so that evidence comes from all threads with some."""
    threads = pool.position // TURNS_PER_THREAD
    better = ((threads[:, None] == threads) & (total[:, None] < total)).sum(axis=1)
    return -_log_share(better, tuning.FULL_CROWD)


def _unlike(pool: Pool, total: Floats) -> Floats:
    """Against a user's turn unlike the best hits of other threads. What a tally counts is alike."""
    vectors, threads = pool.passage_vectors[pool.best_sentence], pool.position // TURNS_PER_THREAD
    leaders = np.argsort(-np.where(pool.is_assistant, -np.inf, total))[: tuning.LEADERS]
    is_apart = threads[leaders, None] != threads
    alike = (dots(vectors[leaders], vectors).clip(0) * is_apart).mean(axis=0) * pool.is_users_turn
    return np.asarray((alike - alike.max()) * pool.is_users_turn)


# These need the total of the others.
BY_BETTER_HITS = {"unlike": _unlike, "repeat": _repeat, "crowding": _crowding}


def _at(values: NDArray[Any], indexes: Indexes) -> Floats:
    """The values at these indexes, and 0 for an index of -1."""
    return np.where(indexes >= 0, values[indexes].T, 0).T


def _log_share(counts: NDArray[Any], most: int) -> Floats:
    """From 0 for none to 1 for the most, where the first few count for more."""
    return np.asarray(np.log1p(counts.clip(0, most)) / np.log1p(most))


def _only_acknowledges(pool: Pool) -> Flags:
    """Fragments such as "Noted." that follow another's statement, and take nothing from it."""
    before = pool.earlier[0]
    features, earlier = pool.features, pool.features[before]
    follows_statement = (before >= 0) & (earlier["asks"] == 0)
    is_fragment = features["stop"] <= tuning.FRAGMENT_CHARS
    is_others = earlier["speaker_id"] != features["speaker_id"]
    return np.asarray(is_fragment & follows_statement & is_others)


def _meaning(pool: Pool) -> Floats:
    """The similarity of its best sentence and, a little, that of the chunk around it."""
    sentence, chunk = (pool.passage_meaning[p] for p in (pool.best_sentence, pool.best_chunk))
    return sentence + np.where(chunk < sentence, *tuning.CHUNK_SHARES) * (chunk - sentence)


def _keywords(pool: Pool) -> Floats:
    """The query's words that stand in one sentence, and their BM25."""
    bm25 = pool.passage_terms[pool.best_sentence] @ pool.term_weights / tuning.FULL_BM25
    return mix(tuning.KEYWORDS_MIX, pool.passage_coverage[pool.best_sentence], bm25.clip(0, 1))


def _leans_on_neighbours(pool: Pool) -> Floats:
    """How far a turn needs those before it. In a chat with an assistant, only a short one does."""
    before = pool.earlier[0]
    is_users = pool.features["is_user"]
    with_assistant = pool.is_assistant | np.where(before >= 0, pool.is_assistant[before], is_users)
    shortness = np.interp(pool.features["stop"], tuning.SHORT_TURN_RANGE, (1, 0))
    return np.where(with_assistant, shortness, 1)


def _nearby(pool: Pool, earlier: list[Indexes]) -> Floats:
    """The query's words that it lacks, but that the two turns before it hold."""
    around = np.max([_at(pool.held_terms, rows) for rows in earlier], axis=0)
    return np.asarray((around * ~pool.held_terms) @ pool.term_weights)


def _reply(pool: Pool, earlier: list[Indexes]) -> Floats:
    """A reply takes its topic from the question before it, and a fragment from any turn before."""
    answered = _at(pool.meaning * (pool.features["asks"] > 0), earlier[0])
    continued = np.maximum(*(_at(pool.meaning, rows) for rows in earlier))
    return np.where(pool.features["stop"] <= tuning.FRAGMENT_CHARS, continued, answered)


def _thread(pool: Pool, flow: Floats) -> Floats:
    """The best meaning among the candidates close by in its thread, and the words they cover."""
    close = pool.distance <= tuning.CLOSE_TURNS
    meaning = (close * pool.meaning).max(axis=1, initial=0)
    coverage = (close @ pool.held_terms.astype(float) > 0) @ pool.term_weights
    matched = mix(tuning.THREAD_MIX, meaning, coverage)
    return np.where(pool.is_turn, matched, np.maximum(matched, flow))


def _speaker(pool: Pool, wants_reply: float) -> Floats:
    """It was said by whom the query asks about: a name, "I" or "you"."""
    query, speaker_ids = pool.query, pool.features["speaker_id"]
    if query.speaker_ids:
        first, *others = query.speaker_ids
        said = np.where(speaker_ids == first, 1.0, np.isin(speaker_ids, others) * tuning.LATER_NAME)
        about = pool.highest(pool.passage_names_speaker) + (USER in query.speaker_ids) > 0
        return np.where(pool.is_turn, said, about)
    people = pool.features["is_user"] | (not query.is_personal)
    said = np.where(pool.is_assistant, wants_reply, people * (1 - wants_reply))
    return np.where(pool.is_turn, said, 1.0)


def _novelty(passages: NDArray[Any]) -> Floats:
    return _log_share(passages["new_terms"], tuning.MOST_NEW_TERMS)


def _substance(pool: Pool) -> Floats:
    """For other people's turns: high if they use new words, state, and give a time or a name."""
    features = pool.features
    parts = _novelty(features), 1 - features["asks"], features["tells_time"], features["has_names"]
    is_others = ~features["is_user"] & ~pool.is_assistant
    return np.where(is_others, mix(tuning.SUBSTANCE_MIX, *parts), 0)


def _asks_for_reply(pool: Pool) -> float:
    return float(np.interp(pool.query.plan.wants.quote, tuning.WANTS_QUOTE_RANGE, (0, 1)))


def _wants_reply(pool: Pool) -> float:
    """The question is about the assistant's words, or they match far better than any others."""
    replies, others = (pool.match[pool.is_assistant == flag].max(initial=0) for flag in (1, 0))
    is_far_ahead = np.interp(others / max(replies, 1e-9), tuning.FAR_BEHIND_RANGE, (1, 0))
    alone = np.interp(replies, tuning.CLEAR_REPLY_RANGE, (0, 1)) * is_far_ahead
    return float(max(_asks_for_reply(pool), alone))


def passage_personal(pool: Pool) -> Floats:
    """How far each passage states something new in the first person."""
    passages = pool.passages
    return np.asarray(passages["is_personal"] * (1 - passages["asks"]) * _novelty(passages))


def passage_amount(pool: Pool) -> Floats:
    return np.asarray(pool.passages["has_number"] * (1 - pool.passages["asks"]))


def _by_match(pool: Pool, of_passages: Floats) -> Floats:
    """For a person's turn: the highest of its passages' values, each scaled by its match."""
    return pool.highest(pool.passage_match * of_passages) * (pool.is_turn & ~pool.is_assistant)


def _same_work(pool: Pool) -> Floats:
    """A user's turn that adds details, near one that names the same thing as the query."""
    naming = pool.naming
    close = (pool.distance[:, naming > 0] <= tuning.WORK_TURNS) * naming[naming > 0]
    adds = _novelty(pool.features) * (1 - pool.features["asks"]) * (1 - pool.small_talk)
    return np.asarray(close.max(axis=1, initial=0) * adds * pool.is_users_turn)


def _echo(pool: Pool) -> Floats:
    """Against a turn that only asks what the query asks."""
    only_asks = (pool.features["asks"] == 1) & pool.is_turn
    return np.where(only_asks, np.interp(pool.meaning, tuning.ECHO_RANGE, (0, -1)), 0)


def _date(pool: Pool) -> Floats:
    """It is from, or about, the time that the query names."""
    at, passages = pool.features["at"], pool.passages
    found: Floats = tuning.SPELLED_DATE * pool.highest(pool.passage_spells_date) * ~pool.is_turn
    for start, end in pool.query.periods:
        during = (start <= at) & (at < end)
        told = (start <= at) & (at < end + tuning.TOLD_WITHIN)
        about = pool.highest((passages["about_from"] < end) & (start < passages["about_to"]))
        rarity = tuning.COMMON_DATE / (
            tuning.COMMON_DATE + max(0, during.sum() - tuning.COMMON_DATE)
        )
        found = np.maximum(found, rarity * mix(tuning.DATE_MIX, during, told, about))
    return found


def _answer_type(pool: Pool) -> Floats:
    """It holds a time for "when", or a name for "who", "where" and "which"."""
    features, query = pool.features, pool.query
    name = tuning.NAME_AS_ANSWER * features["has_names"] * query.asks_name
    fitting = np.maximum(features["tells_time"] * query.asks_time, name)
    return np.where(pool.is_assistant, 0, fitting)  # A long reply holds some of each.


def _latest(pool: Pool, thread: Floats) -> Floats:
    """Work goes on from where it stopped: 1 for the last thread on the topic, then 1/2, 1/3."""
    on_topic = pool.is_turn & (thread >= tuning.ON_TOPIC * thread.max(initial=0))
    threads, at = pool.position // TURNS_PER_THREAD, pool.features["at"]
    newest_first = threads[on_topic][np.lexsort((-pool.position[on_topic], -at[on_topic]))]
    shares = {seq: 1 / n for n, seq in enumerate(dict.fromkeys(newest_first.tolist()), start=1)}
    return np.array([shares.get(seq, 0.0) for seq in threads.tolist()])
