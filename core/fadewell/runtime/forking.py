"""Surviving a fork, as under gunicorn.

A child has none of its parent's threads, so a lock that one of them held would stay held for ever,
and neither SQLite's connections nor Chroma's can be shared. A fork therefore waits until no thread
is in a `no_fork` block, and the parent first lets go of what must not be inherited.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import filelock  # noqa: F401  Its fork hooks must be older than ours, so that ours run first.

_PATIENCE = 60.0


class Holder(Protocol):
    def let_go(self) -> None:
        """Close whatever a child must not inherit. It is opened again when next needed."""


class _Gate:
    def __init__(self) -> None:
        self.turnstile = threading.Lock()  # A waiting fork holds it, so that no new block starts.
        self.changed = threading.Condition()
        self.inside: set[int] = set()  # The threads that are in a block.
        self.holders: weakref.WeakSet[Holder] = weakref.WeakSet()

    def shut(self) -> None:
        self.turnstile.acquire()
        with self.changed:
            self.changed.wait_for(lambda: self.inside <= {threading.get_ident()}, _PATIENCE)
        for holder in list(self.holders):
            holder.let_go()

    def reopen_in_child(self) -> None:
        self.changed = threading.Condition()
        self.inside &= {threading.get_ident()}
        self.turnstile.release()


_gate = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_gate.shut,
        after_in_parent=_gate.turnstile.release,
        after_in_child=_gate.reopen_in_child,
    )


@contextmanager
def no_fork() -> Iterator[None]:
    """Make a fork in any other thread wait. Enter it before taking a lock. Blocks may nest."""
    if (thread := threading.get_ident()) in _gate.inside:
        yield
        return
    try:
        with _gate.turnstile:
            _gate.inside.add(thread)
        yield
    finally:
        with _gate.changed:
            _gate.inside.discard(thread)
            _gate.changed.notify_all()


def let_go_before_fork(holder: Holder) -> None:
    with no_fork():
        _gate.holders.add(holder)
