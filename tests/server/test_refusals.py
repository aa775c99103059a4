import pytest

from fadewell import ConfigError
from fadewell_server import create_app
from fadewell_server.inputs import MAX_BODY_BYTES, MAX_TURNS

JSON = {"Content-Type": "application/json"}
TURN = {"role": "user", "text": "The van is blue."}


def test_every_route_but_the_health_check_needs_the_token(api):
    del api.headers["Authorization"]
    assert api.get("http://test/health").json() == {"status": "ok"}
    paths = api.get("http://test/openapi.json").json()["paths"]
    del paths["/health"]
    for path, methods in paths.items():
        for method in methods:
            for wrong in ({}, {"Authorization": "Bearer open"}, {"Authorization": "open-sesame"}):
                sent = api.request(method, f"http://test{path}?user=ana", headers=wrong)
                assert sent.status_code == 401


@pytest.mark.parametrize("token", ["", " ", None])
def test_there_is_no_app_without_a_token(bank, token):
    with pytest.raises(ConfigError, match="FADEWELL_API_TOKEN"):
        create_app(bank, token=token)


def test_bad_input_is_explained_and_changes_nothing(api, ana):
    ana.remember("The bus is red.")
    for method, address, sent, cause in [
        ("POST", "turns", {"json": {"thread": "t", "turns": [TURN]}}, "query.user"),
        (
            "POST",
            "turns?user=ana&namespce=work",
            {"json": {"thread": "t", "turns": [TURN]}},
            "namespce",
        ),
        ("POST", "turns?user=ana&zone=Mars", {"json": {"thread": "t", "turns": [TURN]}}, "Mars"),
        (
            "POST",
            "turns?user=ana",
            {"json": {"thread": "t", "turns": [TURN, {"role": "user"}]}},
            "turns.1.text",
        ),
        (
            "POST",
            "turns?user=ana",
            {"json": {"thread": "t", "turns": [TURN] * (MAX_TURNS + 1)}},
            "at most 1000",
        ),
        ("POST", "turns?user=ana", {"content": b"{", "headers": JSON}, "JSON"),
        ("POST", "turns?user=ana", {"data": {"turns": "x"}}, "Content-Type"),
        ("POST", "memories?user=ana", {"json": {"text": " "}}, "empty"),
        (
            "POST",
            "memories?user=ana",
            {"json": {"text": "A", "at": "2025-01-01T09:00"}},
            "timezone",
        ),
        ("POST", "turns?user=ana", {"json": {"turns": [TURN]}}, "thread"),
        ("POST", "turns?user=ana", {"json": {"turns": [TURN | {"role": "customer"}]}}, "role"),
        ("GET", "memories?user=Jos%E9", {}, "UTF-8"),
        ("GET", "memories?user=ana&state=gone", {}, "state"),
        ("DELETE", "user?user=ana&namespace=work", {}, "namespace"),
    ]:
        response = api.request(method, address, **sent)
        assert response.status_code == 400, address
        assert cause in response.json()["error"]
    assert ana.stats().total == 1


def test_a_body_over_the_limit_is_refused_with_or_without_its_length(api):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert api.post("turns?user=ana", content=content, headers=JSON).status_code == 413


def test_only_a_list_may_repeat_in_the_query(api):
    assert api.get("memories?user=ana&type=fact&type=turn").status_code == 200
    refused = api.get("memories?user=ana&user=ben")
    assert (refused.status_code, "user" in refused.json()["error"]) == (400, True)
