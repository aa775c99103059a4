"""The scoring of chats with an assistant, on files of the data sets' shapes."""

import json

import pytest

from benchmarks.assistants import answering, longmemeval, memora, prefeval, realmem


@pytest.fixture(autouse=True)
def own_work_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("benchmarks.cache.WORK", tmp_path)
    monkeypatch.setattr("benchmarks.embeddings.WORK", tmp_path)


def written(tmp_path, *items):
    (path := tmp_path / "data.json").write_text("\n".join(map(json.dumps, items)))
    return path


def test_longmemeval_is_stored_in_date_order_and_scored_by_its_evidence(tmp_path):
    told = {"role": "user", "content": "Repainting the canoe took 6 hours.", "has_answer": True}
    item = {
        "question_id": "q",
        "question": "How long did it take me to repaint the canoe?",
        "question_date": "2023/06/01 (Thu) 10:00",
        "answer": "6 hours",
        "answer_session_ids": ["answer_1"],
        "haystack_dates": ["2023/05/21 (Sun) 09:00", "2023/05/20 (Sat) 09:00"],
        "haystack_session_ids": ["answer_1", "other"],
        "haystack_sessions": [[told], [{"role": "user", "content": "Suggest a soup."}]],
    }
    [history] = longmemeval.histories(written(tmp_path, item, item | {"question_id": "q_abs"}))
    [question] = history.questions
    assert question.evidence == {"1:0"}
    for system in (answering.fadewell, answering.vectors_of_users_turns):
        [[answer]] = system([history], longmemeval.BUDGETS)
        assert list(question.score(answer).values()) == [1] * 5
    assert set(question.score({"hits": [], "blocks": {}}).values()) == {0}


def test_memora_is_stale_where_an_ended_statement_shows_alone(tmp_path):
    told = ["I need to renew my passport soon.", "I need to call the plumber.", "Passport is done."]
    sessions = [
        {"session_id": n, "date": "2025-06-01", "conversation": [{**turn, "message": text}]}
        for turn in [{"speaker": "user_agent", "share_memory": True}]
        for n, text in enumerate([*told[:2], f"{told[2]} I renewed it."])
    ]
    question = {
        "question_id": "activity_todos_3",
        "question": "What is left?",
        "memory_evidence": {"tasks": [{"value": "Call plumber", "session_id": 1}]},
        "forgetting_evidence": {"items": [{"value": "Passport", "session_id": 2}]},
    }
    user = {
        "period": "weekly",
        "persona": "x",
        "sessions": sessions,
        "questions": {"a": [question]},
    }
    [history] = memora.histories(written(tmp_path, user))

    def figures(*lines):
        hits = [{"id": "", "text": line} for line in lines]
        return list(history.questions[0].score({"hits": hits, "blocks": {}}).values())[:3]

    assert figures(told[1]) == figures(f"(done) {told[0]}", told[1]) == [1, 0, 1]
    assert figures(*told[:2]) == [1, 1, 0]
    assert figures() == [0, 0, 0]


def test_prefeval_counts_a_preference_only_in_the_users_words(tmp_path):
    told = "I avoid crowded seaside resorts."
    exchanges = {"0": {"user": "Hello", "assistant": "Hi"}, "1": {"user": told, "assistant": "Ok"}}
    item = {"preference": f"{told} Always.", "question": "Where to?", "conversation": exchanges}
    history = next(prefeval.histories(written(tmp_path, {"travel": [item] * 2})))
    assert [len(thread.lines) for thread in history.threads] == [4, 2]

    def figure(text):
        answer = {"hits": [{"id": "0:2", "text": text}], "blocks": {}}
        return history.questions[0].score(answer)["preference in 300"]

    assert [figure(told), figure(f"assistant: {told}"), figure("I avoid resorts.")] == [1, 0, 0]


def test_realmem_reaches_a_session_through_a_real_agent(tmp_path):
    def session(name, day, said, used=None):
        turns = [
            {"speaker": "User", "content": said, "is_query": bool(used)},
            {"speaker": "Assistant", "content": "Fine.", "is_query": False, "memory_used": used},
        ]
        return {
            "session_uuid": name,
            "current_time": f"2026-01-0{day} (x)",
            "dialogue_turns": turns,
        }

    used = [{"session_uuid": "a", "content": "The greenhouse faces south."}]
    sessions = [
        session("a", 1, "The greenhouse that we are planning faces south, behind the barn."),
        session("b", 2, "Which glass suits our greenhouse?", used),
    ]
    [project] = realmem.projects(written(tmp_path, {"dialogues": sessions}))
    [figures] = realmem.play(project)
    assert (figures["sessions reached"], figures["facts' words"]) == (1, 1)
