"""What else goes when a clause does: the parts of its sentence that make no sense without it."""

from collections.abc import Sequence

from fadewell.reading.labels import KEEPING_OUT, SMALL_TALK, Intent
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Reader
from fadewell.text.clauses import Clause
from fadewell.text.spans import Span

_ASKING_NOTHING = (*SMALL_TALK, Intent.STATEMENT, Intent.FOLLOW_UP)


def leaning_on(
    reader: Reader, text: str, clauses: Sequence[Clause], going: Sequence[Span]
) -> list[Span]:
    sentences = {each.sentence for each in clauses if each.span in going}
    beside = (e.span for e in clauses if e.sentence in sentences and e.span not in going)
    return [span for span in beside if not stands_alone(reader, text[slice(*span)])]


def stands_alone(reader: Reader, clause: str) -> bool:
    """Whether it tells or asks something by itself."""
    if (sense := reader.sense(clause, Lead())) is None:
        return False
    acts = {claim.act for claim in sense.claims}
    return acts.isdisjoint(KEEPING_OUT) and (bool(acts) or sense.intent not in _ASKING_NOTHING)
