import gc
import re
import sys
from types import FunctionType, ModuleType

import pytest


def cached_text():
    """Every string that a cache of Fadewell's, or the cache of patterns, can reach."""
    modules = [each for name, each in sys.modules.items() if name.startswith("fadewell")]
    waiting = [e for module in modules for e in vars(module).values() if hasattr(e, "cache_info")]
    waiting, seen, found = [*waiting, *re._cache], set(), []
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen.add(id(each))
            found += [each] if isinstance(each, str) else []
            waiting += gc.get_referents(each)
    return " ".join(found).lower()


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_deleted_words_leave_the_caches_of_the_process(bank, how):
    ana = bank.user("ana")
    first = ana.remember("I live in Zorbleton.")
    ana.update(first.id, text="I live in Zorbleton. I have a dog.")
    second = ana.remember("I moved to Quaxford.")
    assert "zorbleton" in cached_text()

    ana.forget(first.id, second.id) if how == "forget" else ana.erase()

    assert not re.findall("zorblet.n|quaxf.rd", cached_text())
