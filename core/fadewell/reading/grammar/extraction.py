"""From a parsed text to its statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from fadewell.reading.grammar import grammar, lexicon, measures
from fadewell.reading.grammar.clauses import Clause, split_clauses
from fadewell.reading.grammar.features import Aspect, ValueKind
from fadewell.reading.grammar.frames import Frame, Phrase, opens_with_verb, read_frame
from fadewell.reading.grammar.paraphrases import normalise
from fadewell.reading.grammar.statement import Statement
from fadewell.reading.grammar.values import kind_of, value_of
from fadewell.reading.grammar.words import Word, norms

if TYPE_CHECKING:
    from spacy.tokens import Doc

ASSISTANT = "assistant"
_KNOWN_VERBS = lexicon.COMMON_VERBS | lexicon.CHANGING | set(lexicon.ENDINGS)
_OPENERS = {")": "(", "]": "[", '"': '"', "”": "“", "`": "`"}
_CODE = re.compile(r"[={}<>]|\w\(")
_REQUESTS = frozenset({"call", "tell", "give", "help", "show", "suggest", "recommend"})
_LONGEST_ITEM = 3
_NOT_IN_ITEMS = grammar.PREPOSITIONS | grammar.NEGATIONS | grammar.NOVELTY
_NOT_IN_ITEMS |= grammar.listed("of every both bit very quite pretty so")


def extract_statements(doc: Doc) -> list[Statement]:
    """One statement or more for each clause with content; opaque where it was not understood."""
    source = doc.text
    statements: list[Statement] = []
    shared: list[Word] | None = []
    sentence_start = 0
    for clause in split_clauses(doc):
        if not clause.joint:
            sentence_start = len(statements)
        elif _undoes(clause):
            statements[sentence_start:] = map(_as_history, statements[sentence_start:])
        borrowed = shared if _continues(clause) else []
        readable = clause.asserted and borrowed is not None
        borrowed = borrowed or []
        frame = read_frame(borrowed + clause.words) if readable else None
        shared = _subject_to_share(frame)
        for parts in _split_list(clause.words, frame):
            spans = [span for span in (borrowed, *parts) if span]
            text = " ".join(_quote(source, span) for span in spans)
            item = read_frame([w for span in spans for w in span]) if frame and parts[1:] else frame
            statements.append(_statement(text, item, clause))
    return statements


def _undoes(clause: Clause) -> bool:
    """Whether the clause goes on to tell of a return: "..., then moved back"."""
    is_past = any(word.tag in {"VBD", "VBN"} for word in clause.words)
    return is_past and not grammar.UNDOING.isdisjoint(norms(clause.words))


def _as_history(statement: Statement) -> Statement:
    is_change = statement.aspect is Aspect.CHANGE
    return replace(statement, aspect=Aspect.PAST) if is_change else statement


def _quote(source: str, words: list[Word]) -> str:
    """The words as they were written, with the mark that closes a bracket or a quote among them."""
    start, end = words[0].start, words[-1].end
    opener = _OPENERS.get(source[end : end + 1])
    return source[start : end + bool(opener and opener in source[start:end])]


def _continues(clause: Clause) -> bool:
    """Whether the clause leans on the subject before it. A bare verb after a comma does not."""
    if not clause.asserted or not opens_with_verb(clause.words):
        return False
    verb = next(word for word in clause.words if word.tag.startswith(("VB", "MD")))
    if verb.norm in _REQUESTS:
        return False
    return clause.joint in {"and", "but"} or (clause.joint == "," and verb.is_finite)


def _subject_to_share(frame: Frame | None) -> list[Word] | None:
    """The subject for a bare verb that follows; None if it may hang on "want to" or a modal."""
    if frame is None or frame.verb in lexicon.WISHING or grammar.MODALS & set(frame.auxiliaries):
        return None
    infinitive = any(p.preposition == "to" and p.words[0].tag == "VB" for p in frame.phrases)
    return None if infinitive and frame.verb != "be" else frame.subject


def _split_list(words: list[Word], frame: Frame | None) -> Iterator[list[list[Word]]]:
    """Give "I like tea and coffee" as "I like" with each item, and any other clause whole."""
    items = _list_items(words, frame) if frame else []
    if len(items) < 2:
        yield [words]
        return
    stem = words[: words.index(items[0][0])]
    for item in items:
        yield [stem, item]


def _list_items(words: list[Word], frame: Frame) -> list[list[Word]]:
    if frame.verb not in lexicon.COLLECTING or not frame.subject or not frame.phrases:
        return []
    phrases = frame.phrases
    if frame.verb == "be" and phrases[0].words[-1].norm == "allergic":
        phrases = phrases[1:]
    elif frame.verb == "be" and frame.subject[0].norm != "i":
        return []
    if not phrases or phrases[0].words[0].start < frame.subject[-1].end:
        return []
    conjunction = "or" if frame.negated else "and"
    items: list[list[Word]] = [[]]
    rest = [word for word in words if word.start >= phrases[0].words[0].start]
    for word in rest:
        if word.norm in {",", conjunction}:
            items.append([])
        else:
            items[-1].append(word)
    items = [item for item in items if item]
    return items if conjunction in norms(rest) and all(map(_is_item, items)) else []


def _is_item(words: list[Word]) -> bool:
    return len(words) <= _LONGEST_ITEM and _NOT_IN_ITEMS.isdisjoint(norms(words))


def _statement(text: str, frame: Frame | None, clause: Clause) -> Statement:
    opaque = Statement(text)
    if frame is None or not _looks_english(frame, clause):
        return opaque
    frame = replace(frame, phrases=list(frame.phrases))
    if not normalise(frame) or not _is_self_contained(frame):
        return opaque
    has_object = frame.first.preposition != ","
    preposition, words = frame.phrases.pop(0) if has_object else Phrase("", [])
    return Statement(
        text=text,
        subject=_subject_name(frame.subject),
        predicate=f"{frame.verb} {preposition}".strip(),
        object=_object_name(frame, preposition, words),
        kind=kind_of(words) if words else ValueKind.PLAIN,
        qualifiers=tuple(sorted(map(_qualifier, frame.phrases))),
        negated=frame.negated,
        aspect=frame.aspect,
        former=value_of(frame.former),
    )


def _looks_english(frame: Frame, clause: Clause) -> bool:
    """The model tags any language, and code, as though it were English."""
    said = norms(clause.words)
    if any(map(_CODE.search, said)) or not frame.verb.isalpha():
        return False
    return (
        not frame.subject
        or frame.subject[0].norm in {"i", "we", "my", "our", "the"}
        or bool(frame.auxiliaries)
        or frame.verb in _KNOWN_VERBS
        or (frame.tag in {"VBZ", "VBD"} and not {"the", "to", "at", "on", "for"}.isdisjoint(said))
    )


def _is_self_contained(frame: Frame) -> bool:
    """Whether the clause says, by itself, what it is about."""
    if not frame.subject:
        return True
    subject = norms(frame.subject)
    if subject[0] in grammar.INDEFINITES | grammar.ASIDES or subject[0].isdigit():
        return False
    if any(word.is_mark or word.tag.startswith("W") for word in frame.subject):
        return False
    phrases = frame.phrases[:1] if frame.aspect is Aspect.CHANGE else frame.phrases
    named = [p.words for p in phrases if not measures.is_relative(value_of(p.words))]
    if not all(grammar.POINTERS.isdisjoint(norms(words)) for words in (frame.subject, *named)):
        return False
    idle = frame.verb.split()[-1] in lexicon.CONVERSING and frame.first.preposition == ","
    return not idle and frame.verb != "be sure" and norms(frame.first.words[-1:]) != ["sure"]


def _subject_name(words: list[Word]) -> str:
    name = value_of(words).removeprefix("our ")
    return {"i": "I", "": ASSISTANT}.get(name, name)


def _object_name(frame: Frame, preposition: str, words: list[Word]) -> str:
    name = value_of(words)
    of_person = bool(frame.subject) and frame.subject[-1].norm in lexicon.PEOPLE | {"i"}
    named = len(frame.subject) == 1 and frame.subject[0].tag == "NNP"
    is_age = frame.verb == "be" and not preposition and name.isdigit() and len(name) < 3
    return f"{name} years old" if is_age and (of_person or named) else name


def _qualifier(phrase: Phrase) -> str:
    value = value_of(phrase.words)
    if value in grammar.ADDITIONS or (phrase.preposition, value) == ("as", "well"):
        return "also"
    return value if phrase.preposition in {"", ","} else f"{phrase.preposition} {value}"
