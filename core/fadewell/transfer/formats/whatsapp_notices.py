"""Which words in a WhatsApp chat are the app's own.

An iPhone puts an invisible mark before all that it writes itself, and one more before the line of
a photo or a file. People's messages hold that mark too, from pasting and from keyboards that write
right to left, so a mark alone drops nothing.
"""

import re
from collections import Counter
from typing import NamedTuple

_MARK = "\u200e"
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_FILE = r"jpe?g|png|webp|gif|mp[34]|3gp|opus|ogg|m4a|aac|wav|vcf|pdf|(?:doc|xls|ppt)x?|txt|csv|zip"
_ATTACHMENT = re.compile(
    rf"\A(?:<[^\W\d][^<>\n/=]*>|[^\n]+\.(?i:{_FILE}) \([^\W\d][^()\d\n]+\)"  # In any language.
    r"|[^\n]+ \(file attached\)|[^\W\d]+: https://maps\.google\.com/\?q=\S+)(?=\n|\Z)"
)
_DOCUMENT = re.compile(rf"[^\n/]+\.(?:\w{{2,5}} •[^\n]*|(?i:{_FILE}))")  # "plan.pdf • 3 pages"
_EDITED = re.compile(  # <This message was edited>
    rf"\s*(?:{_MARK}<[^<>\d\n]+>|<[^\W\d]+(?: [^\W\d]+){{2,5}}\.?>)\Z"
)
_BRACKETED = re.compile(r"<[^<>\n]+>")
_LABEL = re.compile(r"[^\s\d.,:;!?]+(?: [^\s\d.,:;!?]+){0,2}")  # "Bild weggelassen"
# A call or a poll has a heading, and then marked details: "Voice call. 2 min", "POLL: … OPTION:".
_WITH_DETAILS = re.compile(
    rf"{_MARK}(?:(?:[^\s{_MARK}]+ ){{0,3}}[^\s{_MARK}]+[.,] {_MARK}\w[^\n.!?]{{0,40}}\.?"
    rf"|\w+ ?:\n.*\n{_MARK}\w+ ?:.*)",
    re.DOTALL,
)
_SHORTEST_OPENING = 45  # The notice of encryption, in bytes.

# Android marks nothing, and an editor may drop the marks. Then only some languages are known.
_OMITTED = re.compile(
    r"(?i:image[mn]?|immagine|bild|afbeelding|v[ií]d[eé]o|[aá]udio|sticker|figurinha|GIF"
    r"|contact card|kontaktkarte|(?:[^\n]*\.\w+ [^\n]*)?do[ck]umento?) "
    r"(?:omitted|weggelassen|weggelaten|omitid[oa]|omess[oa]|omise?|absente?|ocultad[oa])"
)
_NOTICE = re.compile(
    r"null|This message was deleted|You deleted this message|Missed (?:voice|video) call"
    r"|Waiting for this message.*|Messages and calls are end-to-end encrypted.*"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Verpasster (?:Sprach|Video)anruf|Nachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.*"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Ce message a été supprimé"
    r"|Vous avez supprimé ce message|Mensagem apagada|Questo messaggio è stato eliminato"
)


class Message(NamedTuple):
    name: str
    text: str  # With its marks.
    has_media: bool  # A mark opens its line.


class Notices:
    """Tells people's words from the app's, once the whole chat has shown how the app writes."""

    def __init__(self, messages: list[Message]) -> None:
        marked = [each for each in messages if each.text.startswith(_MARK)]
        talkers = {each.name for each in messages if not each.text.startswith(_MARK)}
        self._endings = Counter(_ending(each.text) for each in messages if each.has_media)
        self._repeats = Counter(each.text for each in marked)
        self._opening = next((each for each in messages[:1] if _is_opening(each.text)), None)
        others = {each.name for each in messages} - {each.name for each in messages[:1]}
        # A group's notices stand under its name, which the first line gives.
        is_group = self._opening and self._opening.name not in talkers and len(others) > 1
        self._group = messages[0].name if is_group else None

    def words_of(self, message: Message) -> str:
        """What the sender wrote, which may be nothing."""
        text = _EDITED.sub("", message.text.rstrip())
        if text.startswith(_MARK) and self._is_notice(message):
            return ""
        if _MARK in text and self._is_placeholder(_ending(text)):
            text = text.rpartition(_MARK)[0]
            text = "" if _DOCUMENT.fullmatch(visible(text)) else text
        text = _ATTACHMENT.sub("", visible(text)).strip()
        return "" if _OMITTED.fullmatch(text) or _NOTICE.fullmatch(text.removesuffix(".")) else text

    def _is_notice(self, message: Message) -> bool:
        """Of a marked text. A notice names the one whom it stands under, or is a set sentence."""
        text = visible(message.text)
        return bool(
            message == self._opening
            or message.name == self._group
            or re.search(rf"(?<![\w@]){re.escape(message.name)}(?!\w).*[.。]$", text)
            or text.removeprefix("~").lstrip().startswith(f"{message.name} ")
            or _WITH_DETAILS.fullmatch(message.text)
            or (self._repeats[message.text] > 1 and text.endswith((".", "。")) and len(text) > 9)
        )

    def _is_placeholder(self, ending: str) -> bool:
        """Where a line of media ends with a few words, or with the same again, they are one."""
        if _BRACKETED.fullmatch(ending) or _OMITTED.fullmatch(ending):
            return True
        is_label = _LABEL.fullmatch(ending) and ending[-1].isalpha()
        return self._endings[ending] > (0 if is_label else 1) and bool(ending)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text).strip()


def _ending(text: str) -> str:
    """What follows the last mark."""
    text = _EDITED.sub("", text.rstrip())
    return visible(text.rpartition(_MARK)[2]) if _MARK in text else ""


def _is_opening(text: str) -> bool:
    return text.startswith(_MARK) and len(text.encode()) > _SHORTEST_OPENING and text[-1] in ".。"
