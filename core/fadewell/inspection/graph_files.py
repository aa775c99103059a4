"""Writing a graph as GraphML, or as the CSV files of Neo4j's import. Only the owner may read."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING

from fadewell.errors import InvalidInputError
from fadewell.inspection.network import NOT_XML
from fadewell.storage.files import PRIVATE, make_private

if TYPE_CHECKING:
    import networkx as nx

_NODE_COLUMNS = ("text", "kind", "state", "level", "speaker", "thread", "at", "strength:float")
_EDGE_COLUMNS = ("weight:float", "memory", "negated:boolean", "current:boolean")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")


def write_graph(graph: "nx.MultiDiGraph", path: Path, file_format: str) -> list[Path]:
    try:
        if file_format == "graphml":
            return _write_graphml(graph, path)
        if file_format == "neo4j":
            return _write_neo4j(graph, path)
    except OSError as error:
        raise InvalidInputError(f"Cannot write the graph to {path}: {error}.") from error
    raise InvalidInputError(f"Unknown graph format {file_format!r}. Use graphml or neo4j.")


def _write_graphml(graph: "nx.MultiDiGraph", path: Path) -> list[Path]:
    """networkx numbers the edges of each pair from 0, but GraphML wants every id unique."""
    import networkx as nx

    clean = nx.MultiDiGraph()
    clean.add_nodes_from((node, _for_xml(data)) for node, data in graph.nodes(data=True))
    for number, (start, end, data) in enumerate(graph.edges(data=True)):
        clean.add_edge(start, end, f"e{number}", **_for_xml(data))
    nx.write_graphml(clean, _private(path))
    return [path]


def _for_xml(data: dict[str, object]) -> dict[str, object]:
    return {k: NOT_XML.sub("\ufffd", v) if isinstance(v, str) else v for k, v in data.items()}


def _write_neo4j(graph: "nx.MultiDiGraph", folder: Path) -> list[Path]:
    """The two files that `neo4j-admin database import` takes."""
    nodes = [
        [node, data["label"], *_cells(data, _NODE_COLUMNS)] for node, data in graph.nodes(data=True)
    ]
    relationships = [
        [start, end, re.sub(r"\W+", "_", data["type"]).upper(), *_cells(data, _EDGE_COLUMNS)]
        for start, end, data in graph.edges(data=True)
    ]
    tables: dict[Path, list[list[object]]] = {
        folder / "nodes.csv": [["id:ID", ":LABEL", *_NODE_COLUMNS], *nodes],
        folder / "relationships.csv": [
            [":START_ID", ":END_ID", ":TYPE", *_EDGE_COLUMNS],
            *relationships,
        ],
    }
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for path, rows in tables.items():
        with _private(path).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(map(_as_text, row) for row in rows)
    return list(tables)


def _cells(data: dict[str, object], columns: tuple[str, ...]) -> list[object]:
    values = (data.get(column.partition(":")[0], "") for column in columns)
    return [str(value).lower() if isinstance(value, bool) else value for value in values]


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _private(path: Path) -> Path:
    """Close a file to other people before anything is written to it."""
    path.touch(PRIVATE)
    if path.is_file():
        make_private([path])
    return path
