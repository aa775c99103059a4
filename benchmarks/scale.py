"""How Fadewell's search, writes and memory grow with one user's number of memories."""

from benchmarks import trials
from benchmarks.options import parser_for
from benchmarks.report import print_setups, print_table
from benchmarks.systems import FADEWELL


def main() -> None:
    parser = parser_for("scale", __doc__)
    trials.add_options(parser, sizes=(10_000, 100_000))
    args = parser.parse_args()
    print_setups([FADEWELL])
    stores = {
        f"{size:,}": trials.prepare(FADEWELL, args.conversations, size, rebuild=args.rebuild)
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


if __name__ == "__main__":
    main()
