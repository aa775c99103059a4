"""Speed and memory of Fadewell and its peers, in one run on one thread, and as ratios to mem0."""

from benchmarks import corpus, trials
from benchmarks.options import add_systems, parser_for
from benchmarks.report import Columns, print_setups, print_table
from benchmarks.systems import MEM0_FAISS, MEM0_HYBRID, SYSTEMS
from benchmarks.timing import BATCHED_WRITE, CONTEXT, ONE_WRITE, SEARCH

_MEM0 = (MEM0_HYBRID, MEM0_FAISS)


def main() -> None:
    parser = parser_for("speed", __doc__)
    add_systems(parser)
    trials.add_options(parser, sizes=(500, 10_000))
    parser.add_argument("--as-user", action="store_true", help="the user says every turn")
    args = parser.parse_args()
    if args.as_user:
        args.conversations = list(map(corpus.as_user, args.conversations))
    systems = [SYSTEMS[name] for name in args.systems]
    print_setups(systems)
    stores = {
        (system, size): trials.prepare(system, args.conversations, size, rebuild=args.rebuild)
        for size in args.sizes
        for system in systems
    }
    if args.fill_only:
        return
    print(trials.keep_to_one_core(), end="\n\n")
    work = trials.workload(args.conversations, args.seconds)
    for size in args.sizes:
        entrants = {system.name: (system, stores[system, size]) for system in systems}
        _print(size, trials.best_of(args.rounds, entrants, work))


def ratios_to_mem0(results: Columns) -> Columns:
    """Each figure over that of whichever mem0 set-up does better on it."""
    mem0 = [results[system.name] for system in _MEM0 if system.name in results]
    if not mem0:
        return {}
    best = {name: min(figures[name] for figures in mem0) for name in mem0[0]}
    best[BATCHED_WRITE] = best[ONE_WRITE]  # mem0 has no batches.
    return {
        system: {name: figures[name] / baseline for name, baseline in best.items()}
        for system, figures in results.items()
    }


def _print(size: int, results: Columns) -> None:
    print_table(f"{size:,} memories", results, "{:,.1f}".format)
    if ratios := ratios_to_mem0(results):
        print_table("As a ratio to the better mem0", ratios, "{:.2f}".format)
    for system, figures in results.items():
        if CONTEXT in figures:
            print(
                f"{system}: context takes {figures[CONTEXT] / figures[SEARCH]:.2f} of a search.\n"
            )


if __name__ == "__main__":
    main()
