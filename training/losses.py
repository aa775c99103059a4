"""What the model is trained to get right: the labels of messages, and the bearings of claims."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from fadewell.reading.labels import FAMILIES, TELLING, Bearing
from fadewell.reading.model.inputs import HEADS, SCORES, SHARED, Tokenizer
from training.batches import UNKNOWN, Item, stacked
from training.model import Model
from training.variants import Case

_EDGE_WEIGHT = 2.5
_SPAN_WEIGHTS = {"act": 1.5, "topic": 0.8, "lasts": 0.7, "flags": 1.0}
_WHOLE_WEIGHTS = {
    "intent": 0.6,
    "needs": 0.5,
    "families": torch.tensor([3.0 if family is TELLING else 1.2 for family in FAMILIES]),
}
_TOKENS_SHARE = 0.2  # A span is judged by its mean score, and a little by each token's.
_SHARPNESS = 15  # Of the choice of a target by its cosine.


def of_messages(model: Model, batch: Sequence[Item]) -> torch.Tensor:
    of_tokens, of_whole = map(model.heads, model([item.tokens for item in batch]))
    of_whole = of_whole[:, None]
    of_tokens = of_tokens + functional.pad(
        of_whole[..., HEADS["shared"]], (0, SCORES - SHARED.stop)
    )
    spans = stacked([item.labels["span"] for item in batch])
    together = (spans[:, :, None] == spans[:, None]).float()
    of_spans = together / (sizes := together.sum(-1, keepdim=True)) @ of_tokens

    # A long text counts for more than a short one, but not in proportion.
    lengths = torch.tensor([max(1, len(item.tokens.spans)) for item in batch])[:, None, None]
    parts = [_EDGE_WEIGHT * _losses(of_tokens, "edge", batch) / lengths.sqrt()]
    parts += [weight * _losses(of_whole, head, batch) for head, weight in _WHOLE_WEIGHTS.items()]
    for head, weight in _SPAN_WEIGHTS.items():
        each = _losses(of_spans, head, batch).lerp(_losses(of_tokens, head, batch), _TOKENS_SHARE)
        parts.append(weight * each / sizes)
    return torch.stack([each.sum() for each in parts]).sum() / len(batch)


def _losses(scores: torch.Tensor, head: str, batch: Sequence[Item]) -> torch.Tensor:
    """By text, token and label."""
    scores, labels = scores[..., HEADS[head]], stacked([e.labels[head] for e in batch], UNKNOWN)
    if not labels.is_floating_point():
        return functional.cross_entropy(scores.transpose(1, 2), labels, reduction="none")[..., None]
    each = functional.binary_cross_entropy_with_logits(scores, labels, reduction="none")
    return each * (labels != UNKNOWN)


def of_cases(model: Model, batch: Sequence[Case], tokenize: Tokenizer) -> torch.Tensor:
    """Each claim must give its earlier ones their bearings, and pick its target from the batch.

    The earlier claims of cases on other matters count as apart from it.
    """
    owners = torch.tensor([n for n, case in enumerate(batch) for _ in case.earlier])
    bearings = torch.tensor([[*Bearing].index(b) for case in batch for b, _ in case.earlier])
    texts = [case.later for case in batch] + [words for case in batch for _, words in case.earlier]
    vectors = model.vectors(list(map(tokenize, texts)))
    later, earlier = vectors[: len(batch)], vectors[len(batch) :]
    labelled = functional.cross_entropy(model.pairs(later[owners], earlier), bearings)

    apart = [*Bearing].index(Bearing.APART)
    is_own = torch.arange(len(batch))[:, None] == owners
    differs = torch.tensor([[one.matter != other.matter for other in batch] for one in batch])
    is_target, is_foreign = is_own & (bearings != apart), differs[:, owners]
    rows, columns = (is_foreign & (torch.rand(is_own.shape) < 0.1)).nonzero().T
    scores = model.pairs(later[rows], earlier[columns]).log_softmax(-1)[:, apart]
    unrelated = -scores.sum() / max(len(rows), 1)

    choices = (_SHARPNESS * later @ earlier.T).softmax(-1)
    chosen = (choices * is_target).sum(-1)[is_target.any(-1)]
    return 3 * labelled + unrelated - chosen.log().sum() / len(batch)
