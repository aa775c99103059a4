"""Score answers against LoCoMo's evidence. Every system goes through this one module."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from statistics import fmean

import tiktoken

from benchmarks.adapters import Block, Hit
from benchmarks.dataset import questions_of
from benchmarks.jobs import Answer
from benchmarks.worker import use_bundled_tokenizer
from fadewell_cli.locomo import Conversation, Question

BUDGETS = (150, 330, 500, 700, 1000, 2000)
_ANSWER_BUDGET = 700
_SUMMARIES_SHOWN = 5

Figures = dict[str, float]


def evidence_in(budget: int) -> str:
    return f"evidence in {budget}"


def score(
    conversation: Conversation, answers: Sequence[Answer], budgets: Sequence[int] = BUDGETS
) -> list[Figures]:
    """The figures of each question. One without evidence, or a string answer, lacks some."""
    texts = {turn.id: fold(turn.text) for turn in conversation.turns}
    return [
        dict(_figures(question, answer, texts, budgets))
        for question, answer in zip(questions_of(conversation), answers, strict=True)
    ]


def score_summaries(conversation: Conversation, answers: Sequence[Answer]) -> list[Figures]:
    """YourMemory's protocol: the answer hit over the first five session summaries."""
    figures: list[Figures] = []
    for question, answer in zip(questions_of(conversation), answers, strict=True):
        shown = "\n".join(hit["text"] for hit in answer["hits"][:_SUMMARIES_SHOWN])
        figures.append(dict(_answer_hit("answer hit, top 5 summaries", question, shown)))
    return figures


def average(questions: Iterable[Figures]) -> Figures:
    """Each figure's mean over the questions that have it."""
    values = defaultdict(list)
    for figures in questions:
        for name, value in figures.items():
            values[name].append(value)
    return {name: fmean(each) for name, each in values.items()}


def pack(hits: Iterable[Hit], budget: int) -> Block:
    """Whole lines in rank order. One that does not fit is passed over for shorter ones."""
    kept = []
    for hit in hits:
        if (cost := _line_cost(hit["text"])) <= budget:
            kept.append(hit)
            budget -= cost
    texts = [hit["text"] for hit in kept]
    return Block(
        text="".join(f"{text}\n" for text in texts),
        ids=[hit["id"] for hit in kept],
        peoples_texts=[text for text in texts if not text.startswith("assistant: ")],
    )


def holds_answer(text: str, answer: str) -> bool:
    """YourMemory's loose rule: the answer is there, or half of its longer words are."""
    text, answer = text.lower(), answer.lower()
    found = [word in text for word in answer.split() if len(word) > 3]
    return answer in text or (bool(found) and fmean(found) >= 0.5)


def fold(text: str) -> str:
    """A context may indent the lines of a turn, so white space does not count."""
    return " ".join(text.split())


def count_tokens(text: str) -> int:
    return len(_encoding().encode_ordinary(text))


def _figures(
    question: Question, answer: Answer, texts: Mapping[str, str], budgets: Sequence[int]
) -> Iterator[tuple[str, float]]:
    blocks = {budget: block_of(answer, budget) for budget in budgets}
    if evidence := set(question.evidence):
        for k in (5, 10):
            found = {hit["id"] for hit in answer["hits"][:k]}
            yield f"recall@{k}", len(evidence & found) / len(evidence)
        for budget, block in blocks.items():
            shown = fold(block["text"])
            whole = {id_ for id_ in evidence if texts[id_] in shown}
            shortened = evidence.intersection(block["ids"]) - whole
            yield evidence_in(budget), len(whole) / len(evidence)
            yield f"shortened in {budget}", len(shortened) / len(evidence)
    if _ANSWER_BUDGET in blocks:
        name = f"answer hit in {_ANSWER_BUDGET}"
        yield from _answer_hit(name, question, blocks[_ANSWER_BUDGET]["text"])


def _answer_hit(name: str, question: Question, text: str) -> Iterator[tuple[str, float]]:
    if isinstance(question.answer, str):
        yield name, float(holds_answer(text, question.answer))


def block_of(answer: Answer, budget: int) -> Block:
    """The system's own block, which must keep to the budget, or else its hits packed."""
    if not answer["blocks"]:
        return pack(answer["hits"], budget)
    block = answer["blocks"][str(budget)]
    if (tokens := count_tokens(block["text"])) > budget:
        raise ValueError(f"A context of {tokens} tokens breaks its budget of {budget}.")
    return block


@cache
def _line_cost(text: str) -> int:
    return count_tokens(f"{text}\n")


@cache
def _encoding() -> tiktoken.Encoding:
    use_bundled_tokenizer()
    return tiktoken.get_encoding("cl100k_base")
