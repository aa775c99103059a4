"""Deployments that refuse a parameter, and models whose thinking uses up their tokens."""

import pytest
from langchain_openai import ChatOpenAI
from llama_index.llms.openai import OpenAI

from fadewell import Config, ConfigError
from fadewell.config import load_config
from tests.extraction.support import YORK, facts, reply, say
from tests.llm_server import MODEL, LLMServer, Reply

IN_YORK = reply([YORK])
CUT_OFF = [Reply(text, finish_reason="length") for text in (None, "<think>York is in")]
REFUSALS = {
    "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
}


def strict(request):
    return next((Reply(REFUSALS[name], 400) for name in REFUSALS if name in request), IN_YORK)


@pytest.fixture
def extract(extracting, monkeypatch):
    """The facts, the problems that `doctor` would list, and the requests."""
    monkeypatch.setenv("OPENAI_API_KEY", "unused")

    def extract(answer, own=None, **settings):
        with LLMServer(answer) as server:
            bank = extracting(
                llm=own and own(server.url), model=MODEL, api_base=server.url, **settings
            )
            for text in (YORK[0], "any good pubs?"):
                say(ana := bank.user("ana"), text)
                bank.flush()
            return facts(ana), " ".join(bank.check()), server.requests

    return extract


def test_a_refused_parameter_is_sent_no_more(extract):
    found, problems, requests = extract(strict)
    assert (found, problems, len(requests)) == ([YORK[1]], "", 4)
    assert requests[-1]["max_completion_tokens"] == 2_000


@pytest.mark.parametrize("cut_off", CUT_OFF)
def test_a_model_that_thinks_is_given_room(extract, cut_off):
    found, problems, requests = extract(lambda e: cut_off if e["max_tokens"] < 9_000 else IN_YORK)
    assert (found, problems, len(requests)) == ([YORK[1]], "", 3)


def test_parameters_can_be_set(extract):
    params = {"max_completion_tokens": 77, "temperature": None, "top_p": 0.5}
    found, _, [request, _] = extract(strict, params=params)
    assert (found, request["max_completion_tokens"], request["top_p"]) == ([YORK[1]], 77, 0.5)


@pytest.mark.parametrize(
    "settings",
    [
        {"params": {"temperature": 0.2}},
        {
            "own": lambda url: ChatOpenAI(
                model="gpt-4o", base_url=url, temperature=0.2, max_retries=0
            )
        },
        {"own": lambda url: OpenAI("gpt-4o", api_base=url, temperature=0.2, max_retries=0)},
    ],
    ids=["litellm", "langchain", "llamaindex"],
)
@pytest.mark.parametrize(
    ("answer", "cause"),
    [(strict, "refuses the parameter temperature"), (CUT_OFF[0], "thinking used up its tokens")],
)
def test_what_only_a_setting_can_mend_is_named(extract, settings, answer, cause):
    found, problems, _ = extract(answer, **settings)
    assert not found and cause in problems


def test_parameters_come_from_the_environment_and_are_checked(monkeypatch):
    monkeypatch.setenv("FADEWELL_LLM__PARAMS", '{"max_tokens": 8000}')
    assert load_config(None, None).llm.params == {"max_tokens": 8_000}
    with pytest.raises(ConfigError, match="stream cannot be set"):
        Config(llm={"params": {"stream": True}})
