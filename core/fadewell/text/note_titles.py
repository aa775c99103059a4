"""An imported note has the title of its file in its metadata."""

import re

TITLE = "note"  # Its key there.

DAY_IN_TITLE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
_OWN_NOTES = re.compile(
    r"(?:my|about)?(?:notes?|memory|memories|facts|me|user|profile|preferences|untitled)\d*"
)


def subject_of(title: str) -> str:
    """A day is no subject."""
    return DAY_IN_TITLE.sub("", title).strip(" -_")


def is_own_notes(title: str) -> bool:
    """Whether a file holds the user's own notes, as "about me" or a diary's page does."""
    name = re.sub(r"\([^()]*\)|[\W_]", "", subject_of(title).casefold())
    return not name or _OWN_NOTES.fullmatch(name) is not None
