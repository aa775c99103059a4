"""What a turn costs in rows and in the reader's passes, and the files that it leaves out."""

import base64
import sqlite3
from contextlib import closing

import pytest

from fadewell import Chat, Turn
from fadewell.privacy import requests
from fadewell.reading.model.network import Network
from tests.agents.support import exchange, plain, texts

PICTURE = base64.b64encode(bytes(range(256)) * 9).decode()


def rows_in(bank):
    with closing(sqlite3.connect(bank.folder / "ledger.sqlite3")) as ledger:
        tables = ("conversations", "exchanges", "shown", "turns")
        return sum(ledger.execute(f"SELECT count(*) FROM {e}").fetchone()[0] for e in tables)


def test_an_edit_adds_no_more_rows_to_a_long_thread(quick_bank):
    added = []
    for length in (40, 160):
        chat = Chat(quick_bank.user(f"u{length}"), "t", capture=lambda e: "Parcel" not in e.text)
        earlier = [f"Parcel {n} left." for n in range(length)]
        exchange(chat, *earlier, "book a table for 2 people", "Done.")
        before = rows_in(quick_bank)
        for n in (3, 4, 5):
            exchange(chat, *earlier, f"book a table for {n} people", f"Done for {n}.")
        added.append(rows_in(quick_bank) - before)
    assert added[0] == added[1]


@pytest.mark.parametrize("pause", [0, 2])
def test_a_message_is_read_once(quick_bank, clock, monkeypatch, pause):
    passes, scored = [], Network._scored
    monkeypatch.setattr(
        Network, "_scored", lambda self, *given: passes.append(given[0]) or scored(self, *given)
    )
    chat, said = Chat(ana := quick_bank.user("ana"), "t"), []
    ana.remember("The boiler code is 4471.")
    for n in range(4):
        said += [f"so what goes with {n} eggs and {pause} leeks? \n", f"Try dish {n}. Hungry? "]
        exchange(chat, *said)
        quick_bank.flush()
        clock.advance(days=pause)
    assert [text[:19] for text in passes if "leeks" in text] == [text[:19] for text in said[::2]]


@pytest.mark.parametrize("capture", ["both", "none"])
def test_a_request_to_forget_is_honoured_once(quick_bank, monkeypatch, capture):
    done, honour = [], requests._carry_out
    monkeypatch.setattr(requests, "_carry_out", lambda *given: done.append(1) or honour(*given))
    (ana := quick_bank.user("ana")).remember("I owe 9,300 on my credit card.")
    chat = Chat(ana, "t", capture=capture)
    sent = str(chat.prepare(plain("please forget what i owe on my credit card")))
    assert len(done) == 1 and "Done" in sent and "9,300" not in sent


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (f"![Sales](data:image/png;base64,{PICTURE})", "[image: Sales]"),
        (f'<img src="data:image/jpeg;base64,{PICTURE}">', '<img src="[image]">'),
        (f"data:application/pdf;name=a.pdf;base64,{PICTURE}", "[file]"),
        (f"data:audio/wav;base64,{base64.encodebytes(bytes(500)).decode().strip()}", "[audio]"),
        ("![](data:image/svg+xml;utf8,<svg><path d='M 1 2'/></svg>)", "[image]"),
        ("Write data:image/png;base64,... there", "Write data:image/png;base64,... there"),
    ],
    ids=["markdown", "html", "pdf", "wrapped", "svg", "mention"],
)
def test_a_file_in_a_message_is_stored_as_a_placeholder(quick_bank, written, stored):
    chat, reply = Chat(ana := quick_bank.user("ana"), "t"), f"Here: {written}\nEnjoy."
    exchange(chat, "draw it", reply)
    assert chat.prepare(plain("draw it", reply, "thanks"))[1]["content"] == reply
    ana.add_turns([Turn("assistant", reply)], thread="other")
    assert texts(ana).count(f"Here: {stored}\nEnjoy.") == 2
