"""The words that turn a claim around. Finding too many only costs room, so the lists are wide."""

import re

_NEGATORS = """
not no never none nobody nothing nowhere neither nor cannot without unless except hardly barely
scarcely rarely seldom unable unlikely dont doesnt didnt isnt wasnt arent werent cant wont couldnt
shouldnt wouldnt havent hasnt aint stopped quit avoid avoids refuse refuses refused failed forbidden
không chẳng chả chưa đừng chớ trừ khong
nicht kein keine keinen nie niemals pas jamais non nunca não niet не нет никогда
"""
# These deny a whole statement, often from far behind it.
_DENIALS = r"""
(?:not|\w{2,6}n['’]t|never|no\ longer)\ (?:\w{2,10}\ )?
    (?:true|correct|right|accurate|so|the\ case|happen(?:ed|ing)?)
| false | untrue | incorrect | wrong | a\ (?:lie|myth|joke|hoax|mistake) | lied | denie[sd]
| debunked | disproved | retracted | cancell?ed | called\ (?:it\ )?off | fell\ through
| kidding | joking | jk | (?:scratch|strike|forget|ignore|disregard)\ (?:that|it|this)
| take\ (?:that|it)\ back | never\ ?mind | changed\ my\ mind | correction | nope | i\ meant
| không\ (?:đúng|phải) | sai | nhầm | đùa
"""
_CJK_DENIALS = "不是真的|不对|不對|假的|错|錯|取消|开玩笑|開玩笑|嘘|冗談|거짓|농담"
_CJK_NEGATORS = "[不没沒無无未非别別勿否]|ない|なかっ|なく|ません|않|없|못|아니|아닙|안(?= )|ไม่"

DENIAL = re.compile(rf"\b(?:{_DENIALS})\b|{_CJK_DENIALS}", re.IGNORECASE | re.VERBOSE)
_NEGATION = re.compile(
    rf"""{DENIAL.pattern}
    | \b(?:no\ longer | used\ to | instead\ of | rather\ than | \w{{1,8}}n['’]t
         | {"|".join(_NEGATORS.split())})\b
    | {_CJK_NEGATORS.replace(" ", "[ ]")}""",
    re.IGNORECASE | re.VERBOSE,
)
_IDIOM = re.compile(
    r"(?:can['’]?t|cannot) (?:wait|believe)|not (?:only|just)|no (?:problem|worries|doubt|matter)"
    r"|never (?:give up|forget)",
    re.IGNORECASE,
)


def negation_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _NEGATION.finditer(text)]


def negates(text: str) -> bool:
    """Whether the text denies anything. "I can't wait" does not."""
    return any(not _IDIOM.match(text, match.start()) for match in _NEGATION.finditer(text))
