"""The one use of LlamaIndex's insides: the call of `Memory.aget` that is reading a block.

`Memory` tells a block neither its token limit nor its `input`, and both decide what a block may
write into the history.
"""

import inspect

from llama_index.core.memory import Memory

_AGET = inspect.unwrap(Memory.aget).__code__


def reading_memory() -> tuple[Memory | None, object]:
    """That `Memory` and its `input`, or None for both if there is no such call."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not _AGET:
        frame = frame.f_back
    return (frame.f_locals["self"], frame.f_locals["input"]) if frame else (None, None)
