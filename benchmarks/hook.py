"""How long a prompt waits for `fadewell hook`, beside a cold `fadewell context`."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.coding import play
from benchmarks.report import print_table
from benchmarks.tallies import read_cases
from fadewell import MemoryBank, SimulatedClock

_PAUSE_SECONDS = 4  # The hook stores its message after it has exited.


def main() -> None:
    argparse.ArgumentParser("python -m benchmarks.hook", description=__doc__).parse_args()
    case, *_ = read_cases("coding", "weeks", "tune")
    times: dict[str, list[float]] = {"context": [], "hook": []}
    with tempfile.TemporaryDirectory() as store:
        with MemoryBank(store, clock := SimulatedClock()) as bank:
            play(bank, clock, "default", case, 1_000)
        for number, task in enumerate(case["tasks"]):
            folder = f"/projects/{task['repo']}"
            event = {"hook_event_name": "UserPromptSubmit", "session_id": f"later-{number}"}
            event |= {"cwd": folder, "prompt": task["ask"]}
            project = _run(store, "project", folder)[1].strip()
            times["context"].append(_run(store, "context", task["ask"], "-n", project)[0])
            times["hook"].append(_run(store, "hook", given=json.dumps(event))[0])
            time.sleep(_PAUSE_SECONDS)
    medians = {name: median(each) for name, each in times.items()}
    print_table("Command", {"seconds": medians}, "{:.2f}".format)


def _run(store: str, *words: str, given: str = "") -> tuple[float, str]:
    command = [sys.executable, "-m", "fadewell_cli", *words, "--store", store]
    start = time.perf_counter()
    output = subprocess.check_output(command, input=given, text=True)
    return time.perf_counter() - start, output


if __name__ == "__main__":
    main()
