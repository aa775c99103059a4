"""How long the dashboard's requests take, over HTTP, for one user with many turns."""

import tempfile
import threading
import time
from collections.abc import Callable
from statistics import median

import httpx

from benchmarks import corpus
from benchmarks.options import parser_for, positive
from benchmarks.report import print_table
from fadewell import MemoryBank, Turn
from fadewell_dashboard.server import Dashboard

_SAMPLES = 9

Request = Callable[[int], httpx.Response]  # Takes the number of the sample.


def main() -> None:
    parser = parser_for("dashboard", __doc__)
    parser.add_argument("--turns", type=positive, default=5_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, MemoryBank(folder) as bank:
        user = bank.user("ana")
        for thread in corpus.history(args.conversations, max(args.turns, _SAMPLES)):
            turns = [Turn(line.speaker or "user", line.text, thread.at) for line in thread.lines]
            user.add_turns(turns, thread.name)
        bank.flush()
        ids = [memory.id for memory in user.memories(limit=_SAMPLES)]
        dashboard = Dashboard(user, port=0)
        server = threading.Thread(target=dashboard.run)
        server.start()
        try:
            times = _measure(dashboard.url, ids, corpus.queries(args.conversations))
        finally:
            dashboard.stop()
            server.join()
    print_table("Request", {"ms": times}, "{:,.0f}".format)


def _measure(url: str, ids: list[str], queries: list[str]) -> dict[str, float]:
    origin = {"Origin": url.rstrip("/")}
    with httpx.Client(
        base_url=f"{url}v1", params={"user": "ana"}, headers=origin, trust_env=False, timeout=60
    ) as api:

        def look(route: str, query: str) -> httpx.Response:
            return api.post(route, json={"query": query, "reinforce": False})

        requests: dict[str, Request] = {
            "Preview with a question": lambda n: look("context", queries[n]),
            "Search, for a word that no memory has": lambda n: api.get(
                "memories", params={"user": "ana", "containing": f"xqzvw{n}"}
            ),
            "Guesses": lambda n: look("search", queries[-n - 1]),
            "What has ended": lambda _: api.get("endings"),
            "One memory's neighbours": lambda n: api.get(f"memories/{ids[n]}/links"),
            "Save a new text": lambda n: api.patch(f"memories/{ids[n]}", json={"text": queries[n]}),
            "Counts": lambda _: api.get("stats"),
            "Fading next": lambda _: api.get("weakest"),
        }
        return {name: _median_ms(request) for name, request in requests.items()}


def _median_ms(request: Request) -> float:
    times = []
    for number in range(_SAMPLES):
        start = time.perf_counter()
        request(number).raise_for_status()
        times.append((time.perf_counter() - start) * 1000)
    return median(times)


if __name__ == "__main__":
    main()
