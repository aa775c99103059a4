"""Fitting a low-rank adapter and its heads to the examples. The base model's weights stay fixed."""

import time
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch.nn import functional
from transformers import BertConfig, BertModel, get_linear_schedule_with_warmup

from fadewell.reading.model.bases import Base
from fadewell.reading.model.inputs import HEADS, SCORES, Tokenizer
from training import variants
from training.batches import UNKNOWN, Item, batches, message_item, pair_item, stacked
from training.examples import Example

SEED = 7

_WIDTH = 384
_RANK = 32
_RATES = {"lora_A": 1e-3, "lora_B": 3e-3, "heads": 8e-3}
_WARM_UP = 0.06  # Of the steps.
_HEAD_WEIGHTS = {"edge": 2.0, "lasts": 0.5, "needs": 0.5, "intent": 0.7, "bearing": 1.2}


class Model(torch.nn.Module):
    def __init__(self, base: Base) -> None:
        super().__init__()
        layers, self._words = base.load(base.repository)
        config = BertConfig(
            vocab_size=1,
            hidden_size=_WIDTH,
            intermediate_size=4 * _WIDTH,
            num_hidden_layers=base.depth,
            hidden_dropout_prob=0.05,
            attention_probs_dropout_prob=0.0,
        )
        bert = BertModel(config, add_pooling_layer=False)
        own = bert.state_dict()
        bert.load_state_dict(own | {n: torch.tensor(w) for n, w in layers.items() if n in own})
        lora = LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules="all-linear")
        self.bert = inject_adapter_in_model(lora, bert)
        self.heads = torch.nn.Linear(_WIDTH, SCORES)
        for head in ("flags", "needs"):  # Each of their labels is rare.
            torch.nn.init.constant_(self.heads.bias[HEADS[head]], -2.5)

    def forward(self, batch: Sequence[Item]) -> tuple[torch.Tensor, torch.Tensor]:
        """The scores of each token, and of each whole text."""
        hidden = self.bert(
            inputs_embeds=stacked([self._words(item.tokens.ids) for item in batch]),
            token_type_ids=(types := stacked([item.tokens.types for item in batch])),
            attention_mask=(mask := stacked([[1] * len(item.tokens.ids) for item in batch])),
        ).last_hidden_state
        scores, own = self.heads(hidden), (mask - types)[..., None]
        return scores, (scores * own).sum(1, keepdim=True) / own.sum(1, keepdim=True)

    def adapter(self) -> dict[str, np.ndarray]:
        names = {"lora_A.default.weight": "down", "lora_B.default.weight": "up", "bert.": ""}
        tensors = {}
        for name, values in self.named_parameters():
            if values.requires_grad:
                for old, new in names.items():
                    name = name.replace(old, new)
                tensors[name] = values.detach().half().numpy()
        return tensors


def fit(base: Base, examples: Sequence[Example], epochs: int) -> dict[str, np.ndarray]:
    torch.manual_seed(SEED)
    random, model, tokenize = Random(SEED), Model(base), Tokenizer(base.repository)
    plan = [batches(_epoch(examples, tokenize, random), random) for _ in range(epochs)]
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
        for batch in epoch:
            (loss := _loss(*model(batch), batch)).backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total += loss.item()
        took = time.monotonic() - began
        print(
            f"Epoch {number} of {epochs}: loss {total / len(epoch):.3f}, {took:.0f} s", flush=True
        )
    return model.adapter()


def _epoch(examples: Sequence[Example], tokenize: Tokenizer, random: Random) -> list[Item]:
    items = [message_item(each, tokenize) for each in variants.messages(examples, random)]
    return items + [pair_item(each, tokenize) for each in variants.pairs(examples, random)]


def _loss(of_tokens: torch.Tensor, of_whole: torch.Tensor, batch: Sequence[Item]) -> torch.Tensor:
    shares = stacked([item.labels["share"] for item in batch])
    total = torch.zeros(())
    for head, part in HEADS.items():
        labels = stacked([item.labels[head] for item in batch], UNKNOWN)
        is_of_whole, is_known = head in ("intent", "needs", "bearing"), labels != UNKNOWN
        scores = (of_whole if is_of_whole else of_tokens)[..., part]
        if labels.is_floating_point():
            each = functional.binary_cross_entropy_with_logits(scores, labels, reduction="none")
            losses = (each * is_known).sum(-1)
        else:
            losses = functional.cross_entropy(scores.transpose(1, 2), labels, reduction="none")
        if head == "edge":  # A long text counts for more than a short one, but not in proportion.
            losses = losses / is_known.sum(1, keepdim=True).clamp(min=1).sqrt()
        elif not is_of_whole:
            losses = losses * shares
        total = total + _HEAD_WEIGHTS.get(head, 1.0) * losses.sum()
    return total / len(batch)
