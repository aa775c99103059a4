"""A setting that would have no effect is refused."""

import pytest

import fadewell_langchain as langchain
import fadewell_llamaindex as llamaindex
from fadewell import InvalidInputError


@pytest.mark.parametrize("make", [langchain.FadewellMiddleware, langchain.memory_tools])
def test_a_users_memory_keeps_its_namespace(quick_bank, make):
    assert make(quick_bank.user("ana", "work"), namespace="work")
    with pytest.raises(InvalidInputError, match="fixed to the namespace 'default'"):
        make(quick_bank.user("ana"), namespace="work")


@pytest.mark.parametrize("make", [langchain.FadewellMemory, llamaindex.FadewellMemoryBlock])
def test_an_unknown_setting_is_named(quick_bank, make):
    with pytest.raises(ValueError, match="token_limit"):
        make(memory=quick_bank.user("ana"), token_limit=100)


def test_the_constructor_points_to_from_defaults(quick_bank):
    with pytest.raises(InvalidInputError, match="from_defaults"):
        llamaindex.FadewellMemory(memory=quick_bank.user("ana"))
