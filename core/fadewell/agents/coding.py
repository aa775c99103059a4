"""A coding agent's session in a folder, where the agent holds the history and memory only adds.

    session = CodingSession(bank.user("ana"), "/home/ana/shop", "session-1")
    session.start()                       the briefing
    session.prompt("add a cart page")     what the session still lacks; the message is stored
    session.reply("Done, in cart.tsx.")

What was sent is on record in the ledger, so each call may come from another process.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fadewell.agents import blocks, tracing
from fadewell.agents.blocks import Block, Held, Recaller
from fadewell.agents.layout import Layout
from fadewell.agents.messages import Message, as_query, label
from fadewell.agents.notices import NOTICES
from fadewell.agents.port import AgentPort
from fadewell.calls import checks
from fadewell.calls.namespaces import PERSON, person_of
from fadewell.projects.routing import Routed, store_turns, take_back
from fadewell.projects.scopes import namespace_for
from fadewell.reading.reader import LOOK_BACK, lead_of
from fadewell.records import Turn
from fadewell.storage.tables.prompts import How, Prompts, Shown
from fadewell.text.digest import digest
from fadewell.text.language.guessing import taking_ascii_for_english
from fadewell.transfer.formats.sessions import live_id, rewound_live_ids
from fadewell.user import UserMemory
from fadewell.writing.turns import add_turns

MOST_CHARS = 10_000  # Claude Code shows the model only a preview of more.


def in_project(person: UserMemory, folder: str | os.PathLike[str]) -> UserMemory:
    """The memory of the project in a folder. It reads the person's too, and what that reads."""
    namespace = namespace_for(person.operation(), folder)
    shared = [person, *person.shared]
    return person.bank.user(person.user_id, namespace, zone=person.zone, shared=shared)


class CodingSession:
    """With no folder, or in a namespace of its own, all is kept in `memory` itself."""

    def __init__(
        self,
        memory: UserMemory,
        folder: str | os.PathLike[str] | None,
        session_id: str,
        budget: int = 1000,
    ) -> None:
        self.memory = (
            in_project(memory, folder) if folder and memory.namespace == PERSON else memory
        )
        self._thread, self._budget = label(session_id), checks.whole(budget, "budget")
        self._port = AgentPort(self.memory)

    def start(self) -> str:
        """The briefing, less what the session has had."""
        return self._send("", [])

    def empty(self) -> None:
        """The agent has lost its context, as by a compaction, so all may be sent again."""
        with self._port.prompts(write=True) as prompts:
            self._begin(prompts)

    def prompt(self, text: str) -> str:
        """The block that goes with the user's message, which is stored."""
        block, store = self.answer(text)
        store()
        return block

    def answer(self, text: str) -> tuple[str, Callable[[], object]]:
        """The block, and the call that stores the message, for which the model need not wait.

        A request to forget is met first.
        """
        message, recent = Message("user", text), self._recent()
        if not (turns := message.turns()):
            return "", lambda: None
        if self._is_request(turns[0], recent):
            outcome = self._store([message]).outcome
            return self._send("", [], NOTICES[outcome] if outcome else ""), lambda: None
        return self._send(as_query(message.speech), recent), partial(self._store, [message])

    def reply(self, text: str) -> None:
        self._store([Message("assistant", text)])

    def store(self, messages: Sequence[Message]) -> None:
        """Messages that neither `prompt` nor `reply` was given."""
        self._store(messages)

    def rewind(self, rewound: Sequence[Message], kept: Sequence[Message]) -> None:
        """The user went back to before some messages, which then stop holding."""
        gone, holding = ([turn for e in each for turn in e.turns()] for each in (rewound, kept))
        if ids := rewound_live_ids(gone, holding):
            take_back(self.memory.operation(), self._thread, ids)

    def _is_request(self, turn: Turn, recent: list[Turn]) -> bool:
        """Telling its language loads a model, so that is done only if it reads as one."""
        find = partial(self._port.request_in, turn, self._thread, lead_of(None, recent))
        with taking_ascii_for_english():
            may_be = find()
        return bool(may_be and find())

    def _store(self, messages: Sequence[Message]) -> Routed:
        turns: list[Turn] = []
        for turn in (turn for message in messages for turn in message.turns()):
            turns.append(replace(turn, id=self._free_id(turn, turns)))
        if not turns:
            return Routed([])
        op = self.memory.operation(writing=True)
        if person_of(op):
            routed = store_turns(op, turns, self._thread, wait=False)
        else:
            routed = Routed(add_turns(op, turns, self._thread, wait=False))
        rows = self._port.rows(each.id for each in [*routed.saved, *routed.personal]).values()
        with self._port.prompts(write=True) as prompts:
            conversation, position = self._next_place(prompts)
            said = (Shown(position, How.SAID, row.id, row.seq, 1, 0) for row in rows)
            prompts.add_shown(conversation, said)
        return routed

    def _free_id(self, turn: Turn, earlier: list[Turn]) -> str:
        """A second "yes" is a turn of its own."""
        count, taken = 0, {each.id for each in earlier}
        while (id := live_id(turn, count)) in taken or self._port.locate(self._thread, [id]):
            count += 1
        return id

    def _send(self, query: str, recent: list[Turn], notice: str = "") -> str:
        with self._port.prompts(write=True) as prompts:
            conversation, position = self._next_place(prompts)
            sent = prompts.blocks(conversation)
        held = blocks.held_by(self._port, conversation, 0, position, sent)
        block = self._block(position, query, recent, replace(held, notice=notice))
        with self._port.prompts(write=True) as prompts:
            if block.recalled.text and prompts.layout(conversation, position, position):
                prompts.update(conversation, position, block=block.recalled.text)
                prompts.add_shown(conversation, block.shown)
                prompts.wipe_if_deleted()
        return block.recalled.text

    def _block(self, position: int, query: str, recent: list[Turn], held: Held) -> Block:
        """The limit counts as JavaScript does, in UTF-16."""
        recaller, budget = Recaller(self.memory, tracing.unobserved), self._budget
        while True:
            due = blocks.fitting(held.corrections, budget, self._port.counter())
            block = recaller.block(position, query, recent, budget, replace(held, corrections=due))
            if (length := len(block.recalled.text.encode("utf-16")) // 2) <= MOST_CHARS:
                return block
            budget = int(0.9 * block.recalled.tokens * MOST_CHARS / length)

    def _recent(self) -> list[Turn]:
        last = self._port.last_turns(self._thread, LOOK_BACK)[-LOOK_BACK:]
        return [Turn(each.speaker or "user", each.text, role=each.role) for each in last]

    def _next_place(self, prompts: Prompts) -> tuple[int, int]:
        """Each block, and each store, is an exchange of the session's newest conversation."""
        conversation = max(prompts.conversations(digest(self._thread)), default=None)
        conversation = conversation or self._begin(prompts)
        position = prompts.length(conversation)
        prompts.add_exchanges(conversation, [(position, position)])
        return conversation, position

    def _begin(self, prompts: Prompts) -> int:
        conversation = prompts.start(thread := digest(self._thread))
        prompts.touch(thread, conversation, self._port.now, Layout().dump())
        return conversation
