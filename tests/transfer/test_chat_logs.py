import json
import re
from datetime import UTC, datetime

import pytest

from fadewell import InvalidInputError

ASKED, ANSWERED = "Is the café open?", "Until six."
LOG = [{"role": "user", "content": ASKED}, {"role": "assistant", "content": ANSWERED}]


@pytest.fixture
def load(bank, tmp_path):
    def load(content, name="chat.json", **options):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_text(text)
        return bank.import_file(tmp_path / name, "ana", **options)

    return load


def said(ana, **filters):
    return [(memory.role, memory.text) for memory in ana.memories(**filters)]


def log(*texts):
    return [{"role": "user", "content": text} for text in texts]


def lines(values):
    return "\n".join(map(json.dumps, values))


@pytest.mark.parametrize(
    "content",
    [
        LOG,
        lines(LOG),
        lines([LOG, []]),
        {"model": "any", "messages": [{"role": "system", "content": "Be brief."}, *LOG]},
        [{"Role": "Human", "Text": ASKED}, {"Role": "AI", "Text": ANSWERED}],
        [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": ASKED}]},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "assistant", "content": [{"type": "thinking", "text": "Hm."}, ANSWERED]},
        ],
        [{"type": "human", "data": {"content": ASKED}}, {"type": "ai", "content": ANSWERED}],
        {"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": ANSWERED}]},
        [{"role": "user", "parts": [{"text": ASKED}]}, {"role": "model", "parts": [ANSWERED]}],
        [
            {"role": "user", "blocks": [{"block_type": "text", "text": ASKED}]},
            {"type": "assistant", "message": LOG[1]},
        ],
        [["user", ASKED], ["assistant", ANSWERED]],
        [LOG[0], {"role": "tool", "content": "9:00-18:00", "tool_call_id": "1"}, LOG[1]],
        [{"lc": 1, "type": "constructor", "kwargs": {"type": "human", "content": ASKED}}, LOG[1]],
        [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASKED}]},
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "name": "hours", "arguments": "{}"},
            {"type": "function_call_output", "output": "9:00-18:00"},
            LOG[1],
        ],
    ],
)
def test_the_usual_shapes_of_a_log_are_one_conversation(load, ana, content):
    assert load(content).added == 2
    assert said(ana) == [("user", ASKED), ("assistant", ANSWERED)]
    assert load(LOG, "renamed.jsonl").added == 0


@pytest.mark.parametrize("form", ["```json\n{}\n```\n", "\n{}\x1a", "{}\r\n\x1a"])
def test_what_surrounds_the_json_is_passed_over(load, form):
    assert load(form.format(json.dumps(LOG)), dry_run=True).found == 2


def test_numbers_and_odd_keys_are_kept(load, ana):
    metadata = {"a": {"": [0.5]}, "item": 2**62}
    load({"text": "The gate sticks.", "": {"a": 1}, "metadata": metadata})
    assert ana.memories()[0].metadata == {"": {"a": 1}} | metadata


def test_lists_on_lines_of_their_own_are_conversations(load):
    assert load(lines([log("Hi", "Ferry"), log("Hi", "Hotel")]), dry_run=True).threads == 2


def test_half_an_emoji_is_read_wherever_a_long_line_is_cut(load):
    for length in range(4_040, 4_070):
        text = json.dumps([{"role": "user", "x": "a" * length, "text": "😀\udc00😀"}])
        assert load(text, dry_run=True).samples == ["user: 😀\ufffd😀"]


def test_a_table_of_messages_is_a_conversation(load, ana):
    load("Date;Time;Speaker;Message;Thread\n13.02.2024;09:30;Mara;Hello.;trip\n", "chat.csv")
    [turn] = ana.memories(thread="trip")
    assert (turn.speaker, turn.at) == ("Mara", datetime(2024, 2, 13, 9, 30, tzinfo=UTC))


@pytest.mark.parametrize("keys", [("role", "text"), ("sender", "text"), ("author", "message")])
def test_named_people_speak_for_themselves(load, ana, keys):
    load([dict(zip(keys, ("Ben", "I live in Oslo."), strict=True))])
    assert [memory.speaker for memory in ana.memories()] == ["Ben"]


def test_a_log_that_has_grown_adds_only_its_end(load, ana):
    load(log("Hi", "yes"))
    assert load(log("Hi", "yes", "yes")).added == 1
    assert load(log("Hi", "yes")).added == 0
    assert (ana.stats().total, ana.stats().threads) == (3, 1)


@pytest.mark.parametrize("extra", [{}, {"id": 1}, {"session_id": "1"}])
def test_logs_that_open_alike_stay_apart(load, ana, extra):
    logs = [[message | extra for message in log("Hi", topic)] for topic in ("Ferry", "Hotel")]
    assert [load(each).added for each in logs * 2] == [2, 2, 0, 0]
    assert ana.stats().threads == 2


def test_a_forgotten_turn_is_not_imported_again(load, ana):
    load(LOG)
    ana.forget(ana.memories()[0].id)
    assert load(LOG).added == 0


def node(parent, role, text, **more):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content} | more}


def test_chatgpt_gives_the_branch_that_was_last_shown(load, ana):
    mapping = {
        "answer": node("search", "assistant", ANSWERED, create_time=1_700_000_060.5),
        "root": {"parent": None, "message": None},
        "system": node("root", "system", ""),
        "abandoned": node("system", "user", "Is the cafe opne?"),
        "question": node("system", "user", ASKED),
        "search": node("question", "assistant", "search('café')", recipient="browser"),
    }
    chat = {"id": "c1", "title": "Café", "create_time": 1_700_000_000, "mapping": mapping}
    report = load([chat | {"current_node": "answer"}])
    assert (report.added, report.skipped) == (2, 2)
    assert said(ana, thread="c1") == [("user", ASKED), ("assistant", ANSWERED)]
    answer = ana.memories()[1]
    assert (answer.at.timestamp(), answer.metadata) == (1_700_000_060.5, {"title": "Café"})
    assert load([chat]).added == 0
    mapping["root"]["parent"] = "answer"
    with pytest.raises(InvalidInputError, match=r"line 2: .*tree"):
        load([chat | {"current_node": "answer"}])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(LOG) + '\n{"role": "user", "content": "Th', "line 3: the JSON is broken"),
        (json.dumps(LOG)[:-1], "cut short"),
        (lines([{"messages": [*LOG, LOG[0] | {"time": "soon"}]}]), "line 1, item 3: 'soon'"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "no notes or messages"),
        ('{"words": "Hi"}', 'line 1: .* no "content"'),
        (f"{lines(LOG)[:-1]}\n\n{lines(LOG)}\n", "line 4: .*began on line 2"),
        (f"{lines(LOG)[:-4]}\n{lines(LOG)}\n", "line 2: .*inside string"),
        (f"{lines(LOG)[:-1]}\n\n", "line 2: .*cut short"),
        (
            '{"messages": [\n{"role": "user"},\n{"role" "user"}\n]}',
            "line 3: .* near `",
        ),
        ('{"a": ' + "9" * 5_000 + ', "b": [1]}', "line 1: .*overflow"),
    ],
    ids=range(11),
)
def test_a_broken_log_imports_nothing(load, bank, content, message):
    with pytest.raises(InvalidInputError, match=message):
        load(content)
    assert bank.users() == []


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"event": "joined", "content": "Who?"}, "no role or speaker"),
        ({"role": "user", "words": "Hi"}, 'no "content"'),
        (7, "expected a message"),
    ],
)
def test_a_record_that_is_no_message_is_skipped_and_named(load, record, cause):
    report = load(lines([*LOG, record]), dry_run=True)
    assert (report.found, report.skipped) == (2, 1)
    assert re.fullmatch(f"Skipped line 3: .*{cause}.*", *report.warnings)
