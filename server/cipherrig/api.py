"""The public Python API, for notebooks and for pytest on a bench. docs/reference/python.md describes it.

Only the names in `__all__` are kept stable. The package `cipherrig` offers them too.
"""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from cipherrig.build.toolchain import named_toolchain
from cipherrig.errors import CipherrigError, ImplementationFault, RigFault, UsageError
from cipherrig.kinds import SCENARIOS
from cipherrig.kinds.length_options import parse_lengths
from cipherrig.measure.tasks import Options, usual_jobs
from cipherrig.records.listener import Listener
from cipherrig.records.manifest import Convention
from cipherrig.records.result import Result, exit_status
from cipherrig.records.rig import Rig
from cipherrig.report.export import choose_format, export
from cipherrig.report.export.data import flat_rows
from cipherrig.rig.rig_file import load_rig
from cipherrig.runs import run as running
from cipherrig.store.results import Store
from cipherrig.system.files import write_file

__all__ = [
    "Bench",
    "CipherrigError",
    "ImplementationFault",
    "Result",
    "RigFault",
    "Run",
    "UsageError",
    "open_rig",
    "read_run",
    "run_ids",
]


@dataclass(frozen=True)
class Run:
    """The results of one run, in the order of its selectors."""

    id: str
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()
    """What was passed over or retried. They are not stored, so `read_run` gives none."""

    def check(self) -> None:
        """Raises `RigFault` or `ImplementationFault` unless every result passed, and `UsageError` if there is none."""
        if not self.results:
            raise UsageError("\n".join(("Nothing was measured.", *self.notices)))
        if status := exit_status(self.results):
            raise (RigFault if status == RigFault.exit_status else ImplementationFault)(
                "\n".join(
                    f"{result.implementation} {result.scenario} {result.optimisation}: {result.message}"
                    for result in self.results
                    if result.status != "passed"
                )
            )

    def rows(self) -> list[dict[str, str | int | float | bool | None]]:
        """One flat dictionary for each result, with the columns of the CSV export, as a data frame takes them."""
        return flat_rows(self.results)

    def export(self, path: str | os.PathLike[str], *, chart: str | None = None) -> None:
        """Writes what `cipherrig export` would, in the format that the suffix names. It warns of what a plot omits."""
        exported = export(self.results, choose_format(None, Path(path)), self.id, chart)
        write_file(Path(path), exported.content)
        for note in exported.notes:
            warnings.warn(note, stacklevel=2)


class Bench:
    """A rig to measure on, from `open_rig`. It holds its board only while it measures, so it needs no closing."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig

    def __repr__(self) -> str:
        return f"<Bench {self.name}: {'simulated ' * self.simulated}{self.target}>"

    @property
    def name(self) -> str:
        return self._rig.name

    @property
    def target(self) -> str:
        return self._rig.chip.target

    @property
    def simulated(self) -> bool:
        return self._rig.is_simulated

    def measure(
        self,
        *selectors: str | os.PathLike[str],
        scenarios: str | Iterable[str] = (),
        convention: Convention = "callable",
        opt: str | Iterable[str] = (),
        compiler: str | os.PathLike[str] | None = None,
        energy: bool = False,
        lengths: Iterable[int] = (),
        ad_lengths: Iterable[int] = (),
        audit: bool = False,
        jobs: int | None = None,
    ) -> Run:
        """Does what `cipherrig run` does, and stores the results. A failure is a result, not an exception."""
        if not selectors:
            raise UsageError('Name what to measure, as in measure("prince").')
        # A path is never taken for a shipped name.
        names = [each if isinstance(each, str) else str(Path(each).absolute()) for each in selectors]
        wanted = (scenarios,) if isinstance(scenarios, str) else tuple(scenarios)
        levels = [opt] if isinstance(opt, str) else list(map(str, opt))
        _check_choices("scenarios", wanted, tuple(SCENARIOS))
        _check_choices("convention", [convention], get_args(Convention))
        asked = parse_lengths(*(",".join(map(str, each)) or None for each in (lengths, ad_lengths)))
        options = Options(wanted, convention, named_toolchain(compiler), energy, asked, audit, jobs or usual_jobs())
        listener = _Notices()
        done = running.run(running.RunRequest(tuple(names), self._rig, options, tuple(levels)), listener)
        return Run(done.id, tuple(done.results), tuple(listener.notices))


def open_rig(rig: str | os.PathLike[str] = "virtual", *, target: str | None = None) -> Bench:
    """Reads and checks a rig, by its name or its file. `target` gives a virtual rig another chip."""
    return Bench(load_rig(os.fspath(rig), target))


def read_run(run: str = "last") -> Run:
    """A stored run, by its id, by a start or end of its id, or as `last`."""
    with Store() as store:
        run_id = store.find_run(run).id
        return Run(run_id, tuple(store.results(run_id)))


def run_ids(limit: int = 20) -> list[str]:
    """The ids of the stored runs, newest first."""
    with Store() as store:
        return [run.id for run in store.runs(limit)]


class _Notices(Listener):
    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)


def _check_choices(argument: str, given: Iterable[str], choices: tuple[str, ...]) -> None:
    for choice in given:
        if choice not in choices:
            raise UsageError(f"{argument}: {choice!r} is not one of {', '.join(choices)}.")
