"""Collects the cycle counts of calls that gave the right answer."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping

from cipherrig.errors import ImplementationFault
from cipherrig.measure.trials import split

_SHOWN_BYTES = 32


class WrongAnswer(ImplementationFault):
    def __init__(self, finding: str, inputs: Mapping[str, bytes], advice: str) -> None:
        super().__init__(f"{finding}\n{advice}".rstrip())
        self.finding, self.inputs, self.advice = finding, inputs, advice


def reversals(size_bytes: int) -> dict[str, Callable[[bytes], bytes]]:
    """The usual mix-ups of byte order, by what they reverse. Each undoes itself."""

    def within_words(width: int, content: bytes) -> bytes:
        return b"".join(word[::-1] for word in split(content, width))

    def of_words(width: int, content: bytes) -> bytes:
        return within_words(width, content[::-1])

    widths = [width for width in (4, 2, 8, 3, 6, 16) if width < size_bytes and size_bytes % width == 0]
    return {
        "the bytes": functools.partial(of_words, 1),
        **{f"the bytes in each {8 * width}-bit word": functools.partial(within_words, width) for width in widths},
        **{f"the order of the {8 * width}-bit words": functools.partial(of_words, width) for width in widths},
    }


def show(content: bytes) -> str:
    return content[:_SHOWN_BYTES].hex() + ("..." if len(content) > _SHOWN_BYTES else "") or "(empty)"


def expect(operation: str, inputs: Mapping[str, bytes], expected: bytes, actual: bytes) -> None:
    if actual != expected:
        first = next(place for place, pair in enumerate(zip(expected, actual, strict=True)) if pair[0] != pair[1])
        start = first - first % _SHOWN_BYTES
        rows = {**inputs, "expected": expected[start:], "actual": actual[start:]}
        where = f" (shown from byte {start})" if start else ""
        lines = "".join(f"\n  {label:9}{show(content)}" for label, content in rows.items())
        fits = [words for words, reverse in reversals(len(actual)).items() if reverse(actual) == expected]
        advice = f"Reversing {fits[0]} of the output would have matched." if fits else ""
        raise WrongAnswer(f"{operation} gave a wrong answer{where}:{lines}", inputs, advice)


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
