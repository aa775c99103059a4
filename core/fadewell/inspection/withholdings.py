"""What is stored but never told, why, and until when it can be restored."""

from fadewell.calls.operation import Operation
from fadewell.history.links import ALONG, FORGOTTEN
from fadewell.privacy.retention import erasure_times
from fadewell.records import State, Withholding
from fadewell.runtime.clock import from_seconds
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.links import Effect


def withholdings(op: Operation, tables: Tables, page: slice) -> list[Withholding]:
    """What was withheld last comes first. Of several reasons, each has the one that tells most."""
    rows = tables.memories.listed(Filter(), State.WITHHELD)
    links = [e for e in tables.links.onto(row.seq for row in rows) if e.effect == Effect.WITHHOLDS]
    since = {link.target: link.at for link in links}
    rows.sort(key=lambda row: -since[row.seq])
    links.sort(key=lambda link: (link.reason != FORGOTTEN, link.reason != ALONG))
    reasons = {link.target: link.reason for link in links}
    latest_first = sorted(erasure_times(op, tables).items(), key=lambda pair: -pair[1])
    due = {link.target: from_seconds(at).astimezone(op.moment.tzinfo) for link, at in latest_first}
    fading = op.fading(tables)
    return [
        Withholding(row.to_memory(fading, for_owner=True), reasons[row.seq], due.get(row.seq))
        for row in rows[page]
    ]
