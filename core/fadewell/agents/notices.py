"""Telling the model what became of a request to forget, so that it never promises falsely."""

from fadewell.privacy.requests import Outcome

NOTICES = {
    Outcome.FORGOTTEN: "Done: what the user asked to have forgotten is out of memory.",
    Outcome.GUESSED: (
        "Done, but not for certain: the closest match to what the user asked to have forgotten "
        "is hidden from memory. It is not deleted."
    ),
    Outcome.NOTHING: (
        "Not done: nothing in memory matches what the user asked to have forgotten, "
        "so nothing was removed."
    ),
    Outcome.OFF_THE_RECORD: "Off the record: this message and its reply stay out of memory.",
}
FAILED = "Not done: memory failed while acting on the user's request to forget."
