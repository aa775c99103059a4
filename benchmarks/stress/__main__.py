"""Kill, share, crowd and overfeed a store, on Linux. Exits with 1 if a promise is broken."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.report import print_table
from benchmarks.stress import crowd, kills, sharing, sizes, warm  # noqa: F401


def main() -> int:
    args = _arguments()
    broken = False
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        if args.kills:
            broken |= _report("kill -9", kills.run(root, args.kills, args.seed), kills.FAULTS)
        if args.rounds:
            figures = sharing.run(root / "shared", args.rounds)
            broken |= _report("4 processes of 4 threads", figures, sharing.FAULTS)
        if args.users:
            figures = crowd.run(root / "crowd", args.users, indexed=args.users // 10)
            broken |= _report("Users in one process", figures, crowd.FAULTS)
        if args.sizes:
            print_table("One long text", sizes.run(root, args.sizes), "{:,.2f}".format)
    return int(broken)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.stress", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="for the moments of the kills")
    parser.add_argument("--rounds", type=int, default=25, help="of three writes by each thread")
    parser.add_argument("--users", type=int, default=2_000)
    parser.add_argument("--sizes", type=int, nargs="*", default=[100_000, 1_000_000])
    return parser.parse_args()


def _report(title: str, figures: dict[str, float], faults: tuple[str, ...]) -> bool:
    print_table(title, {"count": figures}, "{:,.0f}".format)
    return any(figures[name] for name in faults)


if __name__ == "__main__":
    sys.exit(main())
