"""Cutting a long text into pieces that the embedding model can read to their ends."""

from collections.abc import Iterator

from fadewell.text.sentences import sentence_spans

_CHUNK_BYTES = 600  # Bytes track tokens across scripts far better than characters do.
_FEWEST_BYTES = 12


def chunk_spans(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text from 0 on, and end with a sentence wherever one is short enough."""
    spans: list[tuple[int, int]] = []
    start = stop = 0
    for cut in _cuts(text):
        if stop > start and len(text[start:cut].encode()) > _CHUNK_BYTES:
            spans.append((start, stop))
            start = stop
        stop = cut
    return [*spans, (start, len(text))]


def sentence_passages(text: str, most: int) -> list[tuple[int, int]]:
    """The sentences that get a vector of their own, since a chunk's vector blurs an aside.

    Of a long text they are the first and the last, where its writer speaks for themselves.
    """
    chunks = set(chunk_spans(text))
    spans = [
        (start, stop)
        for start, stop in sentence_spans(text)
        if _FEWEST_BYTES <= len(text[start:stop].encode()) <= _CHUNK_BYTES
        and (start, stop) not in chunks
        and stop - start < len(text.strip())
    ]
    return spans if len(spans) <= most else spans[: most // 2] + spans[-most // 2 :]


def _cuts(text: str) -> Iterator[int]:
    for start, stop in sentence_spans(text):
        while start < stop:
            head = text[start : min(stop, start + _CHUNK_BYTES)].encode()[:_CHUNK_BYTES]
            cut = start + len(head.decode(errors="ignore"))
            if cut < stop and (space := text.rfind(" ", (start + cut) // 2, cut)) > start:
                cut = space
            yield (start := cut)
