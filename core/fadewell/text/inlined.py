"""Files that are written into a text, as `data:` URIs."""

import re

_LINE = r"[A-Za-z0-9+/]"
_URI = (
    r"data:(?P<sort>[a-z]+)/[\w.+-]+(?:;[\w-]+(?:=[\w.-]+)?)*?"
    rf"(?:;base64,(?:(?:{_LINE}{{32,76}}\r?\n)+{_LINE}+={{1,2}}"  # It may be wrapped.
    rf"|[\w+/%-]{{32,}}+(?:\r?\n{_LINE}{{60,}}+)*={{0,2}})"
    r"|,<svg(?:(?!data:).)*?</svg>|,[^\s\"'<>)]{200,})"
)
_FILE = re.compile(rf"(?:!\[(?P<alt>[^\[\]\n]{{0,300}})\]\()?{_URI}(?(alt)\)?)", re.A | re.S)


def without_files(text: str) -> str:
    """Each becomes a placeholder, such as "[image]" or "[image: sales by month]"."""
    return _FILE.sub(_placeholder, text) if "data:" in text else text


def _placeholder(file: re.Match[str]) -> str:
    sort = file["sort"] if file["sort"] in ("image", "audio", "video") else "file"
    return f"[{sort}: {file['alt']}]" if file["alt"] else f"[{sort}]"
