"""WhatsApp's exported chat. Its dates and notices follow the phone's language and system.

Android: 13/02/2024, 14:05 - Mara: Hello
iPhone:  [13.02.24, 2:05:09 PM] Mara: Hello
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from fadewell.errors import InvalidInputError
from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.transfer.decoding import TextFile, unfenced
from fadewell.transfer.formats import tables
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.note_files import without_copy_number
from fadewell.transfer.formats.phone_times import Stamp, StampReader, stamp_of
from fadewell.transfer.formats.whatsapp_notices import Message, Notices, visible

_GLANCED_CHARS = 20_000
# A nickname may stand in quotes. A colon in quotes belongs to a notice, as of a new subject.
_SAID = re.compile(
    r'((?:[^:"“”„«»\n]|["“„«][^:"“”„«»\n]{0,40}["“”»]){1,100}):(?: |\Z|(?=\n))(.*)', re.DOTALL
)


def recognises(glance: Glance) -> bool:
    """A title may stand above the first message, but not a page of other text."""
    head = "" if glance.keys else _as_exported(glance.head[:_GLANCED_CHARS], glance.path)
    stamps = [stamp_of(line) for line in head.split("\n") if line.strip()]
    if not any(stamps[: 1 if _is_table(glance.path) else 3]):
        return False
    rests = [stamp.rest for stamp in stamps if stamp]
    names = [said[1] for rest in rests if (said := _SAID.match(rest))]
    # A diary has times and labels too, but not on every line, and its labels seldom come back.
    is_talk = len(names) == len(rests) or len(set(names)) < len(names)
    return bool(names) and (is_talk or _names_the_app(glance.path, head))


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content = Content()
    text = _as_exported(file.read(), file.path)
    messages = _messages(text, content)
    if not messages:
        raise InvalidInputError("no line opens with a date and a time, as WhatsApp's lines do.")
    times = StampReader([stamp for _, stamp in messages], source.date_order)
    content.warnings += times.warnings
    is_sure = source.format_is_stated or _names_the_app(file.path, text[:_GLANCED_CHARS])
    if not is_sure and (unsaid := [n for n, stamp in messages if not _SAID.match(stamp.rest)]):
        content.warnings.append(
            f"{len(unsaid)} line(s) with no speaker, such as line {unsaid[0]}, were left out as "
            "WhatsApp's notices. If this is no chat, state the format text."
        )
    name = _chat_name(file.path) or f"whatsapp-{digest(*map(str, messages[0][1].numbers)):x}"
    notices = Notices([said for _, stamp in messages if (said := _said(stamp))])
    content.add_chat(name, list(messages), partial(_turn, times, notices, source))
    yield content


def _names_the_app(path: PurePath, head: str) -> bool:
    return path.stem == "_chat" or "whatsapp" in f"{path.name} {head}".lower()


def _is_table(path: PurePath) -> bool:
    return path.suffix.lower() in tables.FORMAT.suffixes


def _as_exported(text: str, path: PurePath) -> str:
    """A spreadsheet cuts the lines at their commas, and saves them quoted or padded."""
    text = unfenced(text)
    head = text[:_GLANCED_CHARS]

    def likeness(separator: str) -> tuple[int, int]:
        """Most times win. In a tie padding goes, and a text with none stays as it is."""
        lines = _rejoined(head, separator)
        stamped = sum(stamp_of(line) is not None for line in lines.split("\n"))
        is_padded = _is_table(path) or _is_padded(text, separator)
        return stamped, -len(lines if is_padded else head)

    return _rejoined(text, max(("", ",", ";", "\t"), key=likeness))


def _is_padded(text: str, separator: str) -> bool:
    """Whether each line ends with the separator, or the last holds nothing else."""
    last = text.rstrip("\n").rpartition("\n")[2]
    return not (re.search(rf"[^{separator}\n]$", text, re.MULTILINE) and last.strip(separator))


def _rejoined(text: str, separator: str) -> str:
    if not separator:
        return text
    try:
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        return "\n".join(",".join(cells).rstrip(",") for cells in rows)
    except csv.Error as error:
        raise InvalidInputError(f"its rows cannot be read ({error}). Close its quotes.") from None


def _messages(text: str, content: Content) -> list[tuple[int, Stamp]]:
    """A line with no time continues the message above. So does one pasted in another style."""
    found: list[tuple[int, Stamp, list[str]]] = []
    for number, line in enumerate(re.split(r"(?<! ) *\n", text), start=1):
        stamp = stamp_of(line)
        if stamp and (not found or stamp.style == found[0][1].style):
            found.append((number, stamp, [stamp.rest]))
        elif found:
            found[-1][2].append(line)
            if stamp:
                content.warnings.append(
                    f"Line {number} has its time in another style, and was read as pasted into "
                    "the message above."
                )
        elif line.strip():
            content.skip(number, "it stands above the first message.")
    return [(number, stamp._replace(rest="\n".join(lines))) for number, stamp, lines in found]


def _said(stamp: Stamp) -> Message | None:
    """A service line of Android's has no speaker."""
    if not (said := _SAID.match(stamp.rest)):
        return None
    name = " ".join(visible(said[1]).split()).removeprefix("~ ")
    return Message(name, said[2].rstrip(), stamp.is_marked)


def _turn(times: StampReader, notices: Notices, source: ImportSource, stamp: Stamp) -> Turn | None:
    if not (said := _said(stamp)) or not (text := notices.words_of(said)):
        return None
    speaker, role = source.people.identify(None, said.name)
    return Turn(speaker, text, times.moment(stamp), role=role)


def _chat_name(path: PurePath) -> str | None:
    """An iPhone names the zip after the chat, and the file in it _chat.txt."""
    name = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem
    return without_copy_number(name) if "whatsapp" in name.lower() else None


FORMAT = Format("whatsapp", read, recognises, layout=r"(?:_chat|[^/]*WhatsApp[^/]*)\.txt")
