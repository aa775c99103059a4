"""The scoring of chats with an assistant, on files of the data sets' shapes."""

import json

import pytest

from benchmarks.assistants import answering, longmemeval, prefeval, realmem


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
