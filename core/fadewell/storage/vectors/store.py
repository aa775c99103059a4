"""What a vector store has to offer. Chroma is the default one."""

from typing import Protocol

from fadewell.errors import StorageError
from fadewell.models.embedding.base import Vectors
from fadewell.storage.database import Seqs
from fadewell.storage.vectors.exact import Nearest


class VectorStoreError(StorageError):
    """The vector store failed. The ledger can still answer."""


class VectorStore(Protocol):
    """Named collections of numbered unit vectors, and no text.

    It is only a copy: whatever it loses is sent again from the ledger. Searches call `nearest`.
    The other methods run in the background or in upkeep, and may be slow.
    """

    def is_available(self) -> bool:
        """Whether this process may use it now."""

    def count(self, name: str) -> int:
        """How many vectors a collection has. This opens it, and creates it if need be."""

    def nearest(self, name: str, queries: Vectors, count: int) -> list[Nearest] | None:
        """For each query, the closest vectors. None, at once, if the collection is not open."""

    def apply(self, name: str, seqs: Seqs, vectors: Vectors, removed: list[int]) -> None:
        """Add or replace some vectors, and remove others."""

    def names(self) -> list[str]: ...

    def drop(self, name: str) -> None: ...

    def close(self) -> None: ...
