"""The question that a short answer belongs to."""

from fadewell.text.sentences import sentence_spans

_READ_CHARS = 1_500
_LONGEST = 200


def last_question(reply: str) -> str:
    """A reply's last run of questions, word for word. With no question mark, its last sentence."""
    reply = reply[-_READ_CHARS:]
    spans = list(sentence_spans(reply))
    asking = [n for n, (_, stop) in enumerate(spans) if reply[stop - 1] in "?？؟"]
    if not spans:
        return ""
    first = last = asking[-1] if asking else len(spans) - 1
    while first - 1 in asking and spans[last][1] - spans[first - 1][0] <= _LONGEST:
        first -= 1
    return reply[spans[first][0] : spans[last][1]][-_LONGEST:]


def with_question(words: str, question: str | None) -> str:
    return f'(asked "{question}") {words}' if question else words
