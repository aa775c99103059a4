import re
import signal
import subprocess
import sys

import httpx
import pytest

from fadewell import InvalidInputError, MissingExtraError, Turn
from fadewell_dashboard import serve

SERVE = """
import signal, fadewell, fadewell_dashboard
signal.signal(signal.SIGINT, signal.default_int_handler)
fadewell_dashboard.serve(fadewell.MemoryBank(), user_id="ana", namespace="work", port=0)
"""


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, trust_env=False, headers={"Origin": url.rstrip("/")}) as client:
        yield client


def test_serve_prints_its_address_and_stops_on_an_interrupt():
    with subprocess.Popen(
        [sys.executable, "-c", SERVE], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+/", child.stdout.readline())
            scopes = httpx.get(f"{url}api/scopes", trust_env=False, timeout=60).json()
        finally:
            child.send_signal(signal.SIGINT)
    assert scopes == [{"user": "ana", "namespace": "work"}]
    assert child.returncode == 0


def test_a_busy_or_impossible_port_is_explained(bank, url):
    for port in (httpx.URL(url).port, 70_000):
        with pytest.raises(InvalidInputError, match="port"):
            serve(bank, user_id="ana", port=port)


def test_a_missing_extra_is_named(bank, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(MissingExtraError, match=r"fadewell\[dashboard\]"):
        serve(bank, user_id="ana", port=0)


def test_the_page_comes_with_a_strict_policy(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_can_neither_read_nor_write(client, ana, headers):
    saved = ana.remember("A secret.")
    assert client.get("/api/memories", headers=headers).status_code == 403
    assert client.post("/api/forget", json={"id": saved.id}, headers=headers).status_code == 403
    assert ana.stats().total == 1


def test_only_a_json_post_from_the_page_changes_anything(client, ana):
    body = {"id": ana.remember("A secret.").id}
    assert client.get("/api/forget", params=body).status_code == 405
    assert client.post("/api/forget", data=body).status_code == 403
    del client.headers["Origin"]
    assert client.post("/api/forget", json=body).status_code == 403
    assert ana.stats().total == 1


def test_a_memory_is_found_only_in_its_own_scope(client, ana):
    saved = ana.remember("A secret.")
    assert client.get("/api/detail", params={"id": saved.id}).status_code == 200
    assert client.get("/api/detail", params={"id": saved.id, "user": "ben"}).status_code == 404


def test_an_update_is_refused_only_if_it_names_an_old_revision(client, ana):
    read = ana.get(ana.remember("One.").id)
    assert client.post("/api/update", json={"id": read.id, "text": "Two."}).json()["text"] == "Two."
    stale = {"id": read.id, "text": "Three.", "revision": read.revision}
    assert client.post("/api/update", json=stale).status_code == 409
    assert ana.get(read.id).text == "Two."


def test_a_search_of_the_profile_lists_entries_alone(client, ana):
    ana.add_turns([Turn("user", "I am allergic to peanuts. I live in Hanoi. any tips for today?")])

    def found(query):
        listed = client.get("/api/memories", params={"state": "profile", "q": query}).json()
        return [memory["text"].rstrip(".") for memory in listed["memories"]]

    assert found("PEANUT") == ["I am allergic to peanuts"]
    assert "I am allergic to peanuts" in found("nut allergy")
    assert found("xqzvw") == []


@pytest.mark.parametrize(
    "query",
    ["preview?budget=-1", "preview?days=99999", "memories?page=x", "memories?state=x", "detail"],
)
def test_a_bad_query_is_explained(client, query):
    response = client.get(f"/api/{query}")
    assert response.status_code == 400
    assert response.json()["error"]


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b'{"id": 5}', b'{"id": "m1", "user": []}'])
def test_a_bad_body_is_explained(client, body):
    headers = {"Content-Type": "application/json"}
    for route in ("update", "remember", "reject"):
        response = client.post(f"/api/{route}", content=body, headers=headers)
        assert response.status_code == 400
        assert response.json()["error"]


def test_a_search_shows_the_matching_part_of_a_long_reply(client, ana):
    ana.add_turns([Turn("assistant", "Stir the pot and wait. " * 50 + "Top with mozzarella.")])
    [found] = client.get("/api/memories", params={"q": "mozzarella"}).json()["memories"]
    assert "mozzarella" in found["text"][:130]


def test_a_lasting_entry_leads_its_topic(client, ana):
    ana.add_turns(Turn("user", f"I am allergic to {cause}.") for cause in ("latex", "peanuts"))
    ana.update(ana.profile()[0].id, fades=True)
    [topic] = client.get("/api/profile", params={"per_topic": 1}).json()
    assert ["latex" in entry["memory"]["text"] for entry in topic["entries"]] == [True]
