import os

import pytest

from benchmarks.stress.workers import WordEmbedder
from fadewell import InvalidInputError, Note
from fadewell.codebase import project_namespace
from fadewell.codebase.declarations import declarations

BILLING = '''"""Invoices and refunds."""


class Invoice(Document):
    """What a customer owes."""

    def total(self, tax=0.2) -> float:
        """Add up the lines."""


def refund(order):
    """Give the customer their money back."""
'''


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def paths(memory):
    return {note.metadata["path"] for note in memory.memories()}


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def test_code_and_documentation_are_found_with_their_places(ana, root, clock):
    write(root, {"app/billing.py": BILLING, "README.md": "# Shop\n\n## Deploy\n\nPush to main.\n"})
    steps = []
    assert ana.index_code(root, lambda *step: steps.append(step)).files == 2
    assert steps == [(1, 2), (2, 2)]
    assert [(note.text, note.metadata["line"]) for note in ana.memories()] == [
        ("section Shop > Deploy in README.md\nPush to main.", 3),
        ("file app/billing.py, which defines Invoice, refund\nInvoices and refunds.", 1),
        ("class Invoice(Document) in app/billing.py\nWhat a customer owes.", 4),
        ("method Invoice.total(self, tax=0.2) -> float in app/billing.py\nAdd up the lines.", 7),
        ("function refund(order) in app/billing.py\nGive the customer their money back.", 11),
    ]
    clock.advance(400)
    assert {note.level for note in ana.memories()} == {"full"}
    assert ana.search("how do we pay money back?")[0].memory.metadata["symbol"] == "refund"


def test_a_rerun_touches_only_what_changed(open_bank, root):
    ana = open_bank(embedder=(embedder := WordEmbedder())).user("ana")
    write(root, {"billing.py": BILLING, "old.py": "def zanzibar(): ..."})
    ana.index_code(root)
    refund = ana.memories(metadata={"symbol": "refund"})[0]
    ana.update(refund.id, pinned=True)
    (embedded := embedder.embedded).clear()
    assert counts(ana.index_code(root)) == (0, 0, 6, 0)
    write(root, {"billing.py": "\n\n" + BILLING.replace("money", "deposit")})
    (root / "old.py").unlink()
    assert counts(ana.index_code(root)) == (0, 1, 3, 2)
    assert embedded and all(text in ana.get(refund.id).text for text in embedded)
    assert [note.metadata["line"] for note in ana.memories()] == [1, 6, 9, 13]
    assert ana.get(refund.id).pinned


def test_other_notes_and_other_projects_are_left_alone(ana, root, tmp_path):
    write(tmp_path, {"shop/a.py": "", "old/shop/a.py": ""})
    ana.index_code(tmp_path / "old/shop")
    ana.index_code(root)
    like_ours = {"tags": ["code"], "metadata": ana.memories()[1].metadata}
    ana.add_notes([Note("Mine.", **like_ours), Note("Also mine.", key="a.py", **like_ours)])
    (root / "a.py").unlink()
    assert ana.index_code(root).removed == 1
    assert [note.text for note in ana.memories()] == ["file a.py", "Mine.", "Also mine."]


def test_a_namespace_is_readable_and_stands_for_one_folder(root, tmp_path):
    (twin := tmp_path / "old" / "shop").mkdir(parents=True)
    assert project_namespace(root).startswith("shop-")
    assert project_namespace(root) == project_namespace(f"{root}/../shop/")
    assert project_namespace(root) != project_namespace(twin)
    with pytest.raises(InvalidInputError, match="not a folder"):
        project_namespace(root / "missing")


def test_ignore_files_apply_at_every_depth(bank, root):
    names = "a.py a.log build/a.py src/a.log src/keep.log src/gen.py src/lib/gen.py gen.py"
    write(root, dict.fromkeys([*names.split(), "node_modules/a.js", ".git/HEAD"], ""))
    write(root, {"env/pyvenv.cfg": "", "env/a.py": ""})
    write(
        root, {".gitignore": "\ufeff*.log\r\nbuild/\n!\n", "src/.gitignore": "!keep.log\n/gen.py"}
    )
    expected = {
        ".": {"a.py", "gen.py", "src/keep.log", "src/lib/gen.py"},
        "src": {"keep.log", "lib/gen.py"},
        "build": {"a.py"},
    }
    for folder, kept in expected.items():
        bank.user(folder).index_code(root / folder)
        assert paths(bank.user(folder)) == kept


def test_secrets_links_and_oddities_are_not_read(ana, root, tmp_path):
    key = "ghp_" + "a1B2" * 9
    write(tmp_path, {"outside/private.py": '"""Private."""'})
    write(root, {"token.py": f'def login(key="{key}"):\n    """Use {key}."""'})
    write(root, dict.fromkeys([".env.local", "id_rsa", "a/db-secrets.yml", "a.PEM"], "# hunter2"))
    write(root, {"logo.png": b"\x89PNG\0\0\1", "huge.py": "#" * 1_000_001})
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "file.py").symlink_to(tmp_path / "outside/private.py")
    (root / "loop").symlink_to(root)
    os.mkfifo(root / "pipe.py")
    os.mkfifo(root / ".gitignore")
    report = ana.index_code(root)
    assert paths(ana) == {"token.py"}
    assert key not in repr(ana.memories())
    assert (len(report.skipped), report.skipped["loop"]) == (10, "a link")


def test_syntax_errors_and_odd_encodings_are_survived(ana, root):
    write(
        root,
        {
            "broken.py": "# Says hello.\ndef greet(name):\n    print 'hello'\n",
            "russian.py": "# Мой телефон сломался".encode("cp1251"),
            "wide.py": '"""Café."""'.encode("utf-16"),
            "surrogate.py": r'"""Half \ud800."""',
            "twice.py": "if a:\n    def pick(): ...\nelse:\n    def pick(b): ...",
            "deep.py": "x = " + "-" * 50_000 + "1",
            os.fsdecode(b"caf\xe9.py"): b'"""Caf\xe9 two."""',
        },
    )
    assert ana.index_code(root).skipped == {"russian.py": "binary, or in an unknown encoding"}
    stored = "\n".join(note.text for note in ana.memories())
    for words in ("greet(name) in broken.py\nSays hello.", "Café.", "Café two."):
        assert words in stored
    assert len(ana.memories(metadata={"symbol": "pick"})) == 2


@pytest.mark.parametrize(
    ("source", "sort"),
    [
        ("/**\n * Pays out.\n */\nexport async function pay(a) {", "function"),
        ("// Pays out.\nexport const pay = async (a: number): Promise<void> => {", "function"),
        ("// Pays out.\nfunc (s *Shop) pay(a int) error {", "function"),
        ("/// Pays out.\n#[inline]\npub(crate) fn pay<T>(a: T) {", "function"),
        ("/* Pays out. */\nstatic struct bill *pay(int a)\n{", "function"),
        ("#!/bin/sh\n# Pays out.\npay() {", "function"),
        ("/** Pays out. */\n@Service\npublic final class pay {", "class"),
        ("// Pays out.\ntype pay struct {", "type"),
    ],
)
def test_declarations_in_other_languages(source, sort):
    found = declarations(f"const limit = 3;\nsetUp(limit);\nif (a) {{\n\n{source}")
    assert [(each.sort, each.name, each.about.strip()) for each in found] == [
        (sort, "pay", "Pays out.")
    ]


def test_a_long_signature_keeps_whole_names(ana, root):
    typed = ", ".join(f"option_{n}: Mapping[str, int] | None = None" for n in range(5))
    many = ", ".join(f"option_{n}" for n in range(60))
    write(root, {"api.py": f"def post(url='/', *, {typed}) -> int: ...\ndef put({many}): ...\n"})
    ana.index_code(root)
    post, put = (note.text for note in ana.memories(tags=["function"]))
    names = "option_0, option_1, option_2, option_3, option_4"
    assert post == f"function post(url, *, {names}) -> int in api.py"
    assert put.endswith("option_34, option_35 …) in api.py")


def test_a_guessed_encoding_gets_a_warning(ana, root):
    text = "# Iade\n\nMüşteri ürünü otuz gün içinde iade edebilir ve parasını geri alır.\n"
    write(root, {"old.md": text.encode("cp1254"), "new.md": text.encode()})
    [warning] = ana.index_code(root).warnings
    assert warning.startswith("old.md: The text was read as Windows-1252.")
