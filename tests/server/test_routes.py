import json

import pytest


def call(api, method, route, body=None, **query):
    response = api.request(method, route, json=body, params={"user": "ana"} | query)
    assert response.status_code == 200, response.text
    return response.json()


def say(api, *texts, **query):
    turns = [{"role": "user", "text": text} for text in texts]
    return call(api, "POST", "turns", {"thread": "t", "turns": turns}, **query)


def block(api, query, **more):
    return call(api, "POST", "context", {"query": query, **more})["text"]


def listed(api, **query):
    return [memory["text"] for memory in call(api, "GET", "memories", **query)["memories"]]


def test_what_is_said_reaches_the_context_the_search_and_the_profile(api, ana):
    say(api, "I am allergic to peanuts. any tips for today?", "I live in Hanoi.")
    say(api, "I moved to Berlin last week.")

    context = call(api, "POST", "context", {"query": "where do I live?", "budget": 200})
    assert context["text"] == ana.context("where do I live?", 200).text
    assert "Berlin" in context["text"]
    [hit] = call(api, "POST", "search", {"query": "nut allergy", "k": 1, "type": ["profile"]})
    assert hit["memory"]["topic"] == "health"
    profile = {topic["topic"]: topic["entries"] for topic in call(api, "GET", "profile")}
    assert "any tips" in profile["health"][0]["source"]["text"]
    assert "Hanoi" not in json.dumps(profile)


def test_a_lasting_entry_leads_its_topic(api, ana):
    say(api, "I am allergic to latex.", "I am allergic to peanuts.")
    ana.update(ana.profile()[0].id, fades=True)
    [topic] = call(api, "GET", "profile", per_topic=1)
    assert topic["count"] == 2
    assert ["latex" in entry["memory"]["text"] for entry in topic["entries"]] == [True]


@pytest.mark.parametrize("newest_first", [False, True])
def test_pages_give_every_memory_once_though_the_list_changes(api, newest_first):
    say(api, *(texts := [f"Parcel {number} came." for number in range(5)]))
    seen, after = [], {}
    while None not in after.values():
        page = call(api, "GET", "memories", limit=2, newest_first=newest_first, **after)
        seen += [memory["text"] for memory in page["memories"]]
        call(api, "DELETE", f"memories/{page['memories'][-1]['id']}")
        after = {"after": page["next_after"]}
    assert seen == sorted(texts, reverse=newest_first)


def test_an_edit_keeps_its_history_and_is_refused_on_an_old_revision(api):
    route = f"memories/{call(api, 'POST', 'memories', {'text': 'One.'})['id']}"
    revision = call(api, "GET", route)["revision"]
    call(api, "PATCH", route, {"text": "Two.", "if_revision": revision})

    late = api.patch(f"{route}?user=ana", json={"text": "Three.", "if_revision": revision})
    assert late.status_code == 409
    first, second = call(api, "GET", f"{route}/history")
    assert (first["text"], second["text"]) == ("One.", "Two.")
    assert call(api, "POST", f"memories/{first['id']}/restore")["text"] == "One."


def test_withheld_words_reach_only_those_who_ask_for_them(api):
    [saved] = say(api, "I'm on lithium and allergic to latex.")
    assert call(api, "POST", "forget", {"description": "my lithium medication"})
    told = [
        block(api, "lithium and latex"),
        call(api, "POST", "search", {"query": "lithium"}),
        call(api, "GET", "profile"),
        call(api, "GET", "weakest"),
        listed(api),
    ]
    assert "latex" in told[0]
    assert "lithium" not in json.dumps(told)
    [held] = call(api, "GET", "withholdings")["withholdings"]
    assert "lithium" in held["memory"]["withheld"][0]

    call(api, "POST", f"memories/{saved['id']}/restore")
    assert "lithium" in block(api, "what do I take?")
    call(api, "POST", "forget", {"description": "my lithium medication"})
    call(api, "DELETE", f"memories/{saved['id']}/withheld")
    assert "lithium" not in api.get("export?user=ana").text


def test_users_are_kept_apart_whatever_their_ids_hold(api):
    ana, other = "acme/ana?x=1 é", "acme"
    [saved] = say(api, "The van is blue.", user=ana)
    say(api, "The bus is red.", user=other)
    for method in ("GET", "DELETE"):
        assert api.request(method, f"memories/{saved['id']}?user={other}").status_code == 404
    assert "van" not in api.get("export", params={"user": other}).text

    assert call(api, "DELETE", "user", user=other) == {"erased": 1}
    assert listed(api, user=other) == []
    assert listed(api, user=ana, type="turn") == ["The van is blue."]


def test_a_shared_scope_is_read_only_when_it_is_named(api):
    call(api, "POST", "memories", {"text": "Refunds take five days."}, user="team")
    assert block(api, "How long do refunds take?") == ""
    assert "five days" in block(api, "How long do refunds take?", shared=[{"user": "team"}])


def test_a_thread_is_erased_and_an_export_can_be_imported(api, open_bank, tmp_path):
    say(api, "The van is blue.")
    call(api, "POST", "turns", {"thread": "t/2", "turns": [{"role": "user", "text": "A bus."}]})
    assert call(api, "DELETE", "thread", thread="t/2") == {"erased": 1}

    (file := tmp_path / "ana.jsonl").write_bytes(api.get("export?user=ana").content)
    (other := open_bank(tmp_path / "other")).import_file(file)
    assert [each.text for each in other.user("ana").memories(type="turn")] == ["The van is blue."]


@pytest.mark.parametrize("said", ["off the record, I owe 9,000", "hi"])
def test_the_id_of_any_turn_can_be_excluded(api, said):
    [saved] = say(api, said)
    assert block(api, said, exclude=[saved["id"]]) == ""


def test_half_an_emoji_is_stored_and_read_back(api):
    body = json.dumps({"text": "So good \ud83d", "metadata": {"cut": "\ud83d"}})
    api.post("memories?user=ana", content=body, headers={"Content-Type": "application/json"})
    assert listed(api) == ["So good \ufffd"]


def test_a_null_is_a_field_left_out_and_a_long_message_is_a_query(api):
    say(api, "The van is blue.")
    pasted = "12:00 INFO started\n" * 2_000 + "What colour is the van?"
    assert block(api, "What colour is the van?", budget=None, exclude=None, tags=None)
    assert call(api, "POST", "context", {"query": pasted})["tokens"] <= 1000
