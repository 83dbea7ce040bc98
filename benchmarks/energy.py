"""Times one energy figure on the virtual scope, and watches capture's memory. Exits 1 if a target is missed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3
IMPLEMENTATION = "speck-64-128/fast"


def cipherrig(home: str, *arguments: str) -> tuple[float, float]:
    """Returns the seconds, and the peak megabytes of the largest process."""
    command = [sys.executable, "-m", "cipherrig", *arguments]
    environment = {**os.environ, "CIPHERRIG_HOME": home}
    start = time.monotonic()
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main() -> int:
    run = "run", IMPLEMENTATION, "--scenario", "block", "--rig", "virtual-scope"
    with tempfile.TemporaryDirectory() as home:
        first_s, _ = cipherrig(home, *run, "--energy")
        plain_s, energy_s = (
            statistics.median(cipherrig(home, *run, *extra)[0] for _ in range(REPEATS)) for extra in ([], ["--energy"])
        )
        print(f"run {plain_s:.2f} s; with --energy {energy_s:.2f} s ({energy_s / plain_s:.1f} times)")
        print(f"the first, which also builds, flashes and calibrates: {first_s:.2f} s")
        output, peaks_mb = Path(home) / "traces.npz", []
        for count in 1000, 10_000:
            capture = "capture", IMPLEMENTATION, "--rig", "virtual-chipwhisperer", "--output", str(output)
            seconds, peak_mb = cipherrig(home, *capture, "--traces", str(count))
            peaks_mb.append(peak_mb)
            print(f"{count:,} traces: {seconds:.1f} s, {output.stat().st_size / 2**20:.0f} MB, peak {peak_mb:.1f} MB")
    figures = {"one energy figure, s": (energy_s, 5), "memory, 10,000 / 1,000 traces": (peaks_mb[1] / peaks_mb[0], 1.1)}
    for name, (value, most) in figures.items():
        print(f"{name:30}{value:8.2f}   at most {most}")
    return int(any(value > most for value, most in figures.values()))


if __name__ == "__main__":
    sys.exit(main())
