import pytest

from fadewell import ModelError
from fadewell.text import tokens


def test_special_tokens_are_plain_text():
    assert tokens.load_counter("cl100k_base")("<|endoftext|>") == 7
    assert tokens.load_counter("openai-community/gpt2")("<|endoftext|>") == 7


def test_an_unknown_tokenizer_is_named():
    with pytest.raises(ModelError, match="cl7k"):
        tokens.load_counter("cl7k")
