"""The Python in the README and the docs runs: each page from top to bottom, as one program."""

import ast
import asyncio
import inspect
import re
import textwrap
from pathlib import Path

import pytest

from fadewell import MemoryBank
from tests.agents.providers import OpenAIServer
from tests.agents.scripted import Script

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"^(?P<skip> *<!-- not run -->\s*\n)?(?P<indent> *)```python\n(?P<code>.*?)^(?P=indent)```",
    re.MULTILINE | re.DOTALL,
)


def blocks(page):
    """Each block to run, padded so that a traceback gives the line in the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, block.start("code")) + textwrap.dedent(block["code"])
        for block in BLOCK.finditer(text)
        if not block["skip"]
    ]


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")


@pytest.fixture
def openai(monkeypatch):
    """A page's OpenAI client talks to a server on loopback."""
    with OpenAIServer() as server:
        server.expect_edits(100)  # A page may start several chats.
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        yield


@pytest.fixture
def namespace(tmp_path, monkeypatch, openai):
    """An empty folder and scripted models. Banks that a page leaves open are closed."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    names = {"__name__": "__main__", "model": Script().model(), "llm": Script().llm()}
    yield names
    for value in names.values():
        if isinstance(value, MemoryBank):
            value.close()


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, namespace):
    with asyncio.Runner() as runner:
        for block in blocks(page):
            code = compile(block, page, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            result = eval(code, namespace)
            if code.co_flags & inspect.CO_COROUTINE:
                runner.run(result)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page():
    broken, from_readme = [], {PAGES[0]}
    for page in PAGES:
        for path, anchor in LINK.findall(page.read_text(encoding="utf-8")):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page == PAGES[0]:
                from_readme.add(target)
    assert broken == []
    assert set(PAGES) - from_readme == set()
