"""Collects the cycle counts of calls that gave the right answer."""

from collections import defaultdict
from collections.abc import Mapping

from cipherrig.errors import ImplementationFault

_SHOWN_BYTES = 32


def show(content: bytes) -> str:
    return content[:_SHOWN_BYTES].hex() + ("..." if len(content) > _SHOWN_BYTES else "") or "(empty)"


def expect(operation: str, inputs: Mapping[str, bytes], expected: bytes, actual: bytes) -> None:
    if actual != expected:
        first = next(place for place, pair in enumerate(zip(expected, actual, strict=True)) if pair[0] != pair[1])
        start = first - first % _SHOWN_BYTES
        rows = {**inputs, "expected": expected[start:], "actual": actual[start:]}
        where = f" (shown from byte {start})" if start else ""
        lines = "".join(f"\n  {label:9}{show(content)}" for label, content in rows.items())
        raise ImplementationFault(f"{operation} gave a wrong answer{where}:{lines}")


class Tally:
    def __init__(self) -> None:
        self._inputs: dict[str, dict[int, Mapping[str, bytes]]] = defaultdict(dict)

    def add(self, operation: str, cycles: int, inputs: Mapping[str, bytes]) -> None:
        self._inputs[operation].setdefault(cycles, inputs)

    def most(self) -> dict[str, int]:
        return {operation: max(counts) for operation, counts in self._inputs.items()}

    def least(self) -> dict[str, int]:
        return {operation: min(counts) for operation, counts in self._inputs.items()}

    def variations(self) -> list[str]:
        """For each operation whose count varied, two inputs that show it."""

        def case(cycles: int, inputs: Mapping[str, bytes]) -> str:
            return f"\n  {cycles:,} with " + ", ".join(f"{label} {show(content)}" for label, content in inputs.items())

        return [
            f"the cycles of {operation} vary:" + "".join(case(n, counts[n]) for n in (min(counts), max(counts)))
            for operation, counts in self._inputs.items()
            if len(counts) > 1
        ]
