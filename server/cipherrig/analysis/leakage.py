"""Welch's t-test between traces of a fixed input and of random ones, in memory that does not grow with them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cipherrig.records.traces import T_THRESHOLD, Leakage, Trace, TraceInfo

Floats = NDArray[np.float64]


class WelchTest:
    """Keeps two halves apart. Among thousands of samples one passes 4.5 by chance, but hardly ever in both halves."""

    def __init__(self, samples: int) -> None:
        # By half and by group. Whole numbers keep the sums exact.
        self._counts = np.zeros((2, 2, 1), np.int64)
        self._sums = np.zeros((2, 2, samples), np.int64)
        self._squares = np.zeros((2, 2, samples), np.int64)

    def add(self, trace: Trace) -> None:
        codes, group = np.frombuffer(trace.codes, "<i2").astype(np.int64), int(trace.fixed)
        half = int(self._counts[:, group].sum()) % 2
        self._counts[half, group] += 1
        self._sums[half, group] += codes
        self._squares[half, group] += codes * codes

    def t(self, halves: slice = slice(None)) -> Floats:
        """Fixed less random, for each sample."""
        counts, sums, squares = (each[halves].sum(axis=0) for each in (self._counts, self._sums, self._squares))
        means = sums / counts
        variances = np.maximum(squares - sums * means, 0) / (counts - 1)
        # A sample with no noise at all still gets a finite t.
        return np.asarray((means[1] - means[0]) / np.sqrt(np.maximum((variances / counts).sum(axis=0), 1e-12)))

    def verdict(self, info: TraceInfo, rejected: Mapping[str, int]) -> Leakage:
        t, first, second = abs(self.t()), self.t(slice(0, 1)), self.t(slice(1, 2))
        leaking = int(np.sum((np.minimum(abs(first), abs(second)) > T_THRESHOLD) & (first * second > 0)))
        return Leakage(
            info=info,
            fixed_traces=int(self._counts[:, 1].sum()),
            random_traces=int(self._counts[:, 0].sum()),
            rejected=dict(rejected),
            max_t=float(t.max()),
            max_t_cycle=info.cycle_of(int(t.argmax())),
            leaking_samples=leaking,
            leaks=leaking > 0,
        )
