"""Print figures as Markdown tables, ready for the docs."""

from collections.abc import Callable, Iterable, Mapping

from benchmarks.systems import System

Columns = Mapping[str, Mapping[str, float]]


def print_table(title: str, columns: Columns, show: Callable[[float], str]) -> None:
    """A row for each figure that any column has."""
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [[title, *columns]]
    rows += [
        [name, *(show(c[name]) if name in c else "" for c in columns.values())] for name in names
    ]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)


def print_shares(title: str, columns: Columns) -> None:
    """Shortened evidence goes last, apart from what stands whole."""
    ordered = {
        name: dict(sorted(figures.items(), key=lambda item: item[0].startswith("shortened")))
        for name, figures in columns.items()
        if figures
    }
    if ordered:
        print_table(title, ordered, "{:.3f}".format)


def print_setups(systems: Iterable[System]) -> None:
    for system in systems:
        print(f"- {system.name}: {system.describe()}")
    print()
