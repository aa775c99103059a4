"""What the model is trained to get right: the labels of messages, and the bearings of claims."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from fadewell.reading.labels import Bearing
from fadewell.reading.model.inputs import HEADS, SCORES, SHARED, Tokenizer
from training.batches import UNKNOWN, Item, stacked
from training.model import Model
from training.variants import Case

_HEAD_WEIGHTS = {
    "edge": 2.5,
    "act": 1.5,
    "topic": 0.8,
    "lasts": 0.7,
    "flags": 1.0,
    "intent": 0.6,
    "needs": 0.4,
}
_SHARPNESS = 15  # Of the choice of a target by its cosine.


def of_messages(model: Model, batch: Sequence[Item]) -> torch.Tensor:
    of_tokens, of_whole = map(model.heads, model([item.tokens for item in batch]))
    shared = of_whole[:, None, HEADS["shared"]]
    of_tokens = of_tokens + functional.pad(shared, (0, SCORES - SHARED.stop))
    shares = stacked([item.labels["share"] for item in batch])
    total = torch.zeros(())
    for head, weight in _HEAD_WEIGHTS.items():
        labels = stacked([item.labels[head] for item in batch], UNKNOWN)
        is_of_whole, is_known = head in ("intent", "needs"), labels != UNKNOWN
        scores = (of_whole[:, None] if is_of_whole else of_tokens)[..., HEADS[head]]
        if labels.is_floating_point():
            each = functional.binary_cross_entropy_with_logits(scores, labels, reduction="none")
            losses = (each * is_known).sum(-1)
        else:
            losses = functional.cross_entropy(scores.transpose(1, 2), labels, reduction="none")
        if head == "edge":  # A long text counts for more than a short one, but not in proportion.
            losses = losses / is_known.sum(1, keepdim=True).clamp(min=1).sqrt()
        elif not is_of_whole:
            losses = losses * shares
        total = total + weight * losses.sum()
    return total / len(batch)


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
