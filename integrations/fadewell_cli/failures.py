"""From an error to one line on stderr and an exit code."""

import re

import typer

from fadewell_cli.terminal import warn

PROBLEMS = 1

_PASSWORD = re.compile(r"(:/+[^\s:/@]*:)\S*(?=@)|(password=)[^\s&]*", re.IGNORECASE)


def explain(error: Exception) -> int:
    """Print the error and return its code. One that is not listed is a bug, and is raised."""
    if isinstance(error, typer.Abort):
        return _fail("Stopped, with nothing changed.", PROBLEMS)
    if isinstance(error, typer.TyperException):
        return _fail(f"{_sentence(error.format_message())} See --help.", error.exit_code)
    import fadewell

    codes: dict[type[Exception], int] = {
        fadewell.InvalidInputError: 2,
        fadewell.NotFoundError: 3,
        fadewell.ConfigError: 4,
        fadewell.ModelError: 5,
        fadewell.StorageError: 6,
        OSError: 6,
        fadewell.MissingExtraError: 7,
        fadewell.FadewellError: PROBLEMS,
    }
    for kind, code in codes.items():
        if isinstance(error, kind):
            return _fail(str(error), code)
    raise error


def without_passwords(message: str) -> str:
    """A message may quote an argument, and an argument may be a database URL."""
    return _PASSWORD.sub(r"\1\2***", message)


def _sentence(message: str) -> str:
    return message if message.endswith((".", "?")) else f"{message}."


def _fail(message: str, code: int) -> int:
    warn(f"fadewell: {without_passwords(message)}")
    return code
