"""The things in a file that are worth a note."""

from typing import NamedTuple


class Symbol(NamedTuple):
    sort: str  # file, class, function, method, section, or another language's own word.
    name: str  # With the names around it: "Graph.add_node". A file's own is empty.
    line: int
    signature: str = ""
    about: str = ""  # Its docstring, the comment above it, or a section's text.
