"""How an adapter does on the examples that were held back, run as it is in the product."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fadewell.reading.labels import Act, Bearing, Flag, Intent, Lasts, Topic
from fadewell.reading.model.bases import Base
from fadewell.reading.model.network import Network, any_of, one_of
from fadewell.reading.tagging import Tag, tags_in
from fadewell.text.spans import are_much_the_same
from training import variants
from training.examples import Example, Mark

Outcome = tuple[str, bool]


def print_figures(base: Base, held: Sequence[Example]) -> None:
    network = Network(base, base.repository, threads=1)
    outcomes = [each for example in held for each in _of_message(network, example)]
    outcomes += _of_pairs(network, held)
    counts, rights = Counter(name for name, _ in outcomes), Counter(n for n, ok in outcomes if ok)
    print(f"The {base.name} adapter, on {len(held)} messages that were held back:")
    for name, count in sorted(counts.items()):
        print(f"  {name:<44}{rights[name]:>5} of {count:<5}{rights[name] / count:>5.0%}")


def _of_message(network: Network, example: Example) -> Iterator[Outcome]:
    scores = network(example.text, example.lead.text)
    if example.about:
        topic = [*Topic][one_of(scores.whole, "topic").argmax()]
        yield "topic of any clause", topic == example.about
        return
    tags = tags_in(example.text, scores)
    if not example.marks:
        yield "messages with no span left alone", not tags
    for mark in example.marks:
        span = mark.start, mark.stop
        tag = next((each for each in tags if are_much_the_same(each.span, span)), None)
        yield "spans found", tag is not None
        yield f"spans found with their act: {mark.act}", tag is not None and tag.act == mark.act
        if tag and mark.act in (Act.TELL, Act.ANSWER):
            yield from _of_span(tag, mark)
    if example.intent:
        yield "intent", [*Intent][one_of(scores.whole, "intent").argmax()] == example.intent
        needs = dict(zip(Topic, any_of(scores.whole, "needs").tolist(), strict=True))
        yield from (("needed topics named", needs[Topic(each)] > 0.2) for each in example.needs)


def _of_span(tag: Tag, mark: Mark) -> Iterator[Outcome]:
    yield "topic", tag.topic == mark.topic
    is_passing = not mark.flags.isdisjoint(Lasts)
    name = "passing states seen to pass" if is_passing else "lasting facts seen to last"
    yield name, (tag.lasts is not Lasts.ALWAYS) == is_passing
    if Flag.SERIOUS in mark.flags:
        yield "serious ones marked", Flag.SERIOUS in tag.flags


def _of_pairs(network: Network, held: Sequence[Example]) -> Iterator[Outcome]:
    for case in variants.cases(held):
        ends = [network.bearing(case.later, words)[Bearing.ENDS] for _, words in case.earlier]
        for (bearing, _), chance in zip(case.earlier, ends, strict=True):
            yield f"claims labelled `{bearing}` likely ended", chance > 0.5
            yield f"claims labelled `{bearing}` surely ended", chance > 0.9
        if any(bearing == Bearing.ENDS for bearing, _ in case.earlier):
            yield "targets ranked first", case.earlier[ends.index(max(ends))][0] == Bearing.ENDS
