"""Records as lines of text. Stored text is indented, so it cannot pass for a line of ours."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from fadewell_cli.terminal import one_line

if TYPE_CHECKING:
    from fadewell import Hit, Memory

_PREVIEW_CHARS = 200
_INDENT = "    "


def row(memory: "Memory", marks: str = "") -> str:
    """One line, for lists."""
    text = one_line(_said(memory)[: 4 * _PREVIEW_CHARS])
    if len(text) > _PREVIEW_CHARS:
        text = text[:_PREVIEW_CHARS] + "..."
    facts = f"{memory.id}  {memory.at:%Y-%m-%d}  {memory.strength:.2f}  {_status(memory):<10}"
    return f"{facts}  {one_line(marks + text)}"


def card(memory: "Memory") -> Iterator[str]:
    """The whole memory."""
    facts = [memory.kind, f"priority {memory.priority}", f"strength {memory.strength:.2f}"]
    yield f"{memory.id}  {memory.at:%Y-%m-%d}  {', '.join([*facts, _status(memory)])}"
    yield from (_INDENT + line for line in _said(memory).splitlines())
    notes = {
        "tags": ", ".join(memory.tags),
        "thread": memory.thread,
        "outdated": "; ".join(memory.outdated),
        "reason": memory.reason,
        "superseded by": memory.superseded_by,
        "withheld": "; ".join(memory.withheld),
    }
    yield from (f"  {name}: {one_line(note)}" for name, note in notes.items() if note)


def ranking(hits: "list[Hit]", explain: bool) -> Iterator[str]:
    for hit in hits:
        marks = hit.text.partition(hit.memory.text)[0]  # What a model is told before the words.
        yield f"{hit.score:.2f}  {row(hit.memory, marks)}"
        yield from (f"      later: {row(newer)}" for newer in hit.newer)
        if explain:
            signals = sorted(hit.why.items(), key=lambda signal: -abs(signal[1]))
            yield "      why: " + ", ".join(f"{name} {share:+.2f}" for name, share in signals)


def table(counts: Mapping[str, object]) -> Iterator[str]:
    for name, value in counts.items():
        if isinstance(value, Mapping):
            value = ", ".join(f"{number} {key}" for key, number in value.items())
        yield f"{name.replace('_', ' '):<12}{value}"


def _status(memory: "Memory") -> str:
    if memory.state != "active":
        return memory.state
    if memory.reason or memory.expired:
        return "outdated" if memory.reason else "expired"
    return "pinned" if memory.pinned else memory.level


def _said(memory: "Memory") -> str:
    """The text, after its speaker or its place in a code base."""
    is_code = {"project", "path", "line"} <= memory.metadata.keys()
    source = "{path}:{line}".format_map(memory.metadata) if is_code else memory.speaker
    return f"{source}: {memory.text}" if source else memory.text
