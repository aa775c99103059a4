"""Which of a message's decisions are a project's conventions.

The model also hears one in "we switched from Tesco to Aldi", and in fragments. A convention never
fades, so it has to be plain that software is meant.
"""

from collections.abc import Sequence

from fadewell.reading.labels import CONVENTION, Act, Topic
from fadewell.reading.messages import read_message
from fadewell.reading.model.inputs import Lead
from fadewell.reading.model.network import Network
from fadewell.reading.reader import Claim

_FEWEST_WORDS = 3
# Pairs that are enough: how sure the model is of the act, and that the words are about software.
_ENOUGH = ((0.7, 0.8), (0.95, 0.5))
_AS_TASK = "{}. How do I do that?"  # The model tells which topics a task needs, and no statement.


def with_conventions(
    network: Network, text: str, claims: Sequence[Claim], need_of_tools: float = 0.0
) -> tuple[Claim, ...]:
    """One plain convention vouches for the other decisions of its message."""
    decisions = [
        each
        for each in claims
        if each.act is Act.DECIDE and len(text[slice(*each.span)].split()) >= _FEWEST_WORDS
    ]
    if not any(_is_plain(network, text, each, need_of_tools) for each in decisions):
        return tuple(claims)
    return tuple(each._replace(topic=CONVENTION) if each in decisions else each for each in claims)


def _is_plain(network: Network, text: str, claim: Claim, need_of_tools: float) -> bool:
    if not (needed := [software for sure, software in _ENOUGH if claim.sureness >= sure]):
        return False
    if need_of_tools >= min(needed):
        return True
    task = read_message(network, _AS_TASK.format(text[slice(*claim.span)]), Lead(), 2)
    return task.needs[Topic.TOOLS] >= min(needed)
