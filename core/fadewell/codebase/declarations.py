"""Top-level declarations in other languages, by the look of a line, with the comment above."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from fadewell.codebase.symbols import Symbol

SOURCE_SUFFIXES = frozenset(
    """
    .py .pyi .js .jsx .mjs .cjs .ts .tsx .vue .svelte .go .rs .java .kt .kts .scala .cs .swift
    .rb .php .c .h .cc .cpp .cxx .hpp .m .dart .lua .pl .ex .exs .jl .zig .sh .bash .proto
    """.split()  # noqa: SIM905
)

_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|abstract|final|sealed"
    r"|open|data|case|partial|async|unsafe|extern|inline|suspend|local|typedef|const"
    r"|pub(?:\(\w+\))?) )*"
)
_DECLARATIONS = [
    re.compile(pattern)
    for pattern in (
        rf"{_MODIFIERS}(?P<sort>class|interface|struct|enum|trait|type|record|object|protocol"
        r"|module|defmodule|message|service) (?:class |[A-Z\d]+_[A-Z_]+ (?=[A-Z]))?"
        r"(?P<name>[\w.$]+)(?![\w.$]|;| \*?\w+\()",
        rf"{_MODIFIERS}(?:function|func|fn|fun|def|sub)\*? (?:\([^()]*\) )?(?P<name>[\w.:$]*\w)"
        r"(?P<signature>[^{]*)",
        r"(?:export )?(?:const|let) (?P<name>[\w$]+)(?::[^=]*)? = (?:async )?"
        r"(?P<signature>\([^()]*\))?(?(signature)[^=]*=>|(?:\w+ =>|function\b))",
        r"(?:[A-Za-z_][\w:<>]*[ *&]+){0,6}(?!(?:if|for|while|switch|catch)\b)"
        r"(?P<name>[A-Za-z_][\w:]*) ?(?P<signature>\([^;()\"']*\))(?: const)? ?(?:\{|$)",
    )
]
_COMMENT = re.compile(r"\s*(?://[/!]?|/\*+|\*+/?|#+(?=\s|$)|--(?=\s|$)) ?(?P<words>.*?)(?:\*/)?$")
_ANNOTATION = ("@", "#[", "[", "#!", "<?")
_LICENCE = re.compile(r"copyright|licen[sc]e", re.IGNORECASE)
_LONGEST_LINE = 300
_LONGEST_COMMENT = 60


def file_symbol(text: str) -> Symbol:
    """A file, described by the comment that opens it unless that is a licence."""
    about = "\n".join(_comment(text.lstrip().split("\n", _LONGEST_COMMENT)[:_LONGEST_COMMENT]))
    return Symbol("file", "", 1, about="" if _LICENCE.search(about) else about)


def declarations(text: str) -> Iterator[Symbol]:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if len(line) > _LONGEST_LINE or line[:1].isspace():
            continue
        if found := next(filter(None, (form.match(line) for form in _DECLARATIONS)), None):
            parts = found.groupdict()
            above = _comment(reversed(lines[max(0, index - _LONGEST_COMMENT) : index]))
            yield Symbol(
                sort=parts.get("sort", "function"),
                name=parts["name"],
                line=index + 1,
                signature=(parts.get("signature") or "").rstrip(" :;"),
                about="\n".join(reversed(above)),
            )


def _comment(lines: Iterable[str]) -> list[str]:
    """The words of the comment with which these lines start."""
    plain = (line[:_LONGEST_LINE] for line in lines if not line.startswith(_ANNOTATION))
    matches = takewhile(bool, map(_COMMENT.match, plain))
    return [match["words"].rstrip() for match in matches if match]
