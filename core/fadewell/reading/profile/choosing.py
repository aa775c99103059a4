"""From turns and facts to their claims: whose words each holds, and what they tell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fadewell.models.embedding.encoder import Encoder
from fadewell.reading.authorship import borrowed_spans, ends_in_play, own_text
from fadewell.reading.authorship_cues import ENDS_PLAY
from fadewell.reading.classify.fits import Classifiers
from fadewell.reading.profile.judging import by_label
from fadewell.reading.profile.selection import Choice, Selector
from fadewell.reading.profile.topics import ESSENTIAL, INSTRUCTION
from fadewell.reading.profile.voice import Voice, ends_of
from fadewell.reading.reader import Embed
from fadewell.records import Kind
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.text.chunks import chunk_spans
from fadewell.text.folding import fold
from fadewell.text.speakers import ASSISTANT

LOOK_BACK = 4  # Turns.

_PAUSE_THAT_ENDS_PLAY = 6 * 3_600
_SIGN_OF_ESSENTIAL = 0.15
_MOST_CLAIMS = 12
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b")
_UNSURE_KINDS = (Kind.ASSUMPTION, Kind.FAILURE)


@dataclass(frozen=True)
class Chooser:
    classifiers: Classifiers
    encoder: Encoder
    embed: Embed
    user_id: str
    wants_claims: bool

    def choose(self, rows: Sequence[Row], before: Sequence[Row]) -> list[tuple[Row, list[Choice]]]:
        """Each row with its borrowed spans, and the clauses in which it tells of its speaker."""
        threads: dict[str | None, list[Row]] = defaultdict(list)
        for row in before:
            threads[row.thread].append(row)
        selectors = {row.id: self._selector(row) for row in self._tellers(rows)}
        self._embed_together([row for row in rows if row.id in selectors], selectors)
        found = []
        for row in rows:
            found.append(self._chosen(row, threads[row.thread], selectors.get(row.id)))
            threads[row.thread].append(found[-1][0])
        return found

    def _chosen(
        self, row: Row, before: list[Row], selector: Selector | None
    ) -> tuple[Row, list[Choice]]:
        if row.is_entry:
            return row, [self._selector(row).topic_of(row.text)]
        previous = _previous(row, before[-LOOK_BACK:])
        if row.is_turn and row.speaker.is_person:
            row = with_columns(row, borrowed=_borrowed(row, previous, before))
        if selector is None:
            return row, []
        # A fact is shown as its caller wrote it, so its borrowed spans are not kept.
        known = row.findings.borrowed if row.is_turn else borrowed_spans(row.text)
        choices, borrowed = selector.select(row.text, known, partial(self._set_up, row, previous))
        kept = [
            c for c in choices if row.speaker.is_user or (c.is_essential and c.topic != INSTRUCTION)
        ]
        return with_columns(row, borrowed=borrowed) if row.is_turn else row, kept[:_MOST_CLAIMS]

    def _tellers(self, rows: Sequence[Row]) -> list[Row]:
        """Other people keep only essentials, so their short turns must hint at one as a whole."""
        rows = [row for row in rows if self.wants_claims and self._may_tell(row)]
        short = [row for row in rows if not row.speaker.is_user and len(chunk_spans(row.text)) == 1]
        if not (texts := [row.text for row in short]):
            return rows
        chances = by_label(self.classifiers["profile"], self.embed(texts), texts)
        signs = (sum(each[topic] for topic in ESSENTIAL) for each in chances)
        faint = {
            row.id for row, sign in zip(short, signs, strict=True) if sign < _SIGN_OF_ESSENTIAL
        }
        return [row for row in rows if row.id not in faint]

    def _may_tell(self, row: Row) -> bool:
        is_sure_fact = row.is_fact and row.trace.kind not in _UNSURE_KINDS
        tells = row.speaker.is_person if row.is_turn else is_sure_fact
        return tells and not self._is_about_another(row) and self.encoder.can_read(row.text)

    def _is_about_another(self, row: Row) -> bool:
        """An imported note opens with its file's name: "Mara: Is vegan" is not about the user."""
        title = row.metadata.get("note")
        if not row.is_fact or not isinstance(title, str) or fold(title) == fold(self.user_id):
            return False
        has_subject = row.text.startswith(title) or row.text.partition(":")[0] in title
        return has_subject and not _FIRST_PERSON.search(row.text)

    def _selector(self, row: Row) -> Selector:
        name = self.user_id if row.is_fact else None
        voices = self.classifiers["voice"] if row.is_turn else None
        by_clause = bool(row.speaker.is_user)
        return Selector(self.classifiers["profile"], self.embed, by_clause, name, voices)

    def _embed_together(self, rows: list[Row], selectors: dict[str, Selector]) -> None:
        """One call for a whole batch, since a hosted embedder is slow to answer."""
        if len(rows) > 1:
            owns = {row.id: own_text(row.text, borrowed_spans(row.text)) for row in rows}
            parts = [
                part for id, own in owns.items() for part in selectors[id].texts_in(own).values()
            ]
            self.embed([*parts, *(end for row in rows for end in ends_of(row.text))])

    def _set_up(self, row: Row, previous: Row | None) -> float:
        """The chance that the previous turn began a game or an exercise that is still going on."""
        if previous is None or not self.encoder.can_read(previous.text):
            return 0
        if ENDS_PLAY.search(previous.text) or ENDS_PLAY.search(row.text):
            return 0
        opening = ends_of(previous.text)[:1]
        return Voice.of(self.classifiers["voice"], self.embed(opening), opening).sets_up


def _previous(row: Row, before: list[Row]) -> Row | None:
    """The same speaker's last turn, unless the thread has rested since."""
    recent = (each for each in reversed(before) if row.at - each.at < _PAUSE_THAT_ENDS_PLAY)
    return next((each for each in recent if each.speaker.id == row.speaker.id), None)


def _borrowed(row: Row, previous: Row | None, before: list[Row]) -> list[tuple[int, int, str]]:
    if previous is None:
        return borrowed_spans(row.text)
    spans = previous.findings.borrowed or borrowed_spans(previous.text)  # It may not be read yet.
    reply = before[-1].text if before[-1].speaker.id == ASSISTANT else ""
    return borrowed_spans(
        row.text, previous.text, reply, playing=ends_in_play(previous.text, spans)
    )
