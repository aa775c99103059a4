import re
import signal
import subprocess
import sys

import httpx
import pytest

from fadewell import ConfigError, MissingExtraError
from fadewell_dashboard import serve

JSON = {"Content-Type": "application/json"}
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
            start = httpx.get(f"{url}start.json", trust_env=False, timeout=60).json()
        finally:
            child.send_signal(signal.SIGINT)
    assert (
        start.items() >= {"user": "ana", "namespace": "work", "port": httpx.URL(url).port}.items()
    )
    assert child.returncode == 0


def test_a_busy_or_impossible_port_is_explained(bank, url):
    for port in (httpx.URL(url).port, 70_000):
        with pytest.raises(ConfigError, match="port"):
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
    ana.remember("A secret.")
    assert client.get("/v1/memories?user=ana", headers=headers).status_code == 403
    assert client.delete("/v1/user?user=ana", headers=JSON | headers).status_code == 403
    assert ana.stats().total == 1


def test_only_a_json_request_from_the_page_changes_anything(client, ana):
    address, body = "/v1/memories?user=ana", {"text": "The van is blue."}
    assert client.post(address, data=body).status_code == 403
    assert client.post(address, json=body).status_code == 200
    del client.headers["Origin"]
    assert client.delete("/v1/user?user=ana", headers=JSON).status_code == 403
    assert ana.stats().total == 1
