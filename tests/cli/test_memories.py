import io
import sys

from fadewell import Turn


def test_remember_search_and_recall(cli):
    options = ["--kind", "strategy", "--priority", 8, "--tag", "ops", "--at", "2024-03-01"]
    saved = cli.json("remember", "Restart the printer after every jam.", *options)
    cli("remember", "The fern needs water on Sundays.")
    assert saved["action"] == "added"

    [hit] = cli.json("search", "printer jam", "-k", 1)
    assert hit["memory"]["id"] == saved["id"]
    assert "why:" not in cli("search", "printer jam")
    explained = cli("search", "printer jam", "--explain")
    assert all(signal in explained for signal in hit["why"])

    memory = cli.json("recall", f"recall:fiber:{saved['id']}")
    assert (memory["kind"], memory["priority"], memory["tags"]) == ("strategy", 8, ["ops"])
    assert memory["at"].startswith("2024-03-01")
    assert "Restart the printer after every jam." in cli("recall", saved["id"])


def test_text_can_be_piped_in(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Đường số 5\n".encode("utf-16"))))
    cli("remember", "-")
    assert cli.texts() == ["Đường số 5"]


def test_context_prints_the_block_alone_within_its_budget(cli, home_bank):
    for number in range(8):
        home_bank.user("default").remember(f"Locker {number} holds the climbing ropes.")
    block = cli.json("context", "ropes", "--budget", 70)
    assert block["items"]
    assert home_bank.count_tokens(block["text"]) == block["tokens"] <= 70
    assert cli("context", "ropes", "--budget", 70) == block["text"] + "\n"


def test_users_and_namespaces_stay_apart(cli, monkeypatch):
    cli("remember", "Plain note.")
    cli("remember", "Work note.", "--user", "ana", "--namespace", "work")
    monkeypatch.setenv("FADEWELL_USER", "ana")
    saved = cli.json("remember", "Home note.")
    assert cli.texts() == ["Home note."]
    assert cli.texts("-n", "work") == ["Work note."]
    assert cli.texts("-u", "default") == ["Plain note."]
    assert cli.run("recall", saved["id"], "-u", "ben").code == 3
    assert "user 'ben'" in cli.run("list", "-u", "ben").err


def test_list_filters_and_pages(cli):
    cli("remember", "Old boots.", "--at", "2020-01-01", "--tag", "gear")
    cli("remember", "The deploy broke.", "--kind", "failure")
    cli("remember", "New tent.", "--tag", "gear")
    assert cli.texts("--tag", "gear") == ["Old boots.", "New tent."]
    assert cli.texts("--kind", "failure") == ["The deploy broke."]
    assert cli.texts("--until", "2020-12-31") == ["Old boots."]
    assert cli.texts("--newest-first", "--limit", 1, "--offset", 1) == ["The deploy broke."]
    assert len(cli("list").splitlines()) == cli.json("stats")["total"] == 3
    assert "1 failure" in cli("stats")


def test_a_supersession_shows_in_history_and_can_be_undone(cli):
    old = cli.json("remember", "My desk is on floor 2.")["id"]
    assert f"superseding {old}" in cli("remember", "My desk is on floor 5.")
    assert cli.texts("--state", "superseded") == ["My desk is on floor 2."]
    assert [version["state"] for version in cli.json("history", old)] == ["superseded", "active"]
    assert "superseded by" in cli("history", old)
    cli("restore", old)
    assert len(cli.texts()) == 2


def test_update_and_pin(cli):
    id = cli.json("remember", "Violin lesson.", "--tag", "music")["id"]
    assert cli.json("update", id, "Tyre change.")["tags"] == ["music"]
    changed = cli.json("update", id, "--priority", 0, "--tag", "")
    assert (changed["text"], changed["priority"], changed["tags"]) == ("Tyre change.", 0, [])
    assert cli.json("pin", id)["pinned"]
    assert not cli.json("pin", id, "--off")["pinned"]


def test_profile_and_forgetting(cli, home_bank):
    memory = home_bank.user("default")
    memory.add_turns([Turn("Ana", "I am allergic to peanuts.", role="user")], thread="lunch")
    kept, gone = (memory.remember(text).id for text in ("The van is blue.", "Gate code 4411."))
    assert "allergic to peanuts" in cli("profile")
    assert cli.json("forget", "--thread", "lunch") == {"forgotten": 1}
    assert cli.run("forget", kept, "m000000000000").code == 3
    assert cli("forget", gone) == "Forgot 1 memory.\n"
    assert cli.texts() == ["The van is blue."]
    assert cli.json("profile") == []


def test_a_hit_shows_its_marks_and_what_was_said_later(cli):
    old = cli.json("remember", "I live in Hanoi and have a dog.")["id"]
    cli("remember", "I moved to Berlin.")
    hit, later = cli("search", "dog", "-k", 1).splitlines()
    assert hit.endswith("(outdated in part: I live in Hanoi) I live in Hanoi and have a dog.")
    assert later.split()[0] == "later:" and "I moved to Berlin" in later
    assert "  outdated  " in cli("list").splitlines()[0]
    assert "reason: " in cli("recall", old)


def test_withheld_words_are_listed_and_restored_but_never_found(cli, home_bank):
    memory = home_bank.user("default")
    [turn] = memory.add_turns([Turn("user", "I am allergic to peanuts.")])
    memory.forget(memory.profile()[0].id, keep_earlier=True)
    assert "peanuts" not in cli("search", "peanuts") + cli("recall", turn.id) + cli("list")
    assert cli.texts("--state", "withheld") == ["I am allergic to peanuts."]
    assert "withheld: I am allergic to peanuts." in cli("history", turn.id)
    cli("restore", turn.id)
    assert "peanuts" in cli("search", "peanuts")


def test_a_list_narrows_by_type_role_speaker_and_topic(cli, home_bank):
    said = [Turn("Ana", "I am allergic to peanuts.", role="user"), Turn("assistant", "Noted.")]
    home_bank.user("default").add_turns(said)
    cli("remember", "The van is blue.")
    assert cli.texts("--type", "fact") == ["The van is blue."]
    assert cli.texts("--role", "assistant") == ["Noted."]
    assert cli.texts("--speaker", "Ana") == cli.texts("--topic", "health") == [said[0].text]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def test_erase_needs_a_named_user_and_consent(cli, home_bank, monkeypatch):
    for user, namespace in [("ana", "default"), ("ana", "work"), ("ben", "default")]:
        home_bank.user(user, namespace).remember("The van is blue.")
    assert cli.run("erase", "--yes").code == 2
    assert cli.run("erase", "-u", "ana", "-n", "work", "--yes").code == 2
    assert "--yes" in cli.run("erase", "-u", "ana").err
    monkeypatch.setattr(sys, "stdin", Keyboard("n\n"))
    assert cli.run("erase", "-u", "ana").code == 1
    assert cli.json("erase", "-u", "ana", "--yes") == {"erased": 2}
    assert cli.texts("-u", "ben") == ["The van is blue."]


def test_shared_options_may_come_before_the_command(cli):
    cli("--user", "list", "--namespace=work", "remember", "The van is blue.")
    assert cli.texts("-u", "list", "-n", "work") == ["The van is blue."]
    assert '"total": 1' in cli("--json", "-u", "list", "stats", "-n", "work")
    assert cli.run("--user").code == 2


def test_an_empty_context_names_its_budget(cli):
    cli("remember", "The van is blue.")
    assert "within 5 tokens" in cli.run("context", "van", "--budget", 5).err


def test_a_dash_is_no_file_to_export_to(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    cli("remember", "The van is blue.")
    assert cli.run("export", "-").code == 2
    assert not (tmp_path / "-").exists()


def test_days_are_the_machines(cli, machine_zone):
    machine_zone("America/Los_Angeles")
    cli("remember", "The boiler was serviced.", "--at", "2025-01-06")
    assert "  2025-01-06  " in cli("list", "--since", "2025-01-06", "--until", "2025-01-06")
    assert cli.texts("--until", "2025-01-05") == []


def test_forget_about_withholds_and_erase_withheld_erases(cli):
    cli("remember", "My salary is 61,000. I live in Leith.")
    assert "61,000" in cli("forget-about", "my salary")
    assert cli.texts() == ["I live in Leith."] and "61,000" in cli("list", "--state", "withheld")
    assert "Nothing matches" in cli("forget-about", "my trip to Peru")
    assert cli.run("erase-withheld").code == 2
    assert cli.json("erase-withheld", "--all") == {"erased": 1}
