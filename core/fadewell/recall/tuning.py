"""The default ranker's numbers. `python -m benchmarks.tune` fits the first group."""

WEIGHTS = {
    "meaning": 3.7,
    "keywords": 4.6,
    "nearby": 3.0,
    "reply": 2.2,
    "date": 5.0,
    "thread": 4.5,
    "speaker": 2.4,
    "substance": 3.1,
    "news": 2.9,
    "answer_type": 2.0,
    "latest": 0.7,
    # These are not fitted. Each is set just high enough to decide the cases that it is for.
    "shared_work": 4.0,
    "telling": 8.0,
    "echo": 7.5,
    "graph": 4.0,
    "repeat": 14.0,
    "crowding": 2.0,
    "strength": 0.2,  # Enough to decide among near-equal hits, and no more.
    "reranker": 0.2,  # For each unit of the cross-encoder's log odds.
}
HALFWAY = 6.8
SPREAD = 2.1
