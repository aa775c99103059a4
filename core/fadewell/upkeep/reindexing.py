"""Rebuilding the vector index, with new vectors if the embedding model has changed."""

from collections.abc import Callable

from fadewell.calls.operation import BankParts

Progress = Callable[[int, int], None]  # Called with how many are done, and how many there are.

_PAGE = 256


def reindex(parts: BankParts, progress: Progress | None) -> int:
    """Returns how many passages were embedded again. An interrupted run resumes."""
    store, encoder = parts.ledger.store(), parts.encoder
    encoder.use_best_prefixes()
    done = 0
    if store.embedder is not None:
        changed = not parts.has_embedder_of(store)
        if changed:
            parts.ledger.begin_reembedding(encoder.name, encoder.fingerprint(), *encoder.measure())
        if changed or store.reembedded is not None:
            done = _reembed(parts, progress)
    parts.ledger.start_new_index(encoder.name)
    parts.classifiers.unload()
    parts.index.rebuild()
    return done


def _reembed(parts: BankParts, progress: Progress | None) -> int:
    done = 0
    while True:
        passages, left = parts.ledger.passages_to_reembed(_PAGE)
        if progress:
            progress(done, done + left)
        if not passages:
            return done
        vectors = parts.encoder.passages([passage.text for passage in passages])
        parts.ledger.replace_vectors(parts.encoder.name, [p.seq for p in passages], vectors)
        done += len(passages)
