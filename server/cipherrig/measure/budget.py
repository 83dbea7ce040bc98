"""Keeps the trials of a slow routine within a budget of cycles, and says how long they will still take."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from cipherrig.records.listener import Listener

BUDGET_CYCLES = 100_000_000
MIN_TRIALS = 3
_BETWEEN_SIGNS_S = 0.1
"""Most calls take less time than it takes to tell of them, and nobody reads faster than this."""

_Item = TypeVar("_Item")


class Budget:
    """One task's budget. It counts cycles and not seconds, so that every rig makes the same trials."""

    def __init__(self, listener: Listener | None = None, label: str = "") -> None:
        self._listener, self._label = listener or Listener(), label
        self._cycles = self._calls = 0
        self._detail, self._quiet_until = "", 0.0
        self._trials: list[int] = []
        """How many each list gave."""
        self.was_cut_short = False

    def spend(self, cycles: int) -> None:
        self._cycles += cycles
        self._calls += 1
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + _BETWEEN_SIGNS_S
            self._listener.activity(f"{self._label}: call {self._calls}{self._detail}")

    def limit(self, trials: Sequence[_Item]) -> Iterator[_Item]:
        cycles_before, started = self._cycles, time.monotonic()
        self._trials.append(0)
        for made, trial in enumerate(trials):
            spent = self._cycles - cycles_before
            if made >= MIN_TRIALS and spent >= BUDGET_CYCLES:
                self.was_cut_short = True
                break
            if spent:
                total = min(len(trials), max(MIN_TRIALS, math.ceil(made * BUDGET_CYCLES / spent)))
                left_s = (total - made) * (time.monotonic() - started) / made
                self._detail = f", trial {made + 1} of {total}, about {math.ceil(left_s)} s left"
            self._trials[-1] = made + 1
            yield trial
        self._detail = ""

    def checks(self) -> tuple[str, ...]:
        """Gives what a result's `checks` say of the trials. Of several lists, it counts the shortest."""
        if not self._trials:
            return ()
        return (f"{min(self._trials)} seeded trials" + " (all that the budget allows)" * self.was_cut_short,)
