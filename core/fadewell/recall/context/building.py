"""A context: pack what the scopes offer into the budget, and render the block."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fadewell.calls.operation import Operation
from fadewell.recall import tuning
from fadewell.recall.context.block import BlockDraft, BlockRules
from fadewell.recall.context.forms import Candidate
from fadewell.recall.context.lines import key_digits
from fadewell.recall.context.offers import Offer, Request
from fadewell.recall.context.order import Shown, in_reading_order, lines_of
from fadewell.recall.context.packing import Packer
from fadewell.recall.context.profile import WISHES, date_line
from fadewell.records import Context, ContextItem, Level
from fadewell.runtime.forking import no_fork
from fadewell.storage.row import PERSONAL, Row
from fadewell.text.envelope import wrap

_LEAST_BUDGET_FOR_HEADER = 100
_MORE = "At least {} more did not fit. A search of memory lists them."

_log = logging.getLogger("fadewell")


@dataclass(frozen=True)
class Built:
    context: Context
    recalled: list[Row]  # The user's own direct hits, to reinforce.
    ghosted: list[Row]  # Ghosts, and those that the ghost boost keeps from being one.
    personal: list[Row]  # In a project, the direct hits in the person's memory.


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def build(op: Operation, request: Request, own: Offer, shared: Sequence[Offer] = ()) -> Built:
    own = _with_personal_profile(own, shared)
    offers = [own, *shared]
    pinned = [each for offer in offers for each in offer.pinned]
    recalled = sorted((c for offer in offers for c in offer.recalled), key=lambda c: -c.worth)
    header = [date_line(op)] if request.budget >= _LEAST_BUDGET_FOR_HEADER else []
    if header and any(each.row.is_instruction for each in (*pinned, *own.profile)):
        header.append(WISHES)
    shown, text, pressure = _fit(op, request, offers, header, pinned, recalled)
    if header and not shown:
        shown, text, pressure = _fit(op, request, offers, (), pinned, recalled)
    elif WISHES in header and not any(each.row.is_instruction for each in shown):
        shown, text, pressure = _fit(op, request, offers, header[:-1], pinned, recalled)

    fadings = {e: of.fading for of in shared for e in (*of.profile, *of.spare, *of.recalled)}
    items = tuple(
        ContextItem(
            each.row.to_memory(fadings.get(each, own.fading)),
            form.level,
            each.row.readable(form.text),
            each.section,
            each.hit.score if each.hit else None,
        )
        for each, form in shown.items()
    )
    left_out = tuple(c.row.id for c in pinned if c not in shown and c.row.id not in request.known)
    if left_out:
        _log.warning("%d pinned memories do not fit in %d tokens.", len(left_out), request.budget)
    told = {each for each, form in shown.items() if form.level is not Level.GHOST}

    def used(candidates: list[Candidate]) -> list[Row]:
        first = candidates[: tuning.REINFORCED_HITS]
        return [each.row for each in first if each in told and each.hit and each.hit.is_direct]

    return Built(
        Context(text, op.parts.counter()(text) if text else 0, items, round(pressure, 3), left_out),
        recalled=used(own.recalled),
        ghosted=[
            each.row
            for each in shown
            if each.row.shared_from is None
            and (each not in told or own.fading.is_boosted(each.row.trace.ghosted_at))
        ],
        personal=[row for row in used(recalled) if row.shared_from == PERSONAL],
    )


def _with_personal_profile(own: Offer, shared: Sequence[Offer]) -> Offer:
    """Of the shared scopes, only the person's offers one. The two take turns, so both show."""
    offers = own, *shared
    profile, spare = _in_turns(e.profile for e in offers), _in_turns(e.spare for e in offers)
    return replace(own, profile=profile, spare=spare)


def _in_turns(lists: Iterable[list[Candidate]]) -> list[Candidate]:
    ranked = (pair for candidates in lists for pair in enumerate(candidates))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]


def _fit(
    op: Operation,
    request: Request,
    offers: Sequence[Offer],
    header: Sequence[str],
    pinned: list[Candidate],
    recalled: list[Candidate],
) -> tuple[Shown, str, float]:
    """Tokens can merge across lines, so only a count of the final string holds the budget."""
    count, budget, shares = op.parts.counter(), request.budget, op.config.context
    plan, profile = offers[0].plan, offers[0].profile
    rules = BlockRules(
        count,
        op.now,
        key_digits(sum(offer.scope.passages for offer in offers)),
        int(budget * shares.ghost_share) if request.include_ghosts else None,
        request.known,
    )
    profile_share = 1 if plan.lists_entries else shares.profile_share
    hits_first = plan.hits_first or (budget < tuning.ROOMY_BUDGET and profile_share < 1)
    before_hits = tuning.PROFILE_BEFORE_HITS if hits_first else 1
    listed = [each for each in (*profile, *recalled) if each.is_listed]
    room = budget - count(wrap([*header]))
    while room > 0:
        packer = Packer(
            block := BlockDraft(rules, room), op.config.fidelity, request.pressure, budget
        )
        packer.reserve(pinned, int(budget * shares.pinned_share))
        packer.bring_newer(pinned)
        packer.reserve(profile, int(budget * profile_share * before_hits))
        if recalled and recalled[0].hit:
            packer.lead_with(recalled[0], recalled[1:])
        packer.fill(recalled)
        for rest, share in (
            (pinned, shares.pinned_share),
            (profile + offers[0].spare, profile_share),
        ):
            packer.reserve(rest, block.room if share else 0)
            packer.bring_newer(pinned, even_if_some_wait=True)
        if recalled and not block.forms:
            packer.last_resort(recalled[0])
        if not (
            shown := in_reading_order(block.forms, [*pinned, *profile, *recalled, *offers[0].spare])
        ):
            break
        more = sum(not block.has_nothing_to_add(each) for each in dict.fromkeys(listed))
        footer = [_MORE.format(more)] if more and header else []
        text = wrap([*header, *lines_of(shown), *footer])
        if (excess := count(text) - budget) <= 0:
            return shown, text, packer.pressure(recalled)
        room -= excess + block.room
    return {}, "", request.pressure
