"""Command-line options that the benchmarks share."""

import argparse

from benchmarks.systems import SYSTEMS
from fadewell.errors import InvalidInputError
from fadewell_cli.locomo import Conversation, read_conversations


def parser_for(command: str, description: str | None) -> argparse.ArgumentParser:
    """A parser whose `conversations` are read from the file that the user names."""
    parser = argparse.ArgumentParser(f"python -m benchmarks.{command}", description=description)
    parser.add_argument("conversations", metavar="FILE", type=_read, help="path to locomo10.json")
    return parser


def add_systems(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))


def add_rebuild(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rebuild", action="store_true", help="rebuild Fadewell's cached stores")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def _read(path: str) -> list[Conversation]:
    try:
        return read_conversations(path)
    except InvalidInputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
