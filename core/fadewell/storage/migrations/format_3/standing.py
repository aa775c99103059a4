"""How a text stands, by its links: what `history/standing.py` gives in this format."""

from collections.abc import Iterator
from typing import Any

from fadewell.storage.migrations.format_3.memories import Link, Memory
from fadewell.storage.migrations.format_3.words import WORD, Span, blank, covers, overlap, terms


def withheld_spans(memory: Memory) -> list[Span]:
    return sorted({link.span for link in memory.links if link.effect == "withholds"})


def standing(memory: Memory) -> dict[str, Any]:
    """The columns that hold it."""
    links, withheld = [*memory.links, *_inherited(memory)], withheld_spans(memory)
    text = blank(memory.text, withheld)
    endings, is_over = _endings(text, links)
    gone = [*withheld, *(link.span for link in endings)]
    last = endings[-1] if endings else None
    if withheld and not WORD.search(text):
        state = "withheld"
    elif is_over and memory.turn_number is None:
        state = "superseded"
    else:
        state = "dormant" if memory.state == "dormant" else "active"
    return {
        "text": text,
        "state": state,
        "valid_to": max(last.at, memory.valid_from) if last and is_over else None,
        "successor": last and ((memory.is_entry and last.claim) or last.source),
        "reason": last and last.reason,
        "ended": [(*link.span, link.at) for link in endings if link.effect == "ends"],
        "newer": [
            (*link.span, later, link.weight if link.effect == "may_change" else 1.0)
            for link in (*endings, *([] if is_over else _doubts(links, gone)))
            if (later := link.claim or link.source)
        ],
        "withheld": [(start, memory.text[start:stop]) for start, stop in withheld],
    }


def _inherited(entry: Memory) -> Iterator[Link]:
    if entry.is_copy and entry.source and (words := entry.source_span):
        for link in entry.source.links:
            if link.effect != "withholds" and overlap(link.span, words):
                part = max(0, link.start - words[0]), min(len(entry.text), link.stop - words[0])
                yield link.on(entry.span if covers(link.span, words) else part)


def _endings(text: str, links: list[Link]) -> tuple[list[Link], bool]:
    """The first link to end each span, and whether they leave nothing."""
    counted: list[Link] = []
    for link in sorted(links, key=lambda link: (link.at, link.made_by != "person")):
        if link.effect in ("ends", "repeats") and not any(
            covers(each.span, link.span) for each in counted
        ):
            counted.append(link)
            if not terms(text := blank(text, [link.span])):
                return counted, True
    return [link for link in counted if link.effect == "ends"], False


def _doubts(links: list[Link], gone: list[Span]) -> list[Link]:
    """The first and the latest on each span that holds. They all weigh the same."""
    by_span: dict[Span, list[Link]] = {}
    for link in links:
        if link.effect == "may_change" and not any(covers(each, link.span) for each in gone):
            by_span.setdefault(link.span, []).append(link)
    latest = [max(reversed(group), key=lambda link: link.at) for group in by_span.values()]
    return list(dict.fromkeys([*(group[0] for group in by_span.values()), *latest]))
