"""Labelled examples. In each `.txt` file here, a line `[label]` heads that label's examples."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from fadewell.text.digest import digest


class Examples(NamedTuple):
    texts: list[str]
    labels: list[str]  # One for each text.
    digest: int


@cache
def names() -> list[str]:
    found = (file.name for file in files(__name__).iterdir())
    return sorted(name.removesuffix(".txt") for name in found if name.endswith(".txt"))


@cache
def load(name: str) -> Examples:
    return parse(files(__name__).joinpath(f"{name}.txt").read_text("utf-8"))


def parse(source: str) -> Examples:
    """Blank lines are passed over, and so are comments, which start with `#`."""
    texts, labels, label = [], [], ""
    for line in map(str.strip, source.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            label = line[1:-1]
        elif line and not line.startswith("#"):
            texts.append(line)
            labels.append(label)
    return Examples(texts, labels, digest(*texts, *labels))
