"""Prompts only grow, as the providers' own clients send them."""

import math
import re
from functools import partial
from itertools import cycle
from random import Random

import pytest
from anthropic.resources import AsyncMessages

from benchmarks.agents import uncached_tokens
from fadewell import Chat
from fadewell.agents import under_way
from tests.agents import apps
from tests.agents.providers import AnthropicServer, OpenAIServer, ResponsesServer
from tests.agents.support import texts

FACTS = [
    "The boiler code is 4471.",
    "The spare key is under the blue pot.",
    "The dentist is on Harbour Street.",
    "The wifi password hint is otter.",
]
CHAT = [
    "hey whats the boiler code again",
    "thanks",
    "can you look up the weather, and wheres the spare key",
    "ok and the boiler code once more",
    "which street is the dentist on",
]
WITH_A_LIMIT = [apps.checkpointed, apps.replayed, apps.llamaindex_memory, apps.bare_loop]
EVERY_APP = [*WITH_A_LIMIT, apps.state_graph, apps.llamaindex_block]
CHAINED = partial(apps.replayed, model={"use_previous_response_id": True})
IN_V0 = partial(apps.checkpointed, model={"output_version": "v0"})
IN_V1 = partial(apps.replayed, model={"output_version": "v1"})
WITH_REASONING = [apps.bare_loop, apps.replayed, IN_V1, CHAINED]


@pytest.fixture
def workers(open_bank, embedder):
    """Ana's memory in two banks on one store, in turn."""
    banks = [open_bank(embedder=embedder, storage={"index": "exact"}) for _ in range(2)]
    for fact in FACTS:
        banks[0].user("ana").remember(fact)
    return cycle(bank.user("ana") for bank in banks)


@pytest.fixture(autouse=True)
def llamaindex_on_the_new_client(monkeypatch):
    """llama-index-llms-anthropic 0.12.3 has two uses of anthropic that 2.25 no longer allows."""
    create = AsyncMessages.create

    def without_temperature(*arguments, temperature=None, **options):
        return create(*arguments, **options)

    monkeypatch.setattr(AsyncMessages, "create", without_temperature)
    monkeypatch.setattr("llama_index.llms.anthropic.utils.MessageParam", dict)


@pytest.fixture
def claude():
    with AnthropicServer() as server:
        yield server


@pytest.fixture
def gpt():
    with ResponsesServer() as server:
        yield server


@pytest.mark.parametrize("kind", [AnthropicServer, OpenAIServer])
@pytest.mark.parametrize("app", EVERY_APP)
async def test_each_request_opens_with_the_one_before(workers, clock, kind, app):
    with kind() as server:
        say = app(server)
        for text in CHAT:
            await say(ana := next(workers), text)
            clock.advance(days=1)
    assert len(server.prompts) == len(CHAT) + 2
    assert [server.seen.count(fact) for fact in FACTS[:3]] == [1, 1, 1]
    assert server.seen.count("signature") == (len(CHAT) + 1 if kind is AnthropicServer else 0)
    assert texts(ana)[len(FACTS) :: 2] == CHAT and len(texts(ana)) == len(FACTS) + 2 * len(CHAT)


@pytest.mark.parametrize("kind", [AnthropicServer, OpenAIServer])
async def test_twenty_turns_cost_the_blocks_and_no_more(workers, kind):
    costs, count = [], (ana := next(workers)).bank.count_tokens
    for memory in (None, ana):
        with kind() as server:
            say = apps.checkpointed(server)
            for text in CHAT * 4:
                await say(memory and next(workers), text)
        costs.append(uncached_tokens(server.prompts, lambda part: count(_unescaped(part))))
    blocks = [Chat(ana, "t").recalled(back) for back in range(20)]
    assert 0 < costs[1] - costs[0] <= sum(block.tokens + 1 for block in blocks if block.text)
    assert sum(bool(block.text) for block in blocks) <= len(FACTS)


def _unescaped(part):
    return re.sub(r'"signature": "\w+"', "", part).encode().decode("unicode_escape")


@pytest.mark.parametrize("app", EVERY_APP)
async def test_a_change_is_corrected_and_forgetting_edits_the_past_once(workers, claude, app):
    say, ana = app(claude), next(workers)
    boiler, key = (memory.id for memory in ana.memories()[:2])
    for text in CHAT[:3]:
        await say(next(workers), text)
    ana.update(boiler, "The boiler code is 9902.")
    await say(next(workers), "thanks")
    assert "is outdated" in claude.prompts[-1][-1] and "9902" in claude.prompts[-1][-1]
    ana.forget(key)
    claude.expect_edits()
    await say(next(workers), "good")
    await say(next(workers), "please look up the boiler code")
    assert "blue pot" not in claude.seen and claude.seen.count("9902") == 1
    assert "signature" in claude.prompts[-1][-2]


@pytest.mark.parametrize("app", WITH_A_LIMIT)
async def test_a_history_limit_cuts_rarely_and_counts_old_blocks(workers, claude, app):
    say, cuts, count = (
        app(claude, history_limit=800, budget=120),
        0,
        next(workers).bank.count_tokens,
    )
    next(workers).remember("The cat is called Miso.", pinned=True)
    for text in CHAT * 3:
        before = claude.prompts[-1] if claude.prompts else []
        claude.expect_edits(3)
        await say(next(workers), text)
        cuts += claude.prompts[-1][: len(before)] != before
        assert count(claude.words) <= 800 + 120
        assert claude.seen.count("Miso") == 1
    assert 1 <= cuts <= 5


@pytest.mark.parametrize("app", [apps.checkpointed, apps.llamaindex_memory, apps.llamaindex_block])
async def test_the_system_prompt_is_a_placement_and_thinking_stays_valid(workers, claude, app):
    say = app(claude, placement="system")
    for text in CHAT[:3]:
        claude.expect_edits()
        await say(next(workers), text)
    assert "blue pot" in claude.prompts[-1][1] and claude.seen.count("<memory note") == 1


@pytest.mark.parametrize("app", EVERY_APP)
async def test_a_thread_goes_on_after_its_user_is_erased(workers, claude, app):
    say = app(claude)
    for text in CHAT[:3]:
        await say(ana := next(workers), text)
    ana.erase()
    claude.expect_edits()
    await say(next(workers), "hello")
    await say(next(workers), "again")
    assert "boiler" not in claude.seen and texts(ana)[::2] == ["hello", "again"]


@pytest.mark.parametrize("app", [*WITH_REASONING, IN_V0])
async def test_forgetting_takes_the_reasoning_and_the_chain_that_hold_it(workers, gpt, app):
    say, ana = app(gpt, history_limit=900), next(workers)
    gpt.secrets.append("blue pot")
    for text in ("hello", CHAT[2], "any locksmiths near?"):
        await say(next(workers), text)
    assert gpt.seen.count('"rs_') == 4  # What is encrypted has not counted against the limit.
    ana.forget(ana.memories()[1].id)
    gpt.expect_edits()
    await say(next(workers), "good")
    await say(next(workers), "thanks")
    assert "blue pot" not in gpt.seen and "locksmiths" in gpt.seen
    assert re.findall(r'"rs_(\d)', gpt.seen) == ["1", "6"]
    assert gpt.requests[-1].get("previous_response_id") == ("resp_6" if app is CHAINED else None)


@pytest.mark.parametrize("app", [apps.bare_loop, apps.replayed, IN_V1])
async def test_the_results_of_the_providers_own_tools_count(workers, claude, app):
    say = app(claude, history_limit=1_400)
    claude.expect_edits(math.inf)
    for topic in ("trains", "boats", "planes"):
        await say(next(workers), f"search the web for {topic}")
    assert claude.seen.count("web_search_tool_result") == 1


@pytest.mark.parametrize("app", EVERY_APP)
async def test_a_tool_loop_keeps_its_thinking_when_it_forgets(workers, claude, app):
    say, ana = app(claude), next(workers)
    await say(ana, "wheres the spare key")
    apps.MEANWHILE.append(partial(ana.forget, ana.memories()[1].id))
    await say(next(workers), "look up the weather")
    assert claude.seen.count("signature") == 3
    claude.expect_edits()
    await say(next(workers), "thanks")
    assert "blue pot" not in claude.seen


@pytest.mark.parametrize("app", [apps.bare_loop, apps.checkpointed])
async def test_a_worker_that_lacks_the_forgotten_words_starts_a_new_turn(workers, claude, app):
    say, ana = app(claude), next(workers)
    apps.MEANWHILE += [partial(ana.forget, ana.memories()[1].id), under_way._turns.clear]
    claude.expect_edits(2)
    await say(ana, CHAT[2])
    assert "blue pot" not in claude.seen and claude.words.endswith("[go on]")
    await say(next(workers), "thanks")
    assert "[go on]" not in texts(ana)


@pytest.mark.parametrize(
    ("seed", "kind", "app"),
    [
        (seed, *pair)
        for seed, pair in enumerate(
            [
                *((AnthropicServer, e) for e in (apps.bare_loop, apps.replayed, IN_V1)),
                *((ResponsesServer, e) for e in WITH_REASONING),
                *((e, apps.llamaindex_memory) for e in (AnthropicServer, ResponsesServer)),
                (OpenAIServer, apps.bare_loop),
            ]
        )
    ],
)
async def test_no_mix_of_steps_is_refused_or_sends_what_is_forgotten(workers, seed, kind, app):
    random, ana, known, forgotten = Random(seed), next(workers), [], []

    def forget():
        forgotten.append(code := known.pop(random.randrange(len(known))))
        for memory in ana.memories():
            if code in memory.text and not memory.derived_from:
                ana.forget(memory.id)

    with kind() as server:
        say = app(server, history_limit=random.choice([400, 700, 30_000]), budget=150)
        server.expect_edits(math.inf)
        for n in range(12):
            server.secrets.append(code := f"zq{n:02}x")
            task = random.choice(["", "", "look up", "look up", "search the web"])
            text = f"{task} what opens locker {n}"
            if random.random() < 0.5:
                ana.remember(f"Locker {n} opens with {code}.")
            else:
                text += f", is it {code}"
            if known and random.random() < 0.3:
                forget()
            gone = list(forgotten)
            if known and task == "look up" and random.random() < 0.5:
                apps.MEANWHILE.append(forget)
            await say(next(workers), text, take_back=random.choice([0, 0, 0, 0, 1, 2]))
            assert [each for each in gone if each in server.seen] == []
            known.append(code)
