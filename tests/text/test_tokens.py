import pytest
import tiktoken

from fadewell import ModelError
from fadewell.text import tokens


def test_special_tokens_are_plain_text():
    assert tokens.load_counter("cl100k_base")("<|endoftext|>") == 7
    assert tokens.load_counter("openai-community/gpt2")("<|endoftext|>") == 7


def test_an_unreachable_encoding_is_tried_once_and_gpt2_stands_in(tmp_path, monkeypatch, caplog):
    attempts = []

    def offline(name):
        attempts.append(name)
        raise OSError("no route to host")

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(tokens, "_BUNDLED", {})
    monkeypatch.setattr(tiktoken, "get_encoding", offline)
    for _ in range(2):
        assert tokens.load_counter.__wrapped__("cl100k_base")("Hello there") == 2
    assert attempts == ["cl100k_base"]
    assert caplog.text.count("gpt2") == 1


def test_an_unknown_tokenizer_is_named():
    with pytest.raises(ModelError, match="cl7k"):
        tokens.load_counter("cl7k")
