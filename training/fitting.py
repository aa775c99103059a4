"""Fitting a low-rank adapter and its heads to the examples. The base model's weights stay fixed."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file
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
_ONE_IN_FINISH, _PACE_OF_FINISH = 8, 0.1
_KNOWN_PER_NEW, _PACE_OF_EXTENDING = 2, 0.25
_CASES_PER_BATCH = 24
_SHARE_OF_CASES = 0.6  # In one epoch. Seen more often, they are learned by heart.

Step = Callable[[], torch.Tensor]  # Gives one batch's loss.


def fit(recipe: Recipe, examples: Sequence[Example]) -> dict[str, np.ndarray]:
    torch.manual_seed(_SEED)
    random, model, tokenize = Random(_SEED), Model(recipe), Tokenizer(recipe.base.repository)
    plan = [
        _epoch(model, variants.messages(examples, random), examples, tokenize, random)
        for _ in range(recipe.epochs)
    ]
    _train(model, plan, recipe.rate, 1)
    _finish(model, recipe, examples)
    return model.adapter()


def extend(
    recipe: Recipe, new: Sequence[Example], known: Sequence[Example]
) -> dict[str, np.ndarray]:
    """Teach the present adapter more, among enough of what it knows that it keeps that."""
    torch.manual_seed(_SEED)
    random, model, tokenize = Random(_SEED), Model(recipe), Tokenizer(recipe.base.repository)
    model.load(load_file(recipe.base.adapter))
    plan = []
    for _ in range(recipe.epochs // 2):
        mixed = [*new, *random.sample(known, min(len(known), _KNOWN_PER_NEW * len(new)))]
        plan.append(_epoch(model, variants.messages(mixed, random), mixed, tokenize, random))
    _train(model, plan, recipe.rate, _PACE_OF_EXTENDING)
    _finish(model, recipe, [*known, *new])
    return model.adapter()


def _finish(model: Model, recipe: Recipe, examples: Sequence[Example]) -> None:
    """A short, gentle pass, in which more messages have turns before them."""
    torch.manual_seed(_SEED)
    random, tokenize = Random(_SEED), Tokenizer(recipe.base.repository)
    some = random.sample(examples, len(examples) // _ONE_IN_FINISH)
    epoch = _epoch(model, variants.in_mid_chat(examples, random), some, tokenize, random)
    _train(model, [epoch], recipe.rate, _PACE_OF_FINISH)


def _train(model: Model, plan: list[list[Step]], rate: float, pace: float) -> None:
    steps = sum(map(len, plan))
    heads: list[dict[str, Any]] = [
        {"params": model.heads.parameters(), "lr": pace * _HEADS_RATE},
        {"params": model.pairs.parameters(), "lr": pace * _PAIRS_RATE},
    ]
    optimisers = [
        Muon((each for each in model.bert.parameters() if each.requires_grad), pace * rate),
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


def _epoch(
    model: Model,
    messages: Iterable[Example],
    paired: Sequence[Example],
    tokenize: Tokenizer,
    random: Random,
) -> list[Step]:
    items = [message_item(each, tokenize) for each in messages]
    steps = [partial(losses.of_messages, model, batch) for batch in batches(items, random)]
    cases = list(variants.cases(paired))
    cases = random.sample(cases, int(_SHARE_OF_CASES * len(cases)))
    for start in range(0, len(cases), _CASES_PER_BATCH):
        batch = cases[start : start + _CASES_PER_BATCH]
        steps.append(partial(losses.of_cases, model, batch, tokenize))
    random.shuffle(steps)
    return steps
