"""A short answer is often mended a moment later: "M", "Got it.", "sorry, L".

The model sees only the last exchange, and so not the question. Here it is shown that too.
"""

import re
from collections.abc import Sequence

from fadewell.reading.labels import TELLING, Act, Flag, Intent, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network
from fadewell.reading.reader import Claim, Sense, lead_of
from fadewell.reading.tagging import tags_in
from fadewell.storage.row import Row

_LONGEST_ANSWER, _LONGEST_AMENDMENT = 4, 8  # Words.
_SURE_OF_ANSWER, _SURE_IF_SERIOUS = 0.9, 0.5
_SURE_OF_CHATTER = 0.9
_NUMBER = re.compile(r"\d+")


def with_amendment(
    network: Network, row: Row, before: Sequence[Row], claims: Sequence[Claim], sense: Sense
) -> tuple[Claim, ...]:
    """It may add to the answer or replace it, so it is a correction, which shows beside it."""
    only_tells = all(claim.act in (*TELLING, Act.CORRECT) for claim in claims)
    is_short = len(row.text.split()) <= _LONGEST_AMENDMENT and "?" not in row.text
    answered = only_tells and is_short and _just_answered(row, before)
    if not (answered and _answers_again(network, row.text, sense, *answered)):
        return tuple(claims)
    own_facts = (claim for claim in claims if claim.makes_entry and claim.act is not Act.ANSWER)
    return Claim(row.span, Act.CORRECT, Topic.OTHER, flags=frozenset({Flag.BACK})), *own_facts


def _just_answered(row: Row, before: Sequence[Row]) -> tuple[str, str] | None:
    """A question and the speaker's short answer, if nothing has been asked since."""
    own = [n for n, turn in enumerate(before) if turn.speaker.id == row.speaker.id]
    if not own or "?" in lead_of(row, before).reply:
        return None
    answer = before[own[-1]]
    question = lead_of(answer, before[: own[-1]]).question
    is_answer = answer.findings.told and len(answer.text.split()) <= _LONGEST_ANSWER
    return (question, answer.text) if is_answer and "?" in question else None


def _answers_again(network: Network, text: str, sense: Sense, question: str, answer: str) -> bool:
    """After a question nearly any words read as its answer, so chatter is told by its intent."""
    if _NUMBER.search(answer) and _NUMBER.search(text) and len(text.split()) <= _LONGEST_ANSWER:
        return True
    tags = tags_in(text, network(text, Lead(question).text))
    sureness = max((tag.chance_of(*TELLING, Act.CORRECT) for tag in tags), default=0)
    if any(Flag.SERIOUS in tag.flags for tag in tags):  # A missed allergy costs the most.
        chatter = max(sense.intents[Intent.CHAT], sense.intents[Intent.GO_ON])
        if sureness >= _SURE_IF_SERIOUS and chatter < _SURE_OF_CHATTER:
            return True
    return sureness >= _SURE_OF_ANSWER and sense.intent in (Intent.STATEMENT, Intent.FOLLOW_UP)
