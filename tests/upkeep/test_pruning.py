import pytest

from fadewell import Note

NOTE = "The spare key is under the blue pot."


def use(user):
    """An ordinary call that has nothing to do with the note."""
    user.search("quarterly tax forms")


def dump(bank):
    return [(bank.folder / f"ledger.sqlite3{part}").read_bytes() for part in ("", "-wal")]


@pytest.mark.parametrize(("kind", "days"), [("strategy", 38), ("fact", 24), ("failure", 11)])
def test_an_untouched_memory_turns_dormant_on_time(ana, clock, kind, days):
    saved = ana.remember(NOTE, kind=kind)
    clock.advance(days - 0.5)
    use(ana)
    assert ana.get(saved.id).state == "active"

    clock.advance(1)
    use(ana)
    assert ana.get(saved.id).state == "dormant"


def test_pruning_runs_at_most_once_in_24_hours(ana, clock):
    saved = ana.remember(NOTE)
    states = []
    for days in (23.5, 0.9, 0.11):
        clock.advance(days)
        use(ana)
        states.append(ana.get(saved.id).state)
    assert states == ["active", "active", "dormant"]


def test_a_dormant_memory_shows_only_when_asked_for_and_then_wakes(ana, clock):
    saved = ana.remember(NOTE)
    clock.advance(100)

    assert ana.context().text == ""
    assert NOTE in ana.context("Where is the spare key?").text
    assert ana.get(saved.id).state == "active"


def test_delete_mode_erases_all_but_what_lasts(open_bank, clock):
    ana = open_bank(forgetting={"prune": "delete"}).user("ana")
    ana.update(ana.remember("An early wording.").id, text=NOTE)
    kept = [Note("Pinned.", pinned=True), Note("Lasting.", fades=False), Note("Keyed.", key="k")]
    ana.add_notes(kept)
    clock.advance(100)
    use(ana)

    assert [memory.text for memory in ana.memories()] == [note.text for note in kept]
    assert ana.memories(state="superseded") == []


def test_a_call_waits_for_one_slice_and_the_queue_does_the_rest(quick_bank, clock):
    ana = quick_bank.user("ana")
    ana.add_notes(Note(f"Locker {number} holds ropes.") for number in range(503))
    clock.advance(30)
    use(ana)
    assert ana.stats().dormant >= 500
    quick_bank.flush()
    assert ana.stats().dormant == 503


def test_looking_writes_nothing(bank, ana, clock):
    saved = ana.remember(NOTE)
    clock.advance(30)
    before = dump(bank)

    assert ana.search("spare key", reinforce=False)
    assert ana.context("spare key", reinforce=False).items
    assert ana.later(5).context("spare key").items
    for look in (ana.get, ana.history, ana.curve, ana.links):
        look(saved.id)
    for look in (ana.memories, ana.stats, ana.weakest, ana.graph, ana.profile):
        look()
    assert bank.consolidate(dry_run=True).pruned == 1
    assert dump(bank) == before


def test_with_active_days_a_holiday_erases_nothing(open_bank, clock):
    ana = open_bank(forgetting={"active_days_only": True, "prune": "delete"}).user("ana")
    saved = ana.remember(NOTE)
    clock.advance(200)
    for _ in range(23):
        use(ana)
        clock.advance(1)
    assert ana.get(saved.id).state == "active"

    for _ in range(3):
        use(ana)
        clock.advance(1)
    assert ana.memories() == []


def test_the_curve_steps_up_at_a_recall_and_then_falls_more_slowly(ana, clock):
    saved = ana.remember(NOTE)
    clock.advance(10)
    before = ana.get(saved.id).strength
    ana.recall(saved.id)
    points = ana.curve(saved.id, days_ahead=10)

    [step] = [index for index, point in enumerate(points) if point.recalled]
    assert (points[step - 1].strength, points[step].strength) == (pytest.approx(before), 0.5)
    assert before < points[-1].strength < 0.5


@pytest.mark.parametrize("forgetting", [{}, {"active_days_only": True}, {"enabled": False}])
def test_stats_and_weakest_agree_with_each_memory(open_bank, clock, forgetting):
    ana = open_bank(forgetting=forgetting).user("ana")
    for n in range(22):
        kind = ("fact", "failure", "strategy")[n % 3]
        ana.remember(f"Locker {n} holds ropes.", kind, n % 11, pinned=n == 4, fades=n != 7)
        clock.advance(0.5 + n % 3)
        ana.recall(ana.memories()[n // 2].id)
    memories, stats = ana.memories(), ana.stats()

    for level, count in stats.levels.items():
        assert count == sum(memory.level == level for memory in memories)
    for kind, count in stats.kinds.items():
        assert count == sum(memory.kind == kind for memory in memories)
    assert (stats.total, stats.pinned) == (22, 1)
    assert stats.dormant == sum(memory.state == "dormant" for memory in memories)
    fading = [m.strength for m in memories if m.state == "active" and m.fades and not m.pinned]
    assert [memory.strength for memory in ana.weakest(5)] == sorted(fading)[:5]
