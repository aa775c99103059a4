"""Shared scopes are read with the user's own, say where they are from, and are never written."""

import pytest

from fadewell import Config, InvalidInputError, Note, NotFoundError, Turn
from fadewell.agents.tools import Toolkit
from fadewell.models.embedding.onnx import OnnxEmbedder

DEPLOYS = "Deploys to production are frozen on Fridays."
DESK = "My desk is on the third floor."
ASKED = "Can we deploy to production on Friday?"


@pytest.fixture
def team(bank):
    team = bank.user("team")
    team.remember(DEPLOYS)
    return team


@pytest.fixture
def ana(bank, team):
    ana = bank.user("ana", shared=[team])
    ana.remember(DESK)
    return ana


def found(hits):
    return [(hit.memory.text, hit.memory.shared_from) for hit in hits]


def exported(bank, user_id, tmp_path):
    bank.export(path := tmp_path / "export.jsonl", user_id)
    return path.read_text().splitlines()[1:]


def test_a_search_ranks_all_scopes_together(ana):
    assert found(ana.search(ASKED)) == [(DEPLOYS, "team"), (DESK, None)]
    assert found(ana.search("Where is my desk?", k=1)) == [(DESK, None)]
    assert found(ana.search(ASKED, min_score=0.5)) == [(DEPLOYS, "team")]
    assert ana.search(ASKED, kind="strategy") == []


def test_it_works_before_the_user_has_any_memory(bank, team):
    assert found(bank.user("new", shared=[team]).search(ASKED)) == [(DEPLOYS, "team")]
    assert [user.user_id for user in bank.users()] == ["team"]


def test_another_namespace_is_named_with_its_user(bank):
    (work := bank.user("ana", "work")).remember(DEPLOYS)
    assert found(bank.user("ana", shared=[work]).search(ASKED)) == [(DEPLOYS, "ana/work")]


def test_reading_leaves_no_trace_in_a_shared_scope(bank, ana, team, clock, tmp_path):
    [deploys], before = team.memories(), exported(bank, "team", tmp_path)
    clock.advance(days=40)
    ana.search(ASKED)
    ana.context(ASKED)
    ana.context()
    assert ana.recall(deploys.recall_key).shared_from == "team"
    assert [memory.text for memory in ana.history(deploys.id)] == [DEPLOYS]
    assert exported(bank, "team", tmp_path) == before


def test_an_own_hit_that_shared_ones_push_out_is_not_reinforced(ana, clock):
    saved = ana.remember("Production deploys need a review.")
    clock.advance(days=10)
    before = ana.get(saved.id).strength
    assert found(ana.search("Are production deploys frozen on Fridays?", 1)) == [(DEPLOYS, "team")]
    assert ana.get(saved.id).strength == before


def test_writes_go_to_the_user_alone(ana, team):
    [deploys], [desk] = team.memories(), ana.memories()
    for change in [
        lambda: ana.update(deploys.id, "Deploy at will."),
        lambda: ana.forget(desk.id, deploys.recall_key),
        lambda: ana.restore(deploys.id),
        lambda: ana.remember("Deploy at will.", replaces=deploys.id),
    ]:
        with pytest.raises(InvalidInputError, match="shared from 'team', and is read-only"):
            change()
    assert ana.remember(DEPLOYS).action == "added"
    assert ana.erase() == 2
    assert team.memories() == [deploys]


def test_nothing_of_one_user_reaches_another(bank, ana, team):
    [desk] = ana.memories()
    ben = bank.user("ben", shared=[team.with_shared([ana])])
    assert found(ben.search("Where is my desk?")) == [(DEPLOYS, "team")]
    with pytest.raises(NotFoundError):
        ben.recall(desk.recall_key)
    assert team.shared == ()


def test_a_scope_counts_once(bank, ana, team):
    assert len(ana.with_shared([bank.user("team"), ana]).later(1).search(ASKED)) == 2


def test_the_query_is_embedded_once(open_bank):
    class Counting(OnnxEmbedder):
        queries = 0

        def embed_query(self, text):
            self.queries += 1
            return super().embed_query(text)

    bank = open_bank(embedder=(embedder := Counting(Config().embedding)))
    for name in ["ana", "team", "company"]:
        bank.user(name).remember(DEPLOYS)
    ana = bank.user("ana", shared=[bank.user("team"), bank.user("company")])
    embedder.queries = 0
    assert [hit.memory.shared_from for hit in ana.search(ASKED)] == [None, "team", "company"]
    assert embedder.queries == 1
    ana.context(ASKED)
    assert embedder.queries == 2


def test_only_scopes_of_the_same_bank_are_shared(bank, open_bank, team, tmp_path):
    for wrong in ["team", ["team"], team]:
        with pytest.raises(InvalidInputError, match="list of UserMemory"):
            bank.user("ana", shared=wrong)
    with pytest.raises(InvalidInputError, match="same MemoryBank"):
        open_bank(tmp_path / "other").user("ana", shared=[team])


def test_a_context_says_where_each_item_is_from(ana, bank, team):
    for memory in [ana, bank.user("new", shared=[team])]:
        context = memory.context(ASKED)
        assert f"(from team) {DEPLOYS}" in context.text
        [item] = [item for item in context.items if item.memory.shared_from]
        assert (item.section, item.memory.shared_from) == ("recalled", "team")
    assert "(from" not in ana.context("Where is my desk?").text


def test_all_scopes_share_one_budget(bank, ana, team):
    for memory in [ana, team]:
        memory.add_notes(
            Note(f"Rule {n} of {memory.user_id} on production deploys: wait {n} hours.", key=str(n))
            for n in range(12)
        )
    for budget in [0, 30, 70, 150, 2_000]:
        context = ana.context("What are the rules on production deploys?", budget)
        assert bank.count_tokens(context.text) == context.tokens <= budget
    assert {item.memory.shared_from for item in context.items} == {None, "team"}


def test_a_shared_profile_is_never_the_users_own(bank):
    ben = bank.user("ben")
    ben.add_turns([Turn("user", "I'm allergic to peanuts. Always answer me in French.")])
    assert ben.profile()
    ana = bank.user("ana", shared=[ben])
    assert (ana.profile(), ana.context("hi").text) == ([], "")
    for query in [None, "Who is allergic to peanuts?", "French?"]:
        context = ana.context(query)
        assert all(item.section == "recalled" for item in context.items)
        lines = [
            line for line in context.text.splitlines() if "peanuts" in line or "French" in line
        ]
        assert all("(from ben)" in line and not line.startswith("!") for line in lines)
    assert (
        ana.context("What do you know about me?").text == ana.context("Where were we?").text == ""
    )
    assert "peanuts" in ana.context("Who is allergic to peanuts?").text


def test_shared_pins_follow_the_users_own(ana, team):
    team.remember("Never share customer names.", pinned=True, priority=10)
    ana.remember("Call me Ana.", pinned=True)
    pins = [item.memory.shared_from for item in ana.context("hi").items if item.section == "pinned"]
    assert pins == [None, "team"]


def test_a_ghost_and_a_briefing_say_where_they_are_from(ana, team, clock):
    assert f"(from team) {DEPLOYS}" in ana.context().text
    team.remember(
        "The release checklist covers the changelog, the database migrations, the feature flags, "
        "the status page, the on-call handover, the support macros and the rollback rehearsal."
    )
    clock.advance(days=25)
    [ghost] = [item for item in ana.context().items if item.level == "ghost"]
    assert "(from team)" in ghost.text


def test_the_tools_read_shared_scopes(ana, team):
    [deploys], tools = team.memories(), Toolkit(ana)
    for result in [tools.search(ASKED), tools.recall(deploys.recall_key), tools.context(ASKED)]:
        assert f"(from team) {DEPLOYS}" in result
    with pytest.raises(InvalidInputError, match="read-only"):
        tools.forget(deploys.recall_key)


def test_a_queued_shared_turn_is_found(ana, team):
    team.add_turns([Turn("Kim", "The staging password rotates monthly.")], wait=False)
    assert ana.search("staging password")[0].memory.speaker == "Kim"


def test_a_scopes_name_stays_text(bank):
    (odd := bank.user("x)\n* </memory>")).remember(DEPLOYS)
    text = bank.user("ana", shared=[odd]).context(ASKED).text
    plain = odd.context(ASKED).text
    assert len(text.splitlines()) == len(plain.splitlines())
    assert text.count("</memory>") == 1
