"""Fitting a low-rank adapter and its heads to the examples. The base model's weights stay fixed."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from fadewell.reading.model.bases import Base
from fadewell.reading.model.inputs import Tokenizer
from training import losses, variants
from training.batches import batches, message_item
from training.examples import Example
from training.model import Model

_SEED = 7
_RATES = {"lora_A": 1e-3, "lora_B": 1.6e-3, "heads": 8e-3, "pairs": 1.5e-3}
_WARM_UP = 0.05  # Of the steps.
_CASES_PER_BATCH = 24
_SHARE_OF_CASES = 0.6  # In one epoch. Seen more often, they are learned by heart.

Step = Callable[[], torch.Tensor]  # Gives one batch's loss.


def fit(base: Base, examples: Sequence[Example], epochs: int) -> dict[str, np.ndarray]:
    torch.manual_seed(_SEED)
    random, model, tokenize = Random(_SEED), Model(base), Tokenizer(base.repository)
    plan = [_epoch(model, examples, tokenize, random) for _ in range(epochs)]
    steps = sum(map(len, plan))
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    groups = [
        {"params": [each for name, each in trained.items() if part in name], "lr": rate}
        for part, rate in _RATES.items()
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(_WARM_UP * steps), steps)
    model.train()
    for number, epoch in enumerate(plan, start=1):
        began, total = time.monotonic(), 0.0
        for step in epoch:
            (loss := step()).backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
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
