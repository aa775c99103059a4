"""All output. Results go to stdout and the rest to stderr, and neither can steer the terminal."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from datetime import date

_CLOSED_PIPE = 141  # What a shell reports for SIGPIPE.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def prepare_streams() -> None:
    """A character that the console's encoding lacks is spelled out, as in `\\u0110`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(*lines: str) -> None:
    """Once the reader has gone, as `head` does, the command ends quietly."""
    try:
        print("".join(f"{_harmless(line)}\n" for line in lines), end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the flush at exit.
        raise SystemExit(_CLOSED_PIPE) from None


def say_json(value: object) -> None:
    """JSON is ASCII, so it is exact under any encoding."""
    say(json.dumps(value, indent=2, default=_jsonable))


def warn(message: str) -> None:
    print(_harmless(one_line(message)), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A `(done, total)` callback. A terminal shows a bar at once, and a log once it has a total."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    bar = Progress(*columns, console=console, transient=console.is_terminal)
    task = bar.add_task(label, total=None)

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if total:
            bar.start()

    try:
        if console.is_terminal:
            bar.start()
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


def _harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _jsonable(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    return value.isoformat() if isinstance(value, date) else str(value)
