"""The default ranker's numbers, as `python -m benchmarks.tune` prints them."""

WEIGHTS = {
    "meaning": 2.5,
    "sentence": 2.5,
    "keywords": 2.0,
    "phrase": 1.5,
    "nearby": 2.0,
    "reply": 2.1,
    "thread": 4.5,
    "speaker": 3.0,
    "advice": 1.0,
    "substance": 3.2,
    "telling": 1.5,
    "date": 5.2,
    "answer_type": 2.6,
    "latest": 1.0,
    "echo": 7.5,
    "graph": 4.0,
    "repeat": 14.0,
    "crowding": 0.7,
    "strength": 0.2,
    "reranker": 0.2,
}
HALFWAY = 7.8
SPREAD = 2.2
