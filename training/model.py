"""The reader's model in torch: a fixed base, its low-rank adapter and its heads."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn
from transformers import BertConfig, BertModel

from fadewell.reading.labels import Bearing
from fadewell.reading.model.inputs import HEADS, SCORES, Tokens
from fadewell.reading.model.pairs import pair_features
from training.batches import stacked
from training.recipes import Recipe

_WIDTH = 384
_DROPOUT = 0.1  # Of the words' vectors. In the layers it would cost too much time.
_PAIR_WIDTH = 192
_SIMILAR_LENGTHS = 3  # Texts of all lengths run in so many groups, which spares padding.


class PairHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(4 * _WIDTH, _PAIR_WIDTH)
        self.out = nn.Linear(_PAIR_WIDTH, len(Bearing))
        self.cosine = nn.Linear(1, len(Bearing))
        self.cosine.weight.data = torch.tensor([[4.0], [4.0], [8.0], [-4.0]])
        self.cosine.bias.data = torch.tensor([-2.0, -3.5, -6.0, 2.0])

    def forward(self, later: torch.Tensor, earlier: torch.Tensor) -> torch.Tensor:
        features = nn.functional.dropout(
            torch.cat(pair_features(later, earlier), -1), 0.1, self.training
        )
        cosines = (later * earlier).sum(-1, keepdim=True)
        return self.out(self.hidden(features).relu()) + self.cosine(cosines)


class Model(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        base = recipe.base
        layers, self._words = base.load(base.repository)
        config = BertConfig(
            vocab_size=1,
            hidden_size=_WIDTH,
            intermediate_size=4 * _WIDTH,
            num_hidden_layers=base.depth,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        bert = BertModel(config, add_pooling_layer=False)
        own = bert.state_dict()
        bert.load_state_dict(own | {n: torch.tensor(w) for n, w in layers.items() if n in own})
        lora = LoraConfig(
            r=recipe.rank,
            lora_alpha=recipe.rank,
            target_modules=["query", "key", "value", "dense"],
            layers_to_transform=list(range(recipe.fixed_layers, base.depth)),
        )
        self.bert = inject_adapter_in_model(lora, bert)
        self.heads = nn.Linear(_WIDTH, SCORES)
        self.pairs = PairHead()
        for head in ("flags", "needs", "families"):  # Each of their labels is rare.
            nn.init.constant_(self.heads.bias[HEADS[head]], -2.5)

    def forward(self, texts: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """The vector of each token, and of each whole text without what stands beside it."""
        words = stacked([self._words(each.ids) for each in texts])
        hidden = self.bert(
            inputs_embeds=nn.functional.dropout(words, _DROPOUT, self.training),
            token_type_ids=(types := stacked([each.types for each in texts])),
            attention_mask=(mask := stacked([[1] * len(each.ids) for each in texts])),
        ).last_hidden_state
        own = (mask - types)[..., None]
        return hidden, (hidden * own).sum(1) / own.sum(1)

    def vectors(self, texts: Sequence[Tokens]) -> torch.Tensor:
        order = torch.tensor([len(each.ids) for each in texts]).argsort()
        parts = [self([texts[n] for n in group])[1] for group in order.chunk(_SIMILAR_LENGTHS)]
        return nn.functional.normalize(torch.cat(parts)[order.argsort()], dim=-1)

    def adapter(self) -> dict[str, np.ndarray]:
        return {name: values.detach().half().numpy() for name, values in self._trained().items()}

    def load(self, adapter: Mapping[str, np.ndarray]) -> None:
        for name, values in self._trained().items():
            values.data = torch.tensor(adapter[name]).float()

    def _trained(self) -> dict[str, nn.Parameter]:
        """Under their names in an adapter's file."""
        names = {"lora_A.default.weight": "down", "lora_B.default.weight": "up", "bert.": ""}
        tensors = {}
        for name, values in self.named_parameters():
            if values.requires_grad:
                for old, new in names.items():
                    name = name.replace(old, new)
                tensors[name] = values
        return tensors
