"""Examples as the tensors that the model is trained on."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from fadewell.reading.labels import FAMILIES, Act, Flag, Intent, Lasts, Topic
from fadewell.reading.model.inputs import BEGINS, GOES_ON, OUTSIDE, Tokenizer, Tokens
from fadewell.text.spans import overlap
from training.examples import Example

UNKNOWN = -100  # A label that teaches nothing.

_TOKENS_PER_BATCH = 700


class Item(NamedTuple):
    tokens: Tokens
    labels: dict[str, np.ndarray]  # By head: for each token, or for the whole.


def message_item(example: Example, tokenize: Tokenizer) -> Item:
    tokens = tokenize(example.text, example.lead.text)
    labels = _unknown(len(tokens.ids))
    own = slice(1, 1 + len(tokens.spans))
    if example.about:
        labels["span"][own], labels["topic"][own] = 1, [*Topic].index(example.about)
        return Item(tokens, labels)
    labels["edge"][own] = OUTSIDE
    labels["families"][:] = [any(m.act in family for m in example.marks) for family in FAMILIES]
    for number, mark in enumerate(example.marks, start=1):
        inside = [n for n, s in enumerate(tokens.spans, 1) if overlap(s, (mark.start, mark.stop))]
        labels["edge"][inside], labels["edge"][inside[:1]] = GOES_ON, BEGINS
        labels["span"][inside] = number
        labels["act"][inside] = [*Act].index(mark.act)
        if mark.topic or mark.act in (Act.REMEMBER, Act.CORRECT):
            labels["topic"][inside] = [*Topic].index(mark.topic or Topic.OTHER)
        labels["lasts"][inside] = max(n for n, e in enumerate(Lasts) if not n or e in mark.flags)
        labels["flags"][inside] = [flag in mark.flags for flag in Flag]
    if example.intent:
        labels["intent"][:] = [*Intent].index(example.intent)
        labels["needs"][:] = [topic in example.needs for topic in Topic]
    return Item(tokens, labels)


def batches(items: Sequence[Item], random: Random) -> list[list[Item]]:
    """Items of like length go together, which spares padding."""
    by_length = sorted(items, key=lambda item: (len(item.tokens.ids), random.random()))
    return list(_filled(by_length))


def stacked(arrays: Sequence[Sequence[float] | np.ndarray], padding: int = 0) -> torch.Tensor:
    tensors = [torch.as_tensor(each) for each in arrays]
    return pad_sequence(tensors, batch_first=True, padding_value=padding)


def _filled(items: Sequence[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        if len(batch) * len(item.tokens.ids) >= _TOKENS_PER_BATCH or len(batch) == 48:
            yield batch
            batch = []
    if batch:
        yield batch


def _unknown(length: int) -> dict[str, np.ndarray]:
    return {
        **{head: np.full(length, UNKNOWN) for head in ("edge", "act", "topic", "lasts")},
        "intent": np.full(1, UNKNOWN),
        "flags": np.full((length, len(Flag)), UNKNOWN, np.float32),
        "needs": np.full((1, len(Topic)), UNKNOWN, np.float32),
        "families": np.full((1, len(FAMILIES)), UNKNOWN, np.float32),
        "span": np.zeros(length, np.int64),  # The number of the one that a token is in, from 1.
    }
