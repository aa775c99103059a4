"""Bring the ways of saying one thing to one frame: "I moved to Rome" is a new "I live in Rome"."""

from fadewell.reading.grammar import grammar, lexicon, measures
from fadewell.reading.grammar.features import Aspect, ValueKind
from fadewell.reading.grammar.frames import Frame, Phrase
from fadewell.reading.grammar.values import is_place_name, kind_of, value_of
from fadewell.reading.grammar.words import Word, norms
from fadewell.text.terms import stem

_FORMS_OF_BE = frozenset({"am", "is", "are", "was", "were", "been"})
_SETTING = frozenset({"be set", "be scheduled", "be planned", "be priced"})
_ROLES = lexicon.OCCUPATIONS | lexicon.SETTINGS | (lexicon.PEOPLE - lexicon.RELATIVES - {"family"})


def normalise(frame: Frame) -> bool:
    """Rewrite the frame in place. False when it tells of a plan or a wish, and not of a fact."""
    if _is_unreal(frame):
        return False
    _join_particle(frame)
    _read_tense(frame)
    for rewrite in (
        _read_phase,
        _read_change,
        _read_job,
        _name_voice,
        _read_synonym,
        _read_allergy,
        _join_adjective,
        _read_copula,
        _read_naming,
    ):
        rewrite(frame)
    return True


def _is_unreal(frame: Frame) -> bool:
    if any(
        p.preposition == "in" and p.words[-1].norm in lexicon.FICTIONS for p in frame.phrases[1:]
    ):
        return True
    if frame.verb in lexicon.WISHING or not grammar.MODALS.isdisjoint(
        [*frame.auxiliaries, frame.verb]
    ):
        return True
    return frame.tag == "VBG" and frame.verb in lexicon.CHANGING | {"go", "leave", "quit"}


def _join_particle(frame: Frame) -> None:
    preposition, words = frame.first
    if preposition or frame.verb == "be" or words[0].norm not in grammar.PARTICLES:
        return
    frame.verb += f" {words[0].norm}"
    if norms(words[1:2]) == ["of"]:
        frame.phrases[0] = Phrase("of", words[2:])
    else:
        frame.phrases[:1] = [Phrase("", words[1:])] if words[1:] else []


def _read_tense(frame: Frame) -> None:
    helpers = frame.auxiliaries
    perfect = helpers[:1] in (["have"], ["has"])
    if perfect and frame.verb == "get" and not frame.first.preposition:
        frame.verb = "have"
    elif perfect:
        lasts = frame.tag == "VBG" or any(map(_is_duration, frame.phrases))
        frame.aspect = frame.aspect if lasts and not frame.negated else Aspect.PAST
    elif helpers[:1] in (["was"], ["were"], ["did"], ["had"]) or _is_simple_past(frame):
        frame.aspect = Aspect.PAST


def _is_simple_past(frame: Frame) -> bool:
    return not frame.auxiliaries and (
        frame.tag in {"VBD", "VBN"}
        or (bool(frame.subject) and frame.verb in {"quit", "set", "cut"})
    )


def _is_duration(phrase: Phrase) -> bool:
    timed = phrase.preposition == "for" and measures.is_time_word(phrase.words[-1].norm)
    return timed or phrase.preposition == "since"


def _has_happened(frame: Frame) -> bool:
    """Whether the clause tells of an event recent enough to say how things stand."""
    if frame.aspect is not Aspect.PAST or frame.negated or frame.auxiliaries[:1] == ["had"]:
        return False
    when = (phrase for phrase in frame.phrases if phrase.preposition not in {"", "to", "from"})
    return not any(measures.is_long_ago(value_of(phrase.words)) for phrase in when)


def _read_phase(frame: Frame) -> None:
    """Read "stopped smoking" as a new "don't smoke", and "started" or "became" likewise."""
    if not _has_happened(frame):
        return
    preposition, words = frame.first
    stops = frame.verb in lexicon.STOPPING
    if (
        (stops or frame.verb in lexicon.STARTING)
        and not preposition
        and words[0].norm.endswith("ing")
    ):
        frame.verb = words[0].lemma if words[0].tag == "VBG" else stem(words[0].norm)
        frame.phrases[:1] = [Phrase("", words[1:])] if words[1:] else []
        frame.negated, frame.aspect, frame.auxiliaries = stops, Aspect.CHANGE, []
    elif not preposition and _is_becoming(frame, words):
        frame.verb, frame.aspect = "be", Aspect.CHANGE
    elif {frame.verb, f"{frame.verb} {preposition}"} & lexicon.ENDINGS.keys():
        frame.aspect = Aspect.PAST if _has(frame, "to") else Aspect.CHANGE


def _is_becoming(frame: Frame, words: list[Word]) -> bool:
    verb, value = frame.verb, value_of(words)
    if verb == "be":
        return bool(frame.auxiliaries) and value in lexicon.STATES and value.endswith("ed")
    if verb == "turn":
        return value.isdigit()
    return verb == "become" or (verb in {"get", "go"} and value in lexicon.STATES)


def _has(frame: Frame, preposition: str) -> bool:
    return any(phrase.preposition == preposition for phrase in frame.phrases)


def _read_change(frame: Frame) -> None:
    """Read "changed X from A to B" as a statement about X, whoever changed it."""
    if not _has_happened(frame):
        return
    if frame.verb in {"replace", "swap"} and _has(frame, "") and len(frame.phrases) > 1:
        frame.former, value = frame.take(""), frame.take("with", "for")
    elif _is_changing(frame):
        changed = [word for word in frame.take("") if word.norm not in grammar.PARTICLES]
        frame.subject = changed or frame.subject
        frame.former, value = frame.take("from") or frame.former, frame.take("to")
    else:
        return
    if _moves_house(frame, value):
        frame.verb, preposition = "live", "in"
    else:
        frame.verb, preposition = "change", "to"
    frame.phrases[:0] = [Phrase(preposition, value)] if value else []
    frame.aspect, frame.auxiliaries = Aspect.CHANGE, []


def _is_changing(frame: Frame) -> bool:
    went = frame.verb == "go" and _has(frame, "from") and not _is_person(frame.subject)
    named = not lexicon.CHANGING.isdisjoint((frame.verb, frame.verb.split()[0]))
    return _has(frame, "to") and (named or went)


def _moves_house(frame: Frame, place: list[Word]) -> bool:
    """Tell "moved to Rome" from "moved to the sofa" and from "moved to Linear for tickets"."""
    if frame.verb.split()[0] not in {"move", "relocate"} or not _is_person(frame.subject):
        return False
    purposes = (p.words[-1].norm for p in frame.phrases if p.preposition == "for")
    if not place or measures.shape(value_of(place)) or not lexicon.MOTIVES.issuperset(purposes):
        return False
    named = is_place_name(value_of(place), kind_of(place), cased=frame.subject[0].capital)
    return named or place[-1].norm in lexicon.DWELLINGS


def _is_person(subject: list[Word]) -> bool:
    if not subject:
        return False
    return (
        subject[-1].norm in grammar.SPEAKERS | lexicon.PEOPLE or kind_of(subject) is ValueKind.NAME
    )


def _read_job(frame: Frame) -> None:
    """Read "got a job at" and "quit my job at" as news of where someone works."""
    is_job = not frame.first.preposition and frame.first.words[-1].norm == "job"
    if is_job and _has(frame, "at"):
        if frame.verb in {"quit", "leave", "lose"} and frame.aspect is not Aspect.STATE:
            frame.negated = True
        elif not _takes_main_job(frame):
            return
        frame.take("")
        frame.phrases.insert(0, Phrase("at", frame.take("at")))
    elif _is_dismissal(frame):
        frame.phrases.insert(0, Phrase("at", frame.take("from", "by")))
        frame.negated, frame.auxiliaries = True, []
    elif frame.verb == "join" and _has(frame, "") and _has(frame, "as") and _has_happened(frame):
        frame.phrases.insert(0, Phrase("at", frame.take("")))
    else:
        return
    frame.verb, frame.aspect = "work", Aspect.CHANGE


def _is_dismissal(frame: Frame) -> bool:
    passive = not _FORMS_OF_BE.isdisjoint(frame.auxiliaries) and frame.tag == "VBN"
    named = frame.first.preposition in {"from", "by"}
    return frame.verb in lexicon.DISMISSING and passive and named and _has_happened(frame)


def _takes_main_job(frame: Frame) -> bool:
    takes = frame.verb in {"get", "start", "take", "land"} and _has_happened(frame)
    return takes and lexicon.SIDELINES.isdisjoint(norms(frame.first.words))


def _name_voice(frame: Frame) -> None:
    """Put a passive, a passing progressive or an ability into the verb: "be written"."""
    helpers = frame.auxiliaries
    if len(helpers) > 1 and helpers[-2] in _FORMS_OF_BE:
        if frame.tag != "VBG" or frame.verb not in lexicon.LASTING:
            frame.verb = " ".join(["be", helpers[-1], *frame.verb.split()[1:]])
    elif "can" in helpers:
        frame.verb = f"can {frame.verb}"


def _read_synonym(frame: Frame) -> None:
    frame.verb = lexicon.SYNONYMS.get(frame.verb, frame.verb)
    preposition, words = frame.first
    if frame.verb == "can stand" and frame.negated:
        frame.verb, frame.negated = "hate", False
    elif frame.verb == "be based" and preposition == "in":
        frame.verb = "live" if _is_person(frame.subject) else "be"
    elif (frame.verb, preposition) == ("go", "by") and kind_of(words) is ValueKind.NAME:
        frame.verb, frame.phrases[0] = "be called", Phrase("", words)
    elif (frame.verb, preposition, frame.aspect) == ("use", "to", Aspect.PAST):
        frame.verb = "used"
    elif frame.verb in _SETTING and preposition in {"to", "for", "at"}:
        frame.verb, frame.phrases[0] = "be", Phrase("", words)
    elif (frame.verb, preposition) == ("work", "for"):
        frame.verb, frame.phrases[0] = "work", Phrase("at", words)
    elif frame.verb == "have" and norms(words[:1]) == ["no"] and words[1:] and not frame.negated:
        frame.negated, frame.phrases[0] = True, Phrase("", words[1:])


def _read_allergy(frame: Frame) -> None:
    """Read "have a nut allergy" and "have an allergy to nuts" as "be allergic to"."""
    preposition, words = frame.first
    if frame.verb != "have" or preposition or words[-1].norm != "allergy":
        return
    cause = [word for word in words[:-1] if word.norm not in grammar.ARTICLES]
    if len(cause) == 1 and cause[0].norm not in lexicon.SEVERITIES:
        frame.verb, frame.phrases[0] = "be allergic", Phrase("to", cause)
    elif not cause and frame.phrases[1:] and frame.phrases[1].preposition == "to":
        frame.verb, frame.phrases[:1] = "be allergic", []


def _join_adjective(frame: Frame) -> None:
    """In "allergic to nuts" the adjective is the relation, and the nuts are its object."""
    preposition, words = frame.first
    if frame.verb != "be" or preposition:
        return
    if words[0].norm == "due" and words[1:]:
        frame.verb, frame.phrases[0] = "be due", Phrase("", words[1:])
    elif len(frame.phrases) > 1 and kind_of(words) is ValueKind.QUALITY:
        adjective, linked = words[-1].norm, frame.phrases[1].preposition
        if linked == "to" or (linked != "," and adjective not in lexicon.STATES):
            frame.verb = f"be {adjective}"
            frame.phrases[:1] = []
            frame.phrases += [Phrase(",", words[:-1])] if words[:-1] else []


def _read_copula(frame: Frame) -> None:
    """Make "Greta is my manager" about the manager, and "on 2 April" the same as "2 April"."""
    preposition, words = frame.first
    if frame.verb not in {"be", "be due"} or not words:
        return
    if preposition in {"on", "at", "in", "by"}:
        if measures.shape(value_of(words)) in measures.TIMES and preposition != "by":
            frame.phrases[0] = Phrase("", words)
    elif not preposition and _names_a_role(frame.subject, words):
        frame.subject, frame.phrases[0] = words, Phrase("", frame.subject)
    said = norms(frame.subject)
    if said[1:2] in (["new"], ["current"]) and said[2:] and kind_of(words) is not ValueKind.QUALITY:
        frame.subject = [frame.subject[0], *frame.subject[2:]]
        if said[1] == "new" and frame.aspect is not Aspect.PAST:
            frame.aspect = Aspect.CHANGE


def _names_a_role(subject: list[Word], words: list[Word]) -> bool:
    said = norms(words)
    if not subject or said[0] not in {"my", "our", "the"} or said[-1] in lexicon.UNSPECIFIC:
        return False
    if subject[0].norm in grammar.SPEAKERS or kind_of(subject) is ValueKind.DEFINITE:
        return False
    return said[-1] in _ROLES or not lexicon.SELECTORS.isdisjoint(said)


def _read_naming(frame: Frame) -> None:
    """Read "Call me Rob" as "I am called Rob"."""
    preposition, words = frame.first
    if frame.subject or frame.verb != "call" or preposition or words[0].norm != "me":
        return
    if words[1:] and kind_of(words[1:]) is ValueKind.NAME:
        frame.subject, frame.verb = [words[0]._replace(norm="i")], "be called"
        frame.phrases[0] = Phrase("", words[1:])
