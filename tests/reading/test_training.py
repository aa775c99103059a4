"""The adapters, their examples, and the code that makes one from the other."""

from random import Random

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from fadewell.reading.model.bases import ENGLISH, Base
from fadewell.reading.model.inputs import Lead, Tokenizer
from fadewell.reading.model.network import Network
from training import examples, variants
from training.recipes import RECIPES


@pytest.fixture(scope="module")
def taught():
    return [example for path in examples.files() for example in examples.read(path)]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.base.name)
def test_the_adapter_is_no_older_than_the_examples(recipe):
    with safe_open(recipe.base.adapter, "numpy") as file:
        trained_on = file.metadata()["examples"]
    assert trained_on == examples.digest(recipe.files), "Run `python -m training`."


def test_an_example_is_read_with_its_turns_marks_and_relations(tmp_path):
    path = tmp_path / "some.txt"
    path.write_text(
        "# A comment.\nassistant: Any allergies?\n"
        "task diet> hm\\n{{kiwi|answer health serious}}, a pudding?\n  ends: none at all\n"
    )
    [example] = examples.read(path)
    [mark] = example.marks

    assert (example.text, example.lead) == ("hm\nkiwi, a pudding?", Lead("Any allergies?"))
    assert (example.text[mark.start : mark.stop], mark.flags) == ("kiwi", {"serious"})
    assert (example.needs, example.relations) == ({"diet"}, [("ends", "none at all")])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("task> {{im vegan|tell}}", "needs one topic"),
        ("task> {{im vegan|shout diet}}", "`shout` is not one of"),
        ("task> {{im vegan|tell diet}", "a mark is broken"),
        ("im vegan", "no message"),
    ],
)
def test_a_broken_example_is_named_with_its_line(tmp_path, line, cause):
    (path := tmp_path / "some.txt").write_text(f"chat> hi\n{line}\n")
    with pytest.raises(ValueError, match=f"some.txt, line 2: .*{cause}"):
        examples.read(path)


def test_retyping_and_joining_keep_each_mark_on_its_words(taught):
    def letters(example):
        spans = (example.text[m.start : m.stop] for m in example.marks if m.act != "pasted")
        return ["".join(filter(str.isalnum, words.lower())) for words in spans]

    known = {words for example in taught for words in letters(example)}
    known |= {words[:n] + words[n + 1 :] for words in known for n in range(len(words))}
    marked = [words for each in variants.messages(taught, Random(1)) for words in letters(each)]
    assert len(marked) > len(taught) / 2 and set(marked) <= known


def test_training_is_seeded_and_onnxruntime_gives_what_torch_learned(taught, tmp_path, monkeypatch):
    import torch

    from training.fitting import fit
    from training.model import Model

    few = Random(0).sample(taught, 30)
    adapter, again = (fit(RECIPES[0]._replace(epochs=2), few) for _ in range(2))
    assert all(np.array_equal(adapter[name], again[name]) for name in adapter)

    model = Model(RECIPES[0]).eval()
    for name, values in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(values, std=0.02)
    save_file(model.adapter(), tmp_path / "adapter")
    monkeypatch.setattr(Base, "adapter", tmp_path / "adapter")
    network, tokenize = Network(ENGLISH, ENGLISH.repository, 1), Tokenizer(ENGLISH.repository)
    texts = "sold the van last week", "i drive a transit"
    with torch.no_grad():
        scores = model.heads(model([tokenize(*texts)])[1])[0].numpy()
        chances = model.pairs(*model.vectors(list(map(tokenize, texts)))).softmax(-1).numpy()
    assert network(*texts).whole == pytest.approx(scores, abs=0.1)
    assert list(network.bearing(*texts).values()) == pytest.approx(chances, abs=0.05)
