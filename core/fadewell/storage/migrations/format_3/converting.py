"""One memory of format 2 and its kin, as format 3 has them. It needs no model."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from fadewell.storage.migrations.format_3.endings import link_correction, link_endings
from fadewell.storage.migrations.format_3.forgotten import withhold_forgotten
from fadewell.storage.migrations.format_3.memories import Memory, OldStore
from fadewell.storage.migrations.format_3.placing import place
from fadewell.storage.migrations.format_3.standing import withheld_spans
from fadewell.storage.migrations.format_3.words import is_respelling, overlap

# All that was made from a text with withheld words goes, and the text waits to be read again.
UNREAD: dict[str, Any] = {
    "reader_version": 0,
    "dates": {},
    "condenser": None,
    "summary": None,
    "essence": None,
}


def converted_pages(store: OldStore) -> Iterator[list[Memory]]:
    store.set_flags()
    for page in store.pages():
        for root in page:
            _convert(store, root)
        yield [memory for root in page for memory in root.with_kin()]


def _convert(store: OldStore, root: Memory) -> None:
    place(root)
    for step in (withhold_forgotten, link_endings):
        for memory in root.with_kin():
            step(store, memory)
    for memory in root.with_kin():
        if memory.source and memory.wordings:
            _correct(memory, memory.source)
        _choose_statements(memory)


def _correct(claim: Memory, source: Memory) -> None:
    """A claim that says something else now is dated by its edit. A respelt one keeps its date."""
    versions = [*claim.wordings, claim]
    for earlier, later in pairwise(versions):
        if is_respelling(earlier.text, later.text):
            later.at, later.valid_from = earlier.at, earlier.valid_from
        else:
            later.at = later.valid_from
    if claim.is_entry:
        link_correction(claim, versions[1].valid_from)
        if source.type != "turn":  # It takes the place of a fact that may be pinned or lasting.
            claim.pinned, claim.fades = claim.pinned | source.pinned, claim.fades & source.fades


def _choose_statements(memory: Memory) -> None:
    """An entry's source speaks for it. Only a fact notes that some of it was not understood."""
    withheld = withheld_spans(memory)
    for each in memory.statements:
        is_needed = memory.type in ("fact", "extracted") or not (each.is_opaque or memory.is_copy)
        each.is_kept = is_needed and not any(overlap(each.span, span) for span in withheld)
