"""The default reader: rules and classifiers for claims, and spaCy's tagger for statements."""

import re
from collections.abc import Iterator, Sequence

from fadewell.config import WritingConfig
from fadewell.models.embedding.encoder import Encoder
from fadewell.reading.authorship import own_text
from fadewell.reading.classify.fits import Classifiers
from fadewell.reading.expiry import told_end
from fadewell.reading.grammar import Statement
from fadewell.reading.moves import with_move_checked
from fadewell.reading.parser import Parsed, Parser
from fadewell.reading.passages import read_passages
from fadewell.reading.profile.choosing import Chooser
from fadewell.reading.profile.selection import Choice
from fadewell.reading.reader import Claim, Embed, Reading, Texts
from fadewell.records import MemoryType
from fadewell.storage.row import Findings, Row
from fadewell.text.entities import names_by_rule
from fadewell.text.spans import Span, locate
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms

RULES_VERSION = 2  # Raise it in any release that reads a text differently.


class RuleReader:
    def __init__(self, config: WritingConfig, encoder: Encoder, classifiers: Classifiers) -> None:
        self._config, self._encoder, self._classifiers = config, encoder, classifiers
        self._parser = Parser(config.spacy_model)
        # The same rules count for more with a model, so installing one has old texts read again.
        self.version = 2 * RULES_VERSION + self._parser.is_installed

    def problems(self) -> list[str]:
        return self._parser.problems()

    def read(self, given: Texts) -> list[Reading]:
        embed = given.embed
        chooser = Chooser(
            self._classifiers, self._encoder, embed, given.user_id, self._config.profile
        )
        chosen = chooser.choose(given.rows, given.before)
        rows = [row for row, _ in chosen]
        return [
            reading._replace(
                expires_at=told_end(row),
                borrowed=tuple(row.findings.borrowed),
                claims=tuple(_claim(row, choice, embed) for choice in choices),
                statements=tuple(self._placed(row, parsed.statements, embed)),
                names=tuple(dict.fromkeys([*parsed.names, *_borrowed_names(row)])),
                quantities=tuple(parsed.quantities),
            )
            for (row, choices), parsed, reading in zip(
                chosen, self._parsed(rows), read_passages(rows, embed), strict=True
            )
        ]

    def _parsed(self, rows: Sequence[Row]) -> list[Parsed]:
        """Borrowed words state nothing of their speaker, and so are not parsed."""
        stating = [row for row in rows if _may_state(row)]
        texts = [re.sub("\n{3,}", "\n\n", own_text(r.text, r.findings.borrowed)) for r in stating]
        parsed = iter(self._parser.parse(texts, quickly=not any(row.is_fact for row in stating)))
        return [next(parsed) if _may_state(r) else Parsed(names_by_rule(r.text)) for r in rows]

    def _placed(
        self, row: Row, statements: Sequence[Statement], embed: Embed
    ) -> Iterator[tuple[Span, Statement]]:
        """A span takes in the words that no statement has, such as "Actually", to end with it."""
        own, done = own_text(row.text, row.findings.borrowed), 0
        for number, statement in enumerate(statements, start=1):
            start, stop = locate(own, statement.text, done) or (done, done)
            if _is_left_over(gap := own[done:start]):
                start -= len(gap.lstrip(" ,.;:!?"))
            if number == len(statements) and _is_left_over(own[stop:]):
                stop = len(own.rstrip())
            yield (start, stop), with_move_checked(statement, self._classifiers["move"], embed)
            done = stop


def _may_state(row: Row) -> bool:
    """Documents and the assistant's advice end nothing, and an entry's source speaks for it."""
    return not (row.is_document or row.is_copy) and row.speaker.id != ASSISTANT


def _is_left_over(gap: str) -> bool:
    return "\n" not in gap.strip() and bool(terms(gap))


def _borrowed_names(row: Row) -> list[str]:
    return [name for a, b, _ in row.findings.borrowed for name in names_by_rule(row.text[a:b])]


def _claim(source: Row, choice: Choice, embed: Embed) -> Claim:
    start, stop, topic, tells_change, is_essential = choice
    entry = source._replace(
        type=MemoryType.PROFILE, text=source.text[start:stop], findings=Findings()
    )
    # An entry is often a whole sentence but for its full stop, and that has its vector already.
    stop_mark = "." if source.text[stop : stop + 1] == "." else ""
    [words] = read_passages([entry], lambda texts: embed([text + stop_mark for text in texts]))
    return Claim(
        (start, stop), topic, tells_change, is_essential, words._replace(expires_at=told_end(entry))
    )
