"""Times a warm run under release f24eae2, and with several values of `--jobs`. A missed target exits 1.

Each measures the implementations that the release shipped, so it needs a clone with its history.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from cipherrig import paths
from cipherrig.system.process import usable_cores
from cipherrig.system.scratch import scratch_folder

RELEASE = "f24eae2"
ROUNDS = 5


def command(package: Path, home: Path, *arguments: str) -> str:
    environment = {**os.environ, "PYTHONPATH": str(package), "CIPHERRIG_HOME": str(home)}
    words = [sys.executable, "-m", "cipherrig", *arguments, "--json"]
    return subprocess.run(words, env=environment, check=True, capture_output=True, text=True).stdout


def timed_run(package: Path, home: Path, *arguments: str) -> float:
    start = time.monotonic()
    command(package, home, "run", *arguments)
    return time.monotonic() - start


def main() -> int:
    with scratch_folder() as scratch:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=paths.DATA, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        old, new = (scratch / "server", scratch / "old"), (paths.DATA / "server", scratch / "new")
        names = [entry["implementation"] for entry in json.loads(command(*old, "list"))]
        for version in old, new:
            timed_run(*version, *names)  # This fills the cache.
        cores = usable_cores()
        ways = (old, ()), (new, ("--jobs", "1")), (new, ("--jobs", str(cores))), (new, ())
        # The ways take turns, so that a change in the machine's load falls on all of them.
        rounds = [[timed_run(*version, *names, *jobs) for version, jobs in ways] for _ in range(ROUNDS)]
    released, one, each_core, usual = map(statistics.median, zip(*rounds, strict=True))
    print(f"the release {released:.1f} s; one board {one:.1f} s; {cores} boards {each_core:.1f} s; usual {usual:.1f} s")
    figures = {
        f"{cores} boards against one": (one / each_core, 1.6),
        "usual against one board": (one / usual, 1.6),
        "usual against the release": (released / usual, 2),
    }
    for name, (value, least) in figures.items():
        print(f"{name:30}{value:8.2f}   at least {least}")
    return int(any(value < least for value, least in figures.values()))


if __name__ == "__main__":
    sys.exit(main())
