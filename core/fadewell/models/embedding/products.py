"""Dot products that keep to the calling thread."""

from fadewell.models.embedding.base import Vectors

_WORTH_THREADS = 200_000  # Pairs.


def dots(rows: Vectors, others: Vectors) -> Vectors:
    """`rows @ others.T`, for a few `rows` and any number of `others`.

    numpy hands even a small product of matrices to a pool of threads. They then spin for some
    30 ms, and on a busy machine the caller waits for them. Products of two vectors stay here.
    """
    if len(rows) * len(others) > _WORTH_THREADS:
        return rows @ others.T
    pairs: Vectors = others[:, None, None, :] @ rows[None, :, :, None]
    return pairs[:, :, 0, 0].T
