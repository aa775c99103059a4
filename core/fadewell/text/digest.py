"""Stable numbers that stand in for text in indexes and tombstones."""

import hashlib


def digest(*parts: str) -> int:
    """63 bits of a hash. Stores depend on these values, so the function must never change."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "big") >> 1
