"""Builds and measures a stored result again, from what was stored with it."""

import itertools
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from cipherrig.build.catalog import load_sources
from cipherrig.build.model import with_model
from cipherrig.build.sources import from_archive
from cipherrig.build.toolchain import Toolchain
from cipherrig.errors import RigFault, UsageError
from cipherrig.measure.events import Listener
from cipherrig.measure.pipeline import measure
from cipherrig.measure.recording import Recorder
from cipherrig.measure.tasks import Options
from cipherrig.records.base import Record
from cipherrig.records.result import Result
from cipherrig.records.rig import Rig
from cipherrig.store.results import Store

_FIGURES = ("status", "blocks", "code_bytes", "padding_bytes", "ram_bytes", "stack_bytes")
_CONDITIONS = ("compiler", "flags", "cipherrig_version", "harness_version")

Change = tuple[str | int | bool | None, str | int | bool | None]
"""The stored value and the new one."""


class Reproduction(Record):
    stored: Result
    again: Result
    image_matches: bool
    figures_match: bool
    changed_figures: dict[str, Change]
    changed_conditions: dict[str, Change]
    """What may explain a difference."""


@dataclass(frozen=True)
class _StoredToolchain(Toolchain):
    """Has a result's flags, whatever today's defaults are, and finds nothing in the cache."""

    stored_flags: tuple[str, ...] = ()
    nonce: str = field(default_factory=secrets.token_hex)

    @property
    def flags(self) -> tuple[str, ...]:
        return self.stored_flags

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return *super().fingerprint, self.nonce


class _Unstored(Recorder):
    """Counts flash writes, but keeps old sources from becoming the newest result of their series."""

    again: Result | None = None

    def result(self, position: int, result: Result, artifacts: Mapping[str, bytes]) -> None:
        self.again = result


def reproduce(
    store: Store, stored: Result, rig: Rig, toolchain: Toolchain, run_model: bool, listener: Listener
) -> Reproduction:
    """Only the compiler of `toolchain`, and whether it is sandboxed, count."""
    provenance = stored.provenance
    archive = store.artifact(provenance.artifacts.get("sources", ""))
    if archive is None or not (sources := from_archive(archive)).files:
        raise UsageError(f"Result {stored.id} has no stored sources.")
    implementation = load_sources(
        sources, stored.implementation.partition("/")[2], provenance.origin, f"result {stored.id}"
    )
    # The defines come last, and the stored manifest adds them again.
    flags = tuple(itertools.takewhile(lambda flag: not flag.startswith("-D"), provenance.flags.split()))
    pinned = _StoredToolchain(toolchain.compiler, stored.optimisation, toolchain.sandboxed, flags)
    recorder = _Unstored(store, rig, None, listener)
    implementation = with_model(implementation) if run_model else implementation
    measure([implementation], rig, Options((stored.scenario,), stored.convention, pinned), recorder)
    if (again := recorder.again) is None:
        raise UsageError(f"Result {stored.id} cannot be measured on {rig.name}.")
    if again.status == "error":
        raise RigFault(again.message)
    if again.status != stored.status and implementation.manifest.model and not run_model:
        listener.notice(f"Result {stored.id} has a Python model, which was not run. --run-model runs it.")
    figures = _changes(_figures(stored), _figures(again))
    return Reproduction(
        stored=stored,
        again=again,
        image_matches=provenance.image_hash == again.provenance.image_hash,
        figures_match=not figures,
        changed_figures=figures,
        changed_conditions=_changes(_conditions(stored), _conditions(again)),
    )


def _figures(result: Result) -> dict[str, str | int | None]:
    return {
        **{name: getattr(result, name) for name in _FIGURES},
        **{f"{name} cycles": count for name, count in result.operations.items()},
        **{f"least {name} cycles": n for name, n in result.operations_min.items() if not result.constant_cycles},
    }


def _conditions(result: Result) -> dict[str, str | int | None]:
    return {name: getattr(result.provenance, name) for name in _CONDITIONS} | {"simulated": result.simulated}


def _changes(old: Mapping[str, str | int | None], new: Mapping[str, str | int | None]) -> dict[str, Change]:
    return {name: (old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name)}
