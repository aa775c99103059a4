"""How Fadewell's search, writes and memory grow with one user's number of memories.

Only the first `--written` turns of each store go through the API. `growing` copies those to make up
the rest, and Chroma is then fed as usual.
"""

import math
from collections.abc import Sequence
from functools import partial

from benchmarks import corpus, jobs, trials, worker
from benchmarks.cache import built_store
from benchmarks.growing import grow
from benchmarks.options import parser_for, positive
from benchmarks.report import print_setups, print_table
from benchmarks.systems import FADEWELL
from fadewell import MemoryBank
from fadewell_cli.locomo import Conversation


def main() -> None:
    parser = parser_for("scale", __doc__)
    trials.add_options(parser, sizes=(10_000, 100_000))
    parser.add_argument("--written", type=positive, default=1_000, help="the most turns to write")
    args = parser.parse_args()
    print_setups([FADEWELL])
    stores = {
        f"{size:,}": _prepare(args.conversations, size, args.written, rebuild=args.rebuild)
        for size in sorted(args.sizes)
    }
    if args.fill_only:
        return
    print(trials.keep_to_one_core(), end="\n\n")
    work = trials.workload(args.conversations, args.seconds)
    entrants = {size: (FADEWELL, store) for size, store in stores.items()}
    results = trials.best_of(args.rounds, entrants, work)
    columns = list(results.values())
    growth = {name: columns[-1][name] / smallest for name, smallest in columns[0].items()}
    print_table("Memories", {**results, "growth": growth}, "{:,.2f}".format)


def _prepare(
    conversations: Sequence[Conversation], size: int, most_written: int, *, rebuild: bool
) -> jobs.Store:
    times = math.ceil(size / most_written)
    threads = corpus.history(conversations, size // times)

    def fill(store: jobs.Store) -> None:
        worker.run(FADEWELL, partial(jobs.fill, store, threads))
        grow(store.folder, copies=times - 1)
        with MemoryBank(store.folder, lambda: store.now) as bank:
            bank.reindex()

    variant = FADEWELL.describe(), times
    return built_store(FADEWELL, threads, fill, variant=variant, rebuild=rebuild)


if __name__ == "__main__":
    main()
