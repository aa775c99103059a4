"""Laying out one prompt. The past is edited only when it has to be."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from fadewell.agents import blocks, matching, redacting, under_way, window
from fadewell.agents.blocks import Block, Held, Recaller
from fadewell.agents.layout import Layout, Prompt
from fadewell.agents.messages import GO_ON, Message, as_query
from fadewell.agents.settings import guarded
from fadewell.agents.transcript import Transcript
from fadewell.records import Turn
from fadewell.storage.tables import forks
from fadewell.text.digest import digest


class Prompter:
    """Makes the prompt for a history that is on record as `conversation`. Use it once.

    `notice` says what was done about a request to forget in the exchange under way, if any.
    """

    def __init__(
        self,
        transcript: Transcript,
        history: Sequence[Message],
        conversation: int,
        notice: str | None,
    ) -> None:
        self._notice = notice
        self._transcript, self._settings = transcript, transcript.settings
        self._port, self._history, self._conversation = transcript.port, history, conversation
        self._count = self._port.counter()
        self._current = window.current(history)  # Where the exchange under way starts.
        self._answered = len(history) > self._current and history[-1].is_answer
        self._edited: int | None = None  # The first position that differs from the last prompt.
        self._dropped_blocks: list[int] = []
        self._is_overtaken = False
        self._mark = matching.mark(history, self._current)
        with self._port.prompts() as prompts:
            found = prompts.layout(conversation, self._current, self._mark)
            layout, self._asked = found or (Layout(is_stale=True).dump(), None)
            self._layout = Layout.parse(layout)
            self._blocks = prompts.blocks(conversation) if found else {}
            self._deleted = prompts.count_deleted(conversation, self._layout.start)

    def prompt(
        self, recaller: Recaller, question: Message, said: list[str], *, apart: bool
    ) -> Prompt | None:
        """None if another call gave the exchange its block meanwhile. A new prompter sends that.

        `said` holds further memories that the block must not repeat.
        """
        history, current = self._history, self._current
        layout, before = self._layout, self._layout.dump()
        asked = None if apart else self._asked
        is_asked = asked == digest(question.speech)
        if is_asked and self._is_thinking() and (same := self._as_before()):
            return same
        if asked is None:
            layout.unbind(history, current, len(history))
        self._start_afresh_if_stale()
        self._drop_spoiled_blocks()
        self._undo_cut_if_limit_rose()
        self._take_out_forgotten()
        budget = self._hold_limits()
        is_due = not is_asked or self._has_edit_through(current)
        block = None
        if is_due and not (self._answered and asked) and current not in layout.dropped:
            block = self._recall(recaller, question, budget, said)
            is_users = current < len(history) and history[current].role == "user"
            layout.apart = [i for i in layout.apart if i != current]
            layout.apart += [current] if apart or not is_users else []
        layout.prompted = current
        self._unbind_after_edit()
        self._resume_if_thinking_is_lost()
        if block or layout.dump() != before or self._dropped_blocks:
            self._record(block, question)
        if self._is_overtaken:
            return None
        return self._result(self._blocks, redacting.texts(self._port, history, layout))

    def _thinking_steps(self) -> list[int]:
        """Of the tool loop under way, since it was last resumed."""
        history, start = self._history, max([self._current, *self._layout.resumed])
        return [] if self._answered else [i for i in self._kept(start) if history[i].thinks]

    def _is_thinking(self) -> bool:
        """Whether a tool loop is under way whose thinking must go back to the model."""
        steps = self._thinking_steps()
        return bool(steps) and steps[0] not in self._layout.unbound_from(self._current)

    def _as_before(self) -> Prompt | None:
        """The last prompt and the new steps, so any edit waits. None if its words are lost."""
        layout = self._layout
        sent = under_way.last_sent(self._port.key_of(self._conversation), self._state())
        if self._deleted == layout.deleted and all(self._blocks.values()) and not layout.is_stale:
            return self._result(self._blocks, redacting.texts(self._port, self._history, layout))
        if sent is None:
            return None
        layout.deleted_in_turn = True
        self._record(None, None)
        return self._result(sent.blocks, sent.texts)

    def _resume_if_thinking_is_lost(self) -> None:
        """Anthropic refuses to go on with such a turn, but not to start another."""
        if self._thinking_steps() and not self._is_thinking():
            self._layout.resumed.append(len(self._history))

    def _state(self) -> Hashable:
        return self._asked, self._layout.dump()

    def _start_afresh_if_stale(self) -> None:
        if self._layout.is_stale:
            self._layout.is_stale, self._layout.deleted = False, -1
            self._edit(0)

    def _drop_spoiled_blocks(self) -> None:
        """Drop blocks that held a deleted memory, or all after a change of sharing or placement."""
        layout, in_system = self._layout, self._settings.placement == "system"
        scopes = self._port.scope_digests()
        self._drop_blocks([i for i, block in self._blocks.items() if not block])
        if set(layout.scopes) - set(scopes) or in_system != layout.system_block:
            self._drop_blocks(list(self._blocks))
        elif in_system:
            self._drop_blocks([i for i in self._blocks if i != self._current])
        layout.scopes, layout.system_block = scopes, in_system

    def _undo_cut_if_limit_rose(self) -> None:
        """Only a rise by half counts, since a chat engine moves the limit a little each turn."""
        layout, limit = self._layout, self._settings.history_limit
        if layout.cut_for is not None and (limit is None or limit > 1.5 * layout.cut_for):
            layout.start, layout.before_start, layout.dropped = 0, [], []
            layout.cut_for, layout.prompted, layout.deleted = None, -1, -1
            self._edit(0)

    def _take_out_forgotten(self) -> None:
        layout = self._layout
        # What was forgotten during the last turn had to keep its place then, and may go now.
        put_off = layout.prompted != self._current and layout.deleted_in_turn
        if self._deleted == layout.deleted and not put_off:
            return
        answering = len(self._history) if self._answered else self._current
        found = redacting.redact(
            self._transcript,
            self._history,
            self._kept(),
            answering,
            is_request=self._notice is not None,
        )
        changes = found.dropped | (found.blanked - set(layout.blanked))
        changes |= found.unquoted - set(layout.unquoted)
        changes |= {*found.shortened.values(), *layout.shortened.values()}
        layout.shortened = found.shortened
        layout.deleted_in_turn = self._deleted != layout.deleted
        layout.deleted = self._deleted
        layout.dropped = sorted({*layout.dropped, *found.dropped})
        layout.blanked = sorted({*layout.blanked, *found.blanked} - found.dropped)
        layout.unquoted = sorted({*layout.unquoted, *found.unquoted} - found.dropped)
        self._drop_blocks([i for i in self._blocks if i in found.dropped or i in found.blanked])
        if changes:
            self._edit(min(changes))

    def _hold_limits(self) -> int:
        """Cut the history if it is over its limit, and return the budget of this turn's block."""
        settings, earlier = self._settings, [i for i in self._blocks if i < self._current]
        if (limit := settings.block_limit) is not None:
            self._drop_blocks(earlier if self._tokens_of_blocks(earlier) > limit else [])
        if settings.history_limit is None:
            return settings.budget
        if (used := self._tokens()) > settings.history_limit:
            self._cut(settings.history_limit)
            used = self._tokens()
        if settings.total_limit is None:
            return settings.budget
        budget = max(0, min(settings.budget, settings.total_limit - used - window.FRAME_TOKENS))
        if self._tokens_of_blocks([self._current]) > budget:
            self._drop_blocks([self._current])
        return budget

    def _cut(self, limit: int) -> None:
        """A cut loses the provider's cache. It frees half the room, so that cuts are rare."""
        layout, kept = self._layout, self._kept()
        aim = limit // 2 if layout.prompted >= 0 else limit
        left = window.fit(self._history, limit, self._count, kept, aim)
        self._drop_blocks([i for i in self._blocks if i < self._current])
        if cut := set(kept) - set(left):
            spoken = [i for i in left if self._history[i].role != "system"]
            layout.cut_for = limit
            layout.start = min(spoken, default=self._current)
            layout.before_start = [i for i in left if i < layout.start]
            layout.dropped = sorted(i for i in {*layout.dropped, *cut} if i >= layout.start)
            for name in ("blanked", "unquoted", "resumed", "apart"):
                setattr(layout, name, sorted(set(getattr(layout, name)) & set(left)))
            layout.shortened = {id: i for id, i in layout.shortened.items() if i in left}
            layout.unbound = [span for span in layout.unbound if span[1] > layout.start]
            self._edit(min(cut))

    def _tokens(self) -> int:
        """Of the messages and the earlier blocks. Finished exchanges are counted only once."""
        layout = self._layout
        layout.tokens += self._tokens_of_messages(layout.kept(self._current, layout.counted))
        layout.tokens += self._tokens_of_blocks(
            [i for i in self._blocks if layout.counted <= i < self._current]
        )
        layout.counted = self._current
        return layout.tokens + self._tokens_of_messages(self._kept(self._current))

    def _tokens_of_messages(self, positions: list[int]) -> int:
        return sum(window.cost(self._history[i], self._count) for i in positions)

    def _tokens_of_blocks(self, positions: list[int]) -> int:
        texts = [self._blocks[i] for i in positions if i in self._blocks]
        return sum(self._count(text) + window.FRAME_TOKENS for text in texts)

    def _recall(self, recaller: Recaller, question: Message, budget: int, said: list[str]) -> Block:
        self._drop_blocks([self._current])
        held = self._held()
        if len(fitting := blocks.fitting(held.corrections, budget, self._count)) < len(
            held.corrections
        ):
            self._drop_blocks(list(self._blocks))  # The corrections do not fit, so start afresh.
            held = self._held()
            fitting = blocks.fitting(held.corrections, budget, self._count)
        held = replace(
            held, whole=[*held.whole, *said], corrections=fitting, notice=self._notice or ""
        )
        query = "" if self._current in self._layout.blanked else as_query(question.speech)
        block = Block()
        with guarded(self._settings.on_error, "recalling"):
            block = recaller.block(self._current, query, self._recent(), budget, held)
        if block.recalled.text:
            self._blocks[self._current] = block.recalled.text
            self._edit(0 if self._layout.system_block else self._current, recount=False)
        return block

    def _held(self) -> Held:
        if self._edited is not None:
            self._unbind_after_edit()
            self._record(None, None)
        start, current = self._layout.start, self._current
        return blocks.held_by(self._port, self._conversation, start, current, self._blocks)

    def _recent(self) -> list[Turn]:
        """What was said before the question, for the sake of a follow-up."""
        layout = self._layout
        hidden = {*layout.dropped, *layout.blanked}
        return window.said_before(self._history, self._current, layout.start, hidden)

    def _drop_blocks(self, positions: Collection[int]) -> None:
        if dropped := [i for i in positions if self._blocks.pop(i, None) is not None]:
            self._dropped_blocks += dropped
            self._edit(0 if self._layout.system_block else min(dropped))

    def _edit(self, position: int, *, recount: bool = True) -> None:
        self._edited = position if self._edited is None else min(position, self._edited)
        if recount:
            self._layout.recount()

    def _has_edit_through(self, position: int) -> bool:
        return self._edited is not None and self._edited <= position

    def _unbind_after_edit(self) -> None:
        """From the start of its exchange, since a reply's reasoning stands before the reply."""
        history, layout = self._history, self._layout
        if self._edited is not None and self._edited < len(history):
            layout.unbind(history, start := window.opening(history, self._edited), len(history))
            layout.resumed = [i for i in layout.resumed if i < start]

    def _record(self, block: Block | None, question: Message | None) -> None:
        conversation, layout = self._conversation, self._layout
        quoted = None
        if self._has_edit_through(self._current - 1):  # Tool results may have left the prompt.
            quoted = redacting.quotes(self._port, self._history, self._kept())
        with self._port.prompts(write=True) as prompts:
            found = prompts.layout(conversation, self._current, self._mark)
            self._is_overtaken |= (found[1] if found else None) != self._asked
            if self._is_overtaken or not found:
                return
            if self._dropped_blocks:
                prompts.drop_blocks(conversation, self._dropped_blocks)
            if quoted is not None:
                forks.note_edited(prompts, conversation)
                prompts.drop_quotes(conversation)
                prompts.add_shown(conversation, quoted)
            if block and question:
                values = {"given": block.recalled.dump(), "block": block.recalled.text or None}
                self._asked = digest(question.speech)
                prompts.update(conversation, self._current, asked=self._asked, **values)
                prompts.add_shown(conversation, block.shown)
                prompts.wipe_if_deleted()
            prompts.set_layout(conversation, layout.dump())
        self._dropped_blocks = []

    def _kept(self, start: int = 0) -> list[int]:
        return self._layout.kept(len(self._history), start)

    def _result(self, blocks: dict[int, str], texts: dict[int, str]) -> Prompt:
        layout, kept = self._layout, self._kept()
        sent = under_way.Sent(self._state(), blocks, texts)
        under_way.keep(self._port.key_of(self._conversation), sent)
        unbound = sorted(set(layout.unbound_from(layout.start)).intersection(kept))
        go_on = dict.fromkeys(layout.resumed, GO_ON)
        prompt = Prompt(kept, texts, unbound, go_on, [*go_on])
        if layout.system_block:
            return replace(prompt, system_block=blocks.get(self._current, ""))
        return replace(prompt, blocks=go_on | blocks, apart=[*go_on, *layout.apart])
