"""Secrets as people say them in a chat: "my pin is 4821", or a word after "Your password?".

Such a value need not look like a key, so the sentence around it must leave little doubt.
"""

import re
from collections.abc import Iterator

from fadewell.text.english import STOP_WORDS
from fadewell.text.labelled_secrets import PASSWORD, is_key_like, looks_random
from fadewell.text.questions import last_question
from fadewell.text.spans import Span

_LABEL = rf"(?:{PASSWORD}|passcode|pw|pin(?:[ ]?code|[ ]number)?)"
_MENTION = re.compile(rf"\b(?:{_LABEL}|log-?in|cred(?:ential)?s)\b", re.IGNORECASE)
_WHOSE = r"(?:[ ](?:for|on|at|to)(?:[ ][\w.-]{1,30}){1,3}?)?"
_IS = r"(?:[ ](?:is|was)(?:[ ](?:now|still|just))?:?|['’]s)[ ]"
_BEFORE_LABEL = re.compile(
    r"(?<!\w)(?P<changed>changed )?(?:(?P<mine>my |our )|the )?(?:[\w-]+ ){0,2}\Z", re.IGNORECASE
)
_TOLD = re.compile(
    rf"""(?P<label>{_LABEL}) {_WHOSE} (?P<sign>{_IS} | [ ]?[:=][ ]? | [ ]to[ ] | [ ](?=\d))
    ["'`]? (?P<value>[a-z]{{1,40}}+|\d{{4,8}}+) ["'`]?
    (?=[.,;!?)]*+[ ]*+(?:\r?\n|\Z) | [.,;!?)]++[ ] | [ ](?P<next>[^\s.,;!?]++))""",
    re.IGNORECASE | re.VERBOSE,
)
_TOKEN = r"(?P<value>[^\s\"'`,;/]{4,100}?)(?=[\"'`]?[.,;]?(?:\s|\Z))"
_PAIR = re.compile(  # "login is ana / ..."
    rf"\b(?i:log-?in|cred(?:ential)?s)(?i:[ ]details)?{_WHOSE}(?:{_IS}|[ ]are[ ]|:?[ ])"
    rf"[a-z][\w.@+-]{{1,60}}+(?:(?P<apart>[ ]/[ ])|[/:]){_TOKEN}"
)
_REQUEST = re.compile(
    r"""(?:\A|[.,:;!?]\s) (?:(?:and|so|now|please|(?:can|could|may|would)[ ](?:you|i))[ ]){0,3}
    (?: (?:what(?:['’]?s|[ ]is|[ ]was|[ ]are)|enter|type|provide|send|share|give|tell|paste|confirm
          |have|get|i(?:['’]ll|[ ]will)?[ ]need) (?:[ ]me|[ ]us)? [ ](?:your|ur|the|a)
      | your | what | which )
    (?:[ ](?!(?:your|the|a|of|for|with|about)\b)[\w-]{1,20}){0,3}?[ ]"""
    rf"(?P<label>{_LABEL}|api[ ]key|token|credentials)"
    r"(?=[.,:?!]|\Z|[ ](?:for|to|so|and|or|please|here|again|you|did|do|are|would)\b)",
    re.IGNORECASE | re.VERBOSE,
)
_ANSWER = re.compile(
    rf"(?:\A|\b(?:it['’]?s|is|was|try|and)[ ]|[,:/\n][ ]?)[\"'`]?(?<![^\s\"'`]){_TOKEN}", re.I
)
_LONE_ANSWER = re.compile(
    rf"(?:(?:sure|ok|okay|yes|yeah),?[ ])?(?:it(?:['’]?s|[ ]is)[ ])?[\"'`]?{_TOKEN}[\"'`]?\.?", re.I
)
_LONGEST_ANSWER = 200

# People ask to be told the code of a place again, and it opens no account.
_OF_A_PLACE = re.compile(r"\b(?:door|gate|garage|alarm|(?:pad)?lock(?:er|box)?|wi-?fi)\b", re.I)
_SHORTEST_WORD = 6  # Few services take a shorter password, and most words for a bad one are short.
# What is said of a password, or in place of one: the forms of adjectives, and those that have none.
_DESCRIBING = re.compile(
    r"\w+(?:ed|ing|ly|[ai]ble|ous|ful|less|ive|[ae]nt|al|ic|[ao]ry|ish|where)"
    r"|(?:in|un)?(?:strong|secure|safe|correct|valid|simple|complex|unique|random|secret|private"
    r"|broken|stolen|forgot|forgotten|hidden|known|stupid|garbage|default|difficult|enough|better"
    r"|longer|shorter|weaker|stronger|plaintext|cancel|thanks|nevermind|whatever|string)"
)
_JOINING = frozenset({"and", "but", "so", "if", "btw", "lol", "please", "pls"})
_SYMBOL = re.compile(r"[!@#$%^&*+=]")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[a-z]+)+", re.IGNORECASE)


def said_secrets(text: str) -> Iterator[Span]:
    """A PIN or a plain word after its label, and the password after a login's name."""
    for mention in _MENTION.finditer(text):
        pair = _PAIR.match(text, mention.start())
        if pair and _is_mixed(pair["value"]) and (pair["apart"] or _SYMBOL.search(pair["value"])):
            yield pair.span("value")
        if (told := _TOLD.match(text, mention.start())) and _is_told(told):
            yield told.span("value")


def answered_secrets(before: str, text: str) -> list[Span]:
    """Where a message gives the secret for which the one `before` it asked."""
    if len(text) > _LONGEST_ANSWER or _OF_A_PLACE.search(question := last_question(before)):
        return []
    lone = _LONE_ANSWER.fullmatch(text)
    if not (request := _REQUEST.search(question)):
        is_sure = lone and _is_unmistakable(question, lone["value"])
        return [lone.span("value")] if lone and is_sure else []
    label = request["label"].lower()
    if lone and _is_word(lone["value"]):  # "Enter your password, and save" gets "perfect".
        is_direct = "?" in question or not question[request.end() :].strip(".:!")
        return [lone.span("value")] if is_direct and label.startswith(("pass", "pw")) else []
    values = [lone] if lone else _ANSWER.finditer(text)
    return [e.span("value") for e in values if _is_mixed(e["value"]) or e["value"].isdigit()]


def _is_told(found: re.Match[str]) -> bool:
    value, label, sign = found["value"], found["label"].lower(), found["sign"].strip()
    following, is_said = (found["next"] or "").lower(), sign not in ("", ":", "=")
    lead = _BEFORE_LABEL.search(found.string, max(0, found.start() - 60), found.start())
    if not lead or _OF_A_PLACE.search(lead[0] + found[0]) or (sign == "to" and not lead["changed"]):
        return False
    if value.isdigit():
        is_postal = label.startswith("pin") and len(value) == 6 and ("code" in label or not is_said)
        is_whole = not following or following in STOP_WORDS | _JOINING  # Not "1500 metres away".
        return not is_postal and bool(lead["mine"] or (is_whole and sign))
    is_alone = found.start() == 0 and value.islower()  # "password: SecretStr" is a program's.
    is_given = is_said or (sign == ":" and (lead["mine"] or is_alone))
    is_last = not following or following in _JOINING
    return bool(is_given and is_last and label in ("password", "pw") and _is_word(value))


def _is_unmistakable(question: str, value: str) -> bool:
    """Enough for a question that only speaks of a password, or asks in another language."""
    if not ((mention := _MENTION.search(question)) and _is_mixed(value)):
        return False
    is_foreign = re.fullmatch(PASSWORD, label := mention[0].lower()) and label != "password"
    return bool(is_foreign or _SYMBOL.search(value.rstrip("!")) or looks_random(value))


def _is_word(value: str) -> bool:
    """A word that could be a password."""
    word = value.lower()
    is_long = word.isascii() and word.isalpha() and len(word) >= _SHORTEST_WORD
    return is_long and word not in STOP_WORDS and not _DESCRIBING.fullmatch(word)


def _is_mixed(value: str) -> bool:
    """It has digits or symbols among its letters, and is no address or variable."""
    has_others = any(map(str.isdigit, value)) or _SYMBOL.search(value.rstrip("!"))
    return bool(has_others) and is_key_like(value, _SHORTEST_WORD) and not _ADDRESS.fullmatch(value)
