"""Do these words belong to the person, or to the project where they were said?

The reader's labels say what may be personal: an order, or a fact on a topic of life. Its meaning
then decides, against examples of each side. What is in doubt stays in the project.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fadewell.calls.operation import Operation
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import Encoder, similarity
from fadewell.reading.conventions import OF_TEAM, given_up
from fadewell.reading.labels import ESSENTIAL, Act, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim
from fadewell.text.clauses import Clause, clauses_in
from fadewell.text.questions import with_question
from fadewell.text.sentences import speaks_of_self
from fadewell.text.spans import Span, overlap

_MANNER = (
    "make your replies brief and concise",
    "give me longer, more detailed explanations",
    "speak to me in Spanish",
    "talk to me in a casual, direct tone",
    "address me by my first name",
    "don't say sorry or praise me",
    "no jokes or smileys in our chat",
    "format your answers as plain prose, without lists",
    "be honest and tell me when you disagree",
    "don't ask me follow-up questions or sum up",
    "explain it to me in simple words",
    "don't lecture, warn or moralise at me",
    "talk to me without technical terms",
    "don't end your replies with a question or an offer",
    "no headings, tables or bold text in your replies",
    "give me temperatures in Celsius and distances in kilometres",
)
_LIFE = (
    "I am a teacher, and that is my job",
    "my family and my children",
    "my health and what I eat",
    "the city where I live",
    "my name, my age and who I am",
    "my hobbies and my pets",
    "I have a medical condition or a disability",
    "I am an engineer at a company",
    "I use this text editor, such as vim",
    "I use this shell and operating system on my own computer",
)
_WORK = (
    "use this package manager and build tool",
    "commit, merge and push to the git branch",
    "the wording of commit messages and pull requests",
    "write the code, its functions and comments in this style",
    "run the tests and checks",
    "the language of the documentation and the readme",
    "the API endpoint returns this response",
    "the error messages and logs of the app",
    "deploy the release to the server",
    "the database schema and its sample data",
    "edit the files in that directory",
    "write it in this programming language and framework",
    "I maintain this software project",
    "document and explain each change in a code comment",
    "what error messages should say",
    "my app, what it does and who uses it",
    "where the users and customers of our app are",
    "the game or website that I am building",
    "where we host our servers and data",
    "what may be put in the names of branches, files and variables",
    "the units in which distances, times and prices are stored",
    "the text and layout of the user interface",
)

_TELLING = frozenset({Act.TELL, Act.ANSWER, Act.REMEMBER, Act.CORRECT})
_OF_LIFE = (ESSENTIAL | {Topic.VEHICLE, Topic.PASTIME}) - {Topic.WORK, Topic.MEANS}
# How much closer to the person than to the work its meaning must be.
_LEAD_OF_ORDER, _LEAD_ON_LIFE, _LEAD_ON_OTHER_TOPIC = 0.1, 0.0, 0.16
_LEAD_OF_SUBJECT = 0.1
_LEAST_LIKE_MANNER = 0.27

_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|code[ ]?bases?)"
_HERE = re.compile(rf"\b(?:this|our|the) (?:[\w-]+ )?{_PLACE}\b|\bhere\b(?!['’]s| is| on)", re.I)
_EVERYWHERE = re.compile(
    rf"""\b(?: (?:in|for|across)\ (?:all|every|any) | across | (?<=,\ )(?:all|every|any)
    | wh(?:at|ich)ever | regardless | no\ matter ) (?:\ (?:of|my|the|which|what))*\ {_PLACE}\b
    | \bwh(?:at|er)ever\ (?:we|I)(?:['’]?re|['’]?m|\ are|\ am)?\ work""",
    re.IGNORECASE | re.VERBOSE,
)
# What an order applies to, and what a fact is about, if that is not plainly "you" or "I".
_APPLIES_TO = re.compile(
    r"\b(?:in|for|on|inside) (?:the|our) (?!future\b)([\w-]+(?: [\w-]+)?)", re.I
)
_OF_SELF = re.compile(r"\b(?:I|im|ive|my|me)\b", re.I)
_SUBJECT = re.compile(r"(?:my|our) [\w-]+", re.I)

_examples: WeakKeyDictionary[Encoder, Vectors] = WeakKeyDictionary()


class _Likeness(NamedTuple):
    """To the closest example of each sort."""

    manner: float
    life: float
    work: float

    @property
    def is_manner(self) -> bool:
        return self.manner >= max(self.work + _LEAD_OF_ORDER, _LEAST_LIKE_MANNER)

    @property
    def is_life(self) -> bool:
        return self.life >= self.work + _LEAD_OF_SUBJECT


def personal_spans(op: Operation, text: str, claims: Sequence[Claim]) -> list[Span]:
    """The parts of a text that hold in every project, in order."""
    clauses = clauses_in(text, [claim.span for claim in claims])
    orders = [claim.span for claim in claims if claim.topic is Topic.INSTRUCTION]
    facts = [e for e in claims if e.act in _TELLING and e.topic is not Topic.INSTRUCTION]
    reaches = [each.span() for each in _EVERYWHERE.finditer(text)]
    facts = [e for e in facts if not any(start < e.span[0] < stop for start, stop in reaches)]
    spans = [
        _whole([each.span for each in clauses if overlap(each.span, fact.span)] or [fact.span])
        for fact in facts
        if _is_of_person(op, text, fact)
    ]
    for sentence in dict.fromkeys(each.sentence for each in clauses):
        own = [each for each in clauses if each.sentence == sentence]
        own = [each for each in own if not any(overlap(each.span, e.span) for e in facts)]
        spans += _personal_orders(op, text, sentence, [*_ordering_parts(text, own, orders)])
    return sorted(set(spans))


def _is_of_person(op: Operation, text: str, fact: Claim) -> bool:
    words = with_question(text[slice(*fact.span)], fact.question)
    if _EVERYWHERE.search(words):
        return True
    if fact.topic is Topic.PLAN or re.search(rf"\b{_PLACE}\b", words, re.IGNORECASE):
        return False
    if given_up(words) and not _OF_SELF.search(words):  # "we're done with hackney" is no move.
        return False
    if fact.topic is Topic.TOOLS and (OF_TEAM.match(words) or not speaks_of_self(words)):
        return False
    if (subject := _SUBJECT.match(words)) and not _likeness(op, subject[0]).is_life:
        return False
    like = _likeness(op, words)
    lead = _LEAD_ON_LIFE if fact.topic in _OF_LIFE else _LEAD_ON_OTHER_TOPIC
    return like.life - like.work >= lead or (fact.topic is Topic.TASTE and like.is_manner)


def _ordering_parts(text: str, clauses: list[Clause], orders: list[Span]) -> Iterator[Span]:
    """A sentence is cut only at a conjunction, so an order keeps the condition before it."""
    parts = [[each.span] for each in clauses[:1]]
    for (earlier, _), (later, _) in pairwise(clauses):
        if re.search(r"[\w;]", text[earlier[1] : later[0]]):
            parts.append([])
        parts[-1].append(later)
    for part in parts:
        if ordering := [span for span in part if any(overlap(span, each) for each in orders)]:
            yield part[0][0], ordering[-1][1]


def _personal_orders(op: Operation, text: str, sentence: Span, parts: list[Span]) -> list[Span]:
    """An order is the person's if it is about how to talk to them, or says that it is for all."""
    heading = text[: text.rfind(":\n", 0, sentence[0]) + 1].rpartition("\n")[2]
    parts = [e for e in parts if not _HERE.search(f"{heading} {text[sentence[0] : e[1]]}")]
    if not parts:
        return []
    reach = sentence[1] if len(parts) == 1 else parts[0][1]
    if _EVERYWHERE.search(f"{heading} {text[sentence[0] : reach]}"):
        return [_whole(parts)]
    words = {each: text[slice(*each)] for each in parts}
    own = [e for e in parts if _EVERYWHERE.search(words[e]) or _is_of_manner(op, words[e])]
    if own and all(_only_goes_on(op, words[each]) for each in parts if each not in own):
        return [_whole(parts)]
    return own


def _is_of_manner(op: Operation, words: str) -> bool:
    """So is "no emojis in the replies", and "no emojis in the UI" is not."""
    return all(_likeness(op, each).is_manner for each in [words, *_APPLIES_TO.findall(words)])


def _only_goes_on(op: Operation, words: str) -> bool:
    """Whether they are the rest of an order, as in "the answer first and the reasons after"."""
    sense, like = op.parts.reader.sense(words, Lead()), _likeness(op, words)
    return like.manner > like.work + _LEAD_OF_ORDER / 2 and not (sense and sense.claims)


def _likeness(op: Operation, words: str) -> _Likeness:
    if (encoder := op.parts.encoder) not in _examples:
        _examples[encoder] = encoder.passages([*_MANNER, *_LIFE, *_WORK])
    op.parts.embedder.settle()
    cosines = _examples[encoder] @ encoder.passages([words])[0]
    alike = similarity(cosines, op.parts.ledger.store().baseline).tolist()
    life, work = len(_MANNER), len(_MANNER) + len(_LIFE)
    return _Likeness(max(alike[:life]), max(alike[life:work]), max(alike[work:]))


def _whole(spans: Sequence[Span]) -> Span:
    return spans[0][0], spans[-1][1]
