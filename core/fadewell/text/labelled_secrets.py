"""Finding a secret that has no known prefix, by the word beside it: "API key: ...".

The less that the label and its punctuation prove, the more the value must look like a key.
"""

import re
from collections.abc import Iterator

PASSWORD = r"pass(?:wor[dt]|wd|phrase)|kennwort|wachtwoord|mot de passe|contrase.a|senha"
_LABEL = re.compile(  # In lower case, with "?" for a letter beyond ASCII.
    rf"(?:{PASSWORD}|pass|pwd?|secret|token|key|credentials?|auth(?:orization)?"
    r"|sig(?:nature)?|appid)(?![a-z])"
)
_KEY_SORT = re.compile(r"(?:api|access|secret|private|account|auth|signing|encryption)[ _-]?$")
_NO_SECRET_SORT = re.compile(r"(?:public|primary|foreign|cache|partition|idempotency)[ _-]?$")

_OPENING = r"(?P<quote>\\?[\"'`]|\*{1,2})?"
_VALUE = r"(?P<value>(?:(?![\"'`,;\\<>\[\](){}]|&\w{1,40}=|[.*]++(?:\s|$))[!-~]){1,4096}+)"
_WHOSE = r"(?:[ ](?:for|on|at|für|bei|pour|para|de|do|voor)(?:[ ]\w{1,30}){1,3})?"
_IS = (  # "is", "is now", "ist jetzt"
    r"(?:now[ ]|ahora[ ]|agora[ ])?(?:is|was|to|ist|war|lautet|est?|é)"
    r"(?:[ ](?:now|still|just|\w{3,9}ly|jetzt|nun|maintenant|ahora|agora|nu)(?=:?[ ])){0,2}"
)
_ASSIGNED = re.compile(
    r"(?:\\?[\"']\]?|[*`]{1,2})?"
    r"(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|[:：>])(?:\*{1,2}(?=\s))?[ \t]{0,8}|[ ]+\|[ ]+"
    rf"|{_WHOSE}[ ]{_IS}:?[ ])" + _OPENING + _VALUE,
    re.IGNORECASE,
)
_GAP = r"(?P<gap>[\s:：=*>-]{1,40}+(?:```\w{0,12}\s{1,8})?)"  # Perhaps into a code fence.
_NEARBY = re.compile(r"(?:_[A-Za-z0-9]{1,12}){0,2}[\"'\]*`]{0,3}" + _GAP + _OPENING + _VALUE)
_AFTER_WORDS = re.compile(  # "token that they sent me: ..."
    r"(?P<words>(?:,?[ ][\w'’()-]{1,15}+){1,7}?)(?:[ ]is\b|[.!]?(?=[ ]?[:=\r\n]))"
    + (_GAP + _OPENING + _VALUE)
)
_BEFORE = re.compile(  # "... is my api ", up to the label.
    r"(?<![^\s\"'`(])(?P<value>[\w+/=-]{16,200}+)[\"'`)]? (?:is|as)(?: [\w-]{1,15}){0,3}[ _-]\Z"
)
_UNBROKEN = re.compile(_VALUE)
_QUOTED = re.compile(r"[^\s),;+.\"'](?:(?!\\?[\"'])[^\n]){5,200}(?=\\?[\"'])")

# A variable, a path or a placeholder stands where a secret would, but gives nothing away.
_REFERENCE = re.compile(
    r"\$[A-Z_][A-Z_\d]*|%\w+%|[A-Z]+(?:_[A-Z]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[~.]?/[a-z_./-]+"
    r"|\w+://.*|.*/.*\.[a-z]{2,4}|[*xX.]+|\$?[{<\[].*"
)
_UNLIKE_A_WORD = re.compile(r"\d|[a-z][A-Z]|[!@#$%^&*+=].")
_NAME = re.compile(r"[$@]?[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)*[!?]?")
_VARIABLE = re.compile(r"[$@]?[a-z_]\w*(?:Pass|Pwd|Token|Key|Secret)[a-z]*|\w+(?:Str|String|Type)")
_RUN = re.compile(r"[A-Za-z0-9]{4,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NAMES_SOMETHING_ELSE = re.compile(r"\b(?:commit|sha\d*|hash|id|checksum|fingerprint)\b", re.I)
# What is said of a secret, in its place. People make passwords of any words and numbers, such as
# "99-red-balloons", so only a length describes one. A key is described by a name or a number with
# words after it: "ERC20-compatible".
_DESCRIPTION = {
    "key": re.compile(r"(?:\d*[A-Za-z]+|[A-Za-z]*-?\d+%?)(?:-[a-z]{3,})+"),
    "password": re.compile(r"\d{1,3}-(?:digit|char(?:acter)?|letter|word|bit|byte)s?(?:-long)?"),
}
_CLASS = re.compile(r"[A-Z][A-Za-z]+\d{1,4}(?:[A-Z][a-z]{2,})+")  # "token: OAuth2Token"
_CHANGING = re.compile(r"\b(?:(?:re)?set|chang|updat|switch|default)", re.I)
_LONGEST_REREAD = 100
_LOOK_BACK = 260
_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 12
_SHORTEST_UNLABELLED = 16


def labelled_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each secret starts and stops."""
    lowered = text.encode("ascii", "replace").decode().lower()  # As long as the text.
    done = 0
    for label in _LABEL.finditer(lowered):
        if label.start() < done or (sort := _sort_of(text, label)) is None:
            continue
        if sort != "vague" and (span := _secret_before(text, done, label)):
            done = span[1]
            yield span
        if span := _secret_after(text, label, sort):
            done = span[1]
            yield span
        elif (run := _UNBROKEN.match(text, label.end())) and len(run[0]) > _LONGEST_REREAD:
            done = run.end()  # Or "key=key=key=..." would be read again for each label in it.


def is_key_like(value: str, shortest: int = _SHORTEST_KEY) -> bool:
    return (
        len(value) >= shortest
        and _UNLIKE_A_WORD.search(value) is not None
        and not _REFERENCE.fullmatch(value)
    )


def _secret_before(text: str, done: int, label: re.Match[str]) -> tuple[int, int] | None:
    found = _BEFORE.search(text, max(done, label.start() - _LOOK_BACK), label.start())
    return found.span("value") if found and looks_random(found["value"]) else None


def _secret_after(text: str, label: re.Match[str], sort: str) -> tuple[int, int] | None:
    assigned = _ASSIGNED.match(text, label.end())
    if assigned and sort != "vague" and (span := _assigned(text, label, assigned, sort)):
        return span
    nearby = _NEARBY.match(text, label.end())
    for found in (assigned, nearby, _after_words(text, label.end())):
        if found and not _is_called(found) and looks_random(found["value"]):
            return found.span("value")
    if nearby and sort == "password" and _is_set_apart(text, label, nearby):
        return nearby.span("value")
    return None


def _sort_of(text: str, label: re.Match[str]) -> str | None:
    """A password, a key, or vague: a word with other uses. The end of "monkey" is no label."""
    word, start = label[0], label.start()
    before = label.string[max(0, start - 16) : start]
    if re.fullmatch(PASSWORD, word):
        return "password"
    if word in ("secret", "token") or (word == "key" and _KEY_SORT.search(before)):
        return "key"
    if (before[-1:].isalpha() and not text[start].isupper()) or _NO_SECRET_SORT.search(before):
        return None
    is_password = word.startswith("pw") or (word == "pass" and before.endswith(("_", "--")))
    return "password" if is_password else "vague"


def _assigned(
    text: str, label: re.Match[str], found: re.Match[str], sort: str
) -> tuple[int, int] | None:
    value, start = found["value"], found.start("value")
    is_quoted = (found["quote"] or " ")[-1] in "\"'"
    if sort == "password" and is_quoted and (quoted := _QUOTED.match(text, start)):
        is_prompt = " " in quoted[0] and "password" in quoted[0].lower()
        return None if is_prompt or quoted[0].startswith(("${", "{", "<", "[")) else quoted.span()
    if _REFERENCE.fullmatch(value) or _is_called(found) or _is_prose(text, found, sort):
        return None
    if sort == "key" and not is_quoted and ":" in found["sign"] and _CLASS.fullmatch(value):
        return None
    is_option = text[label.start() : label.end()].isupper() or _is_flag(label)
    is_setting = is_option and found["sign"] == "="  # As in DB_PASSWORD=swordfish.
    if sort == "password" and (is_setting or is_quoted) and len(value) >= _SHORTEST_PASSWORD:
        return found.span("value")
    shortest = _SHORTEST_PASSWORD if sort == "password" else _SHORTEST_KEY
    is_code = not (is_quoted or is_setting) and _is_variable(label[0], found)
    return found.span("value") if is_key_like(value, shortest) and not is_code else None


def _is_prose(text: str, found: re.Match[str], sort: str) -> bool:
    """As in "the password is 8-digit" and "I sent the password to ana@example.com"."""
    last_word, value = found["sign"].split()[-1], found["value"]
    if last_word == "to" and not _CHANGING.search(text, max(0, found.start() - 60), found.start()):
        return True
    return last_word.isalpha() and not found["quote"] and bool(_DESCRIPTION[sort].fullmatch(value))


def _after_words(text: str, start: int) -> re.Match[str] | None:
    found = _AFTER_WORDS.match(text, start)
    return None if not found or _NAMES_SOMETHING_ELSE.search(found["words"]) else found


def _is_set_apart(text: str, label: re.Match[str], found: re.Match[str]) -> bool:
    """A password after a flag, or alone on the line below its label."""
    ends_line = text[found.end() : found.end() + 1] in ("", "\r", "\n", "`")
    is_below = found["gap"].endswith("\n") and ends_line and label[0] != "pwd"
    return (
        (is_below or _is_flag(label))
        and is_key_like(found["value"], _SHORTEST_PASSWORD)
        and not _is_called(found)
    )


def _is_flag(label: re.Match[str]) -> bool:
    return label.string[max(0, label.start() - 20) : label.start()].rpartition(" ")[2][:2] == "--"


def _is_called(found: re.Match[str]) -> bool:
    """A function or a list: `readPassword()`, `tokens[0]`."""
    follows = found.string[found.end() : found.end() + 1]
    return follows in ("(", "[") and _NAME.fullmatch(found["value"]) is not None


def _is_variable(label: str, found: re.Match[str]) -> bool:
    """Whether an unquoted value is a name in a program: `password = hashedPassword`."""
    value, sign = found["value"], found["sign"]
    if sign.strip()[0].isalpha() or not _NAME.fullmatch(value) or looks_random(value):
        return False
    is_in_code = sign.endswith("= ") or found.string[found.end() : found.end() + 1] in (*",;)}",)
    if not re.search(r"\d", value):
        return is_in_code or _VARIABLE.fullmatch(value) is not None
    is_numbered = re.fullmatch(rf"\w*{label}\d", value, re.IGNORECASE) is not None
    return is_in_code and ("." in value or "_" in value or is_numbered)


def looks_random(value: str) -> bool:
    """It has a long run that is not made of words, or several short ones, as a licence key has."""
    if len(value) < _SHORTEST_UNLABELLED or _REFERENCE.fullmatch(value):
        return False
    jumbled = [run for run in _RUN.findall(value) if _is_jumbled(run)]
    return sum(map(len, jumbled)) >= _SHORTEST_KEY


def _is_jumbled(run: str) -> bool:
    pieces = _PIECE.findall(run)
    numbers = [piece for piece in pieces if piece.isdigit()]
    return (
        len(run) / len(pieces) < 3
        or len(numbers) > 1
        or (len(pieces) > 1 and any(len(number) > 4 for number in numbers))
        or any(len(piece) > 24 for piece in pieces)
    )
