import csv
from xml.etree import ElementTree

import networkx as nx
import pytest

from fadewell import FadewellError

AWKWARD = 'Tom & "Jerry" <b>met</b> in Oslo,\nthen left.\x0b'


@pytest.fixture
def ids(ana):
    facts = ("I live in Hanoi.", "I moved to Berlin.", "I worked at Norvik.", AWKWARD)
    return [ana.remember(text).id for text in facts]


def test_statements_entities_and_versions_are_typed_edges(ana, ids):
    edges = list(ana.graph().edges(data=True))
    typed = {(start, data["type"], end) for start, end, data in edges}
    stated = {(d["type"], end): d["current"] for start, end, d in edges if start == "entity:user"}

    assert {(ids[1], "supersedes", ids[0]), (ids[1], "mentions", "entity:berlin")} <= typed
    assert stated == {
        ("live in", "entity:hanoi"): False,
        ("live in", "entity:berlin"): True,
        ("work at", "entity:norvik"): False,
    }


def test_links_include_other_versions(ana, ids):
    for one, other in (ids[:2], ids[1::-1]):
        assert (other, "supersedes") in {(link.memory.id, link.kind) for link in ana.links(one)}


def test_graphml_reads_back(ana, ids, tmp_path):
    [path] = ana.export_graph(tmp_path / "graph.graphml")
    read, graph = nx.read_graphml(path, force_multigraph=True), ana.graph()
    edge_ids = {edge.get("id") for edge in ElementTree.parse(path).findall(".//{*}edge")}

    assert set(read) == set(graph)
    assert len(edge_ids) == read.number_of_edges() == graph.number_of_edges()
    assert read.nodes[ids[3]]["text"] == AWKWARD.replace("\x0b", "\ufffd")


def test_neo4j_files_refer_to_each_other(ana, ids, tmp_path):
    tables = []
    for path in ana.export_graph(tmp_path / "neo4j", "neo4j"):
        with path.open(encoding="utf-8", newline="") as file:
            tables.append(list(csv.DictReader(file)))
    nodes, relationships = {node["id:ID"]: node for node in tables[0]}, tables[1]

    assert (nodes[ids[3]][":LABEL"], nodes[ids[3]]["text"]) == ("Memory", AWKWARD)
    assert {r[end] for r in relationships for end in (":START_ID", ":END_ID")} <= nodes.keys()
    homes = [r["current:boolean"] for r in relationships if r[":TYPE"] == "LIVE_IN"]
    assert sorted(homes) == ["false", "true"]


@pytest.mark.parametrize(("path", "format"), [("graph", "dot"), ("missing/graph", "graphml")])
def test_a_bad_export_is_explained(ana, tmp_path, path, format):
    with pytest.raises(FadewellError, match="graph"):
        ana.export_graph(tmp_path / path, format)


def test_graph_files_are_private_and_hold_no_formula(ana, tmp_path):
    ana.remember("=SUM(A1:A9) is the total.")
    (tmp_path / "old.graphml").touch(0o644)
    nodes, edges = ana.export_graph(tmp_path / "neo4j", "neo4j")
    files = [nodes, edges, *ana.export_graph(tmp_path / "old.graphml")]
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600] * 3
    assert ",'=SUM(A1:A9) is the total.," in nodes.read_text()
