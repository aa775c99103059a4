"""The notes that one file comes to."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from fadewell.codebase.declarations import SOURCE_SUFFIXES, declarations, file_symbol
from fadewell.codebase.python import python_symbols
from fadewell.codebase.symbols import Symbol
from fadewell.records import Note
from fadewell.text.digest import digest
from fadewell.text.markdown import sections
from fadewell.text.secrets import mask_secrets

_LONGEST_DOCSTRING = 1_200
_LONGEST_SECTION = 20_000
_LONGEST_TITLE = 400
_MOST_LISTED = 12
_MORE = " …"
_MARKDOWN = (".md", ".markdown", ".mdx")
_PROSE = (".rst", ".adoc")


def describe(project: str, path: str, text: str) -> Iterator[Note]:
    """The line is in the metadata alone, so that a symbol that moves keeps its vectors."""
    seen: Counter[str] = Counter()
    for symbol in _symbols(PurePosixPath(path), text):
        seen[symbol.name] += 1
        yield Note(
            _text(path, symbol),
            tags=("code", symbol.sort),
            metadata={
                "project": project,
                "path": path,
                "line": symbol.line,
                "symbol": _clipped(symbol.name, _LONGEST_TITLE),
            },
            fades=False,
            key=f"{key_prefix(project)}{digest(path, symbol.name, str(seen[symbol.name])):x}",
        )


def key_prefix(project: str) -> str:
    return f"code:{project}:"


def _symbols(path: PurePosixPath, text: str) -> list[Symbol]:
    suffix = path.suffix.lower()
    if suffix in _MARKDOWN:
        return list(_sections(text)) or [Symbol("file", "", 1)]
    if suffix in _PROSE or path.stem.upper() == "README":
        return [Symbol("file", "", 1, about=text)]
    file, *inner = (python_symbols(text) if suffix in (".py", ".pyi") else None) or [
        file_symbol(text),
        *(declarations(text) if suffix in SOURCE_SUFFIXES else ()),
    ]
    public = dict.fromkeys(s.name for s in inner if s.sort != "method" and s.name[0] != "_")
    defines = ", ".join(list(public)[:_MOST_LISTED])
    return [file._replace(signature=f", which defines {defines}" if defines else ""), *inner]


def _sections(text: str) -> Iterator[Symbol]:
    for section in sections(text):
        if section.blocks:
            sort, name = "section" if section.headings else "file", " > ".join(section.headings)
            yield Symbol(
                sort, name, section.line, about="\n\n".join(b.text for b in section.blocks)
            )


def _text(path: str, symbol: Symbol) -> str:
    named = _clipped(symbol.name + symbol.signature, _LONGEST_TITLE, ", ")
    if named.endswith(_MORE) and symbol.signature.startswith("("):
        named += ")"
    title = f"file {path}{named}" if symbol.sort == "file" else f"{symbol.sort} {named} in {path}"
    longest = _LONGEST_SECTION if path.lower().endswith(_MARKDOWN + _PROSE) else _LONGEST_DOCSTRING
    return f"{title}\n{_clipped(symbol.about.strip(), longest)}".strip()


def _clipped(text: str, limit: int, joint: str = "\n\n") -> str:
    """Cut at a joint if one is near. Masked first, since half a key would not be recognised."""
    text = mask_secrets(text.encode(errors="replace").decode())
    if len(text) <= limit:
        return text
    end = text.rfind(joint, limit // 2, limit)
    return text[: end if end > 0 else limit] + _MORE
