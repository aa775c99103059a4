"""Fitting a low-rank adapter and its heads to the examples. The base model's weights stay fixed."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from fadewell.reading.model.inputs import Tokenizer
from training import losses, variants
from training.batches import batches, message_item
from training.examples import Example
from training.model import Model
from training.muon import Muon
from training.recipes import Recipe

_SEED = 7
_HEADS_RATE, _PAIRS_RATE = 3e-3, 1.5e-3
_WARM_UP = 0.05  # Of the steps.
_CASES_PER_BATCH = 24
_SHARE_OF_CASES = 0.6  # In one epoch. Seen more often, they are learned by heart.

Step = Callable[[], torch.Tensor]  # Gives one batch's loss.


def fit(recipe: Recipe, examples: Sequence[Example]) -> dict[str, np.ndarray]:
    torch.manual_seed(_SEED)
    random, model, tokenize = Random(_SEED), Model(recipe), Tokenizer(recipe.base.repository)
    plan = [_epoch(model, examples, tokenize, random) for _ in range(recipe.epochs)]
    steps = sum(map(len, plan))
    heads: list[dict[str, Any]] = [
        {"params": model.heads.parameters(), "lr": _HEADS_RATE},
        {"params": model.pairs.parameters(), "lr": _PAIRS_RATE},
    ]
    optimisers = [
        Muon((each for each in model.bert.parameters() if each.requires_grad), recipe.rate),
        torch.optim.AdamW(heads, weight_decay=0.05, fused=True),
    ]
    warm_up = int(_WARM_UP * steps)
    schedules = [get_linear_schedule_with_warmup(each, warm_up, steps) for each in optimisers]
    model.train()
    for number, epoch in enumerate(plan, start=1):
        began, total = time.monotonic(), 0.0
        for step in epoch:
            (loss := step()).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            for each in (*optimisers, *schedules):
                each.step()
            model.zero_grad()
            total += loss.item()
        took = time.monotonic() - began
        print(f"Epoch {number}: loss {total / len(epoch):.3f}, {took:.0f} s", flush=True)
    return model.adapter()


def _epoch(
    model: Model, examples: Sequence[Example], tokenize: Tokenizer, random: Random
) -> list[Step]:
    items = [message_item(each, tokenize) for each in variants.messages(examples, random)]
    steps = [partial(losses.of_messages, model, batch) for batch in batches(items, random)]
    cases = list(variants.cases(examples))
    cases = random.sample(cases, int(_SHARE_OF_CASES * len(cases)))
    for start in range(0, len(cases), _CASES_PER_BATCH):
        batch = cases[start : start + _CASES_PER_BATCH]
        steps.append(partial(losses.of_cases, model, batch, tokenize))
    random.shuffle(steps)
    return steps
