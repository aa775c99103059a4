"""The first pass over an import: check all of it, count what is there, and settle whose it is."""

from collections import Counter
from collections.abc import Callable

from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.text.speakers import ME, OTHER
from fadewell.transfer.archive import MemoryRecord, ThreadRecord, UserRecord, read_records
from fadewell.transfer.checking import ImportReader
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.detecting import NothingFound
from fadewell.transfer.formats.content import Format
from fadewell.transfer.job import ImportRequest
from fadewell.transfer.report import ImportReport, add_sample, count_found, wants_sample, warn

# Gives the user for the owner that a file of some format names, or None if there is none.
UserFor = Callable[[Format, str | None], str | None]


def survey(reader: ImportReader, report: ImportReport, sample: bool) -> UserFor:
    owners: Counter[tuple[Format, str | None]] = Counter()
    threads: set[object] = set()
    people: Counter[str] = Counter()

    def count(format: Format, owner: str | None, found: Note | Turn, speaker: str | None) -> None:
        owners[format, owner] += 1
        count_found(report, speaker, found.at)
        if sample and wants_sample(report):
            add_sample(report, speaker, found.at, reader.mask(found.text))

    for format, content in reader:
        report.skipped += content.skipped
        warn(report, content.warnings)
        for found in content.notes:
            count(format, found.owner, found.note, None)
        for chat in content.chats:
            threads.add((chat.owner, chat.name or report.found))
            for _, turn in chat.turns:
                count(format, chat.owner, turn, turn.speaker)
                if turn.role in (ME, OTHER):
                    people[turn.speaker] += 1
    if not report.found:
        cause = " ".join(["there are no notes or messages in it.", *report.warnings[:3]])
        raise InvalidInputError(cause) if report.warnings else NothingFound(cause, reader.selection)
    report.threads = len(threads)
    report.speakers = dict(Counter(report.speakers).most_common())
    _check_me(reader, report, people)
    return _settle_users(owners, report, reader.request)


def survey_export(file: TextFile, report: ImportReport, user_id: str | None, sample: bool) -> None:
    user, threads = "", set()
    for _, record in read_records(file):
        if isinstance(record, UserRecord):
            user = user_id or record.user_id
        elif isinstance(record, ThreadRecord):
            threads.add((user, record.name))
        elif isinstance(record, MemoryRecord) and not record.is_entry:
            report.users[user] = report.users.get(user, 0) + 1
            count_found(report, record.speaker, record.at)
            if sample and wants_sample(report):
                add_sample(report, record.speaker, record.at, record.text)
    report.threads = len(threads)


def _check_me(reader: ImportReader, report: ImportReport, people: Counter[str]) -> None:
    names = ", ".join(name for name, _ in people.most_common(10)) + ", …" * (len(people) > 10)
    me = reader.request.me
    taken = [source.people.taken_for_me for source in reader.sources.values()]
    if me is None:
        if people:
            report.warnings.append(
                f"Nobody's words were taken as the user's. Say who that is with --me: {names}."
            )
    elif not people:
        report.warnings.append("--me was not needed: there is no chat among people here.")
    elif not any(taken):
        raise InvalidInputError(f"nobody here is called {me!r}. The speakers are {names}.")
    elif len(alike := max(taken, key=len)) > 1:
        raise InvalidInputError(
            f"{me!r} could be {' or '.join(sorted(alike))}. Give the full name, or the id: "
            f"{', '.join(_ids(reader, alike))}."
        )


def _ids(reader: ImportReader, speakers: set[str]) -> list[str]:
    named = (pair for source in reader.sources.values() for pair in source.people.names.items())
    return [str(id) for id, name in named if name in speakers]


def _settle_users(
    owners: Counter[tuple[Format, str | None]], report: ImportReport, request: ImportRequest
) -> UserFor:
    """Pouring several people's memories into one user would leak them."""
    named = Counter(format for format, owner in owners if owner)
    # An app's one account number is no user id: it stands for whoever imports the file.
    owned = {pair for pair in owners if pair[1] and (pair[0].names_users or named[pair[0]] > 1)}
    several = sorted({owner for _, owner in owned if owner})
    user_id, with_owners = request.user_id, {format for format, _ in owned}
    if user_id and len(several) > 1:
        raise InvalidInputError(
            f"it holds {len(several)} users ({', '.join(several[:3])}), who would be mixed up in "
            f"{user_id!r}. Import it without naming a user, and each keeps their own."
        )
    if not (user_id or request.default_user or several):
        raise InvalidInputError("it does not say whose memories these are. Name a user.")

    def user_for(format: Format, owner: str | None) -> str | None:
        return user_id or (owner if format in with_owners else request.default_user)

    for pair, count in owners.items():
        if user := user_for(*pair):
            report.users[user] = report.users.get(user, 0) + count
    if ownerless := report.found - sum(report.users.values()):
        report.found -= ownerless
        report.skipped += ownerless
        report.warnings.append(
            f"Skipped {ownerless} record(s) with no user_id, where others have one. "
            "Import them apart, and name a user."
        )
    return user_for
