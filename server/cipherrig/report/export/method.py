"""Says how results were measured, in sentences for a paper's method section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from cipherrig.analysis.costs import labels
from cipherrig.records.result import Result
from cipherrig.report.units import with_unit

_WORK = {
    "block": "key setup and one block",
    "cbc": "key setup and 128 bytes in CBC mode",
    "ctr": "16 bytes in CTR mode (round keys in flash)",
    "batch": "key setup and a batch of independent blocks",
    "hash": "hashing messages of several lengths",
}
_CONVENTIONS = {
    "callable": "Routines are counted as C calls them, with their register saves",
    "bare": "Routines are counted without their register saves",
}


def printable(text: str) -> str:
    """Without the control characters that XML refuses, and that would steer a terminal. Line breaks stay."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", text)


def caption(result: Result) -> str:
    """For a table of results with this one's scenario and platform."""
    return f"Cost of {_WORK[result.scenario]} on {_chip(result)}, by the {result.convention} convention."


def method(results: Sequence[Result]) -> str:
    """Of those that passed. What differs among them is given with the names that it holds for."""
    passed = [result for result in results if result.status == "passed"]
    if not passed:
        return ""
    levels = list(dict.fromkeys(result.optimisation for result in passed))
    names = labels([_without_level(result) for result in passed])
    # Where everything was swept, the tables name the levels, and a sentence for each would bury the rest.
    is_sweep = len(set(labels(passed))) == len(set(names)) * len(levels)
    names = names if is_sweep else labels(passed)
    topics: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for result, name in zip(passed, names, strict=True):
        for number, sentence in enumerate(_sentences(result, " or ".join(levels) if is_sweep else result.optimisation)):
            if sentence:
                topics[number][sentence][name] = None
    text = " ".join(
        f"{sentence}." if len(own) == len(set(names)) else f"{sentence} (for {_some(list(own))})."
        for _, sentences in sorted(topics.items())
        for sentence, own in sentences.items()
    )
    return printable(
        f"{text} Cycles run from a routine's first instruction through its return, plus 3 for the call. "
        "Code is what the linker keeps, with tables, library routines and the mode loop. "
        "RAM is the buffers and static data, without the stack."
    )


def _sentences(result: Result, level: str) -> Iterable[str | None]:
    """One for each topic."""
    provenance, origin = result.provenance, result.provenance.origin
    bench = "in simavr" if result.simulated else f"at {provenance.supply_volts:g} V on the board {result.board}"
    yield (
        f"Measured by cipherrig {provenance.cipherrig_version} (harness {provenance.harness_version}) "
        f"on {_chip(result)} at {with_unit(provenance.clock_hz, 'Hz')}, {bench}"
    )
    yield f"Built by {provenance.compiler} at {level}, with {_without_level(result).provenance.flags}"
    changes = ", with uncommitted changes" * origin.dirty
    yield origin.commit and f"Sources: {origin.project} at commit {origin.commit[:12]}{changes}"
    yield f"Outputs were checked by: {', '.join(result.checks)}"
    yield _CONVENTIONS[result.convention]
    if energy := result.energy:
        yield (
            f"Energy is {'simulated, ' * energy.simulated}by {energy.method} ({energy.instrument}) with a shunt of "
            f"{energy.shunt_ohms:g} ohm at {energy.supply_volts:g} V and calibration {energy.calibration}; "
            f"its uncertainty is expanded, k = {energy.coverage_factor:g}"
        )


def _without_level(result: Result) -> Result:
    flags = result.provenance.flags.partition(" ")[2]
    return result.model_copy(update={"provenance": result.provenance.model_copy(update={"flags": flags})})


def _chip(result: Result) -> str:
    name = result.provenance.chip_variant or re.sub(r"^at(mega|tiny)(.*)", _spelt, result.target)
    return f"a simulated {name}" if result.simulated else f"an {name}"


def _spelt(name: re.Match[str]) -> str:
    return f"AT{name[1]}{name[2].upper()}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 6 else f"{', '.join(names[:5])} and {len(names) - 5} more"
