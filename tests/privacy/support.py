from fadewell import Turn

FACTS = [
    "I work nights at the sorting office.",
    "my daughter Ivy is 4",
    "we rent a flat in Leith",
    "i drive an old volvo",
    "cant stand coriander",
]


def say(memory, *texts, thread="t", **options):
    """The user and the assistant take turns."""
    turns = [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
    return memory.add_turns(turns, thread, **options)


def told(memory, *queries):
    """All that a model could be given, in lower case."""
    hits = [hit.text for query in queries for hit in memory.search(query, 20, reinforce=False)]
    blocks = [memory.context(query, reinforce=False).text for query in (None, *queries)]
    listed = [each.text for each in (*memory.memories(), *memory.profile())]
    return "\n".join(hits + blocks + listed).lower()


def withheld(memory):
    return "\n".join(words for each in memory.memories(state="withheld") for words in each.withheld)
