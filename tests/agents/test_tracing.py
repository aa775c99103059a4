import json

from fadewell import Level
from fadewell.agents.tracing import Recalled, RecalledItem

ITEM = RecalledItem("m1", 0.5, 9, Level.FULL, "recalled")


def test_what_a_turn_was_given_is_read_back_also_from_format_2():
    given = Recalled((ITEM,), 12, "a block")
    for stored in (given.dump(), json.dumps([12, [vars(ITEM)]])):
        read = Recalled.parse(stored, "a block")
        assert read == given
        assert read.items[0].level is Level.FULL
