import pytest

from benchmarks.scoring import average, count_tokens, holds_answer, pack, score, score_summaries

PILOT = {"id": "D2:1", "text": "Ana: I adopted a greyhound called Pilot. He sleeps all day."}
CELLO = {"id": "D2:2", "text": "Bo: Good for you! I am learning the cello."}
FILLER = {"id": "D10:2", "text": "Ana: Lovely."}


def ranked(*hits):
    return {"hits": list(hits), "blocks": {}}


def with_block(text, *ids):
    return {"hits": [], "blocks": {"150": {"text": text, "ids": list(ids)}}}


def test_recall_is_the_share_of_evidence_averaged_over_questions(conversation):
    figures = average(score(conversation, [ranked(*[FILLER] * 5, PILOT), ranked(CELLO)]))
    assert (figures["recall@5"], figures["recall@10"]) == (0.25, 0.75)
    assert figures["evidence in 150"] == 0.75


def test_only_string_answers_count_for_the_answer_hit(conversation):
    name, year = score(conversation, [ranked(PILOT), ranked(CELLO)])
    assert name["answer hit in 700"] == 1
    assert "answer hit in 700" not in year


def test_indented_turns_are_whole_and_shortened_ones_count_apart(conversation):
    text = "Bo: I bought a kayak.\n  It is green. [photo: a boat]\nBo: I am learning the cello."
    answers = [with_block("[~] greyhound"), with_block(text, "D10:1", "D2:2")]
    ghost, mixed = score(conversation, answers, [150])
    assert (ghost["evidence in 150"], ghost["shortened in 150"]) == (0, 0)
    assert (mixed["evidence in 150"], mixed["shortened in 150"]) == (0.5, 0.5)


def test_a_context_over_its_budget_is_not_scored(conversation):
    with pytest.raises(ValueError, match="budget of 150"):
        score(conversation, [with_block("word " * 200)] * 2, [150])


@pytest.mark.parametrize(("budget", "ids"), [(3, []), (6, ["D10:2"]), (22, ["D2:1", "D10:2"])])
def test_packing_keeps_whole_lines_within_the_budget(budget, ids):
    block = pack([PILOT, CELLO, FILLER], budget)
    assert block["ids"] == ids
    assert count_tokens(block["text"]) <= budget


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("PILOT", True),
        ("day", True),
        ("a cat", False),
        ("brown greyhound", True),
        ("small brown greyhound", False),
    ],
)
def test_the_answer_rule(answer, expected):
    assert holds_answer(PILOT["text"], answer) is expected


@pytest.mark.parametrize(("ahead", "hit"), [(4, 1), (5, 0)])
def test_summaries_are_scored_on_the_first_five(conversation, ahead, hit):
    answers = [ranked(*[FILLER] * ahead, PILOT), ranked()]
    assert average(score_summaries(conversation, answers)) == {"answer hit, top 5 summaries": hit}
