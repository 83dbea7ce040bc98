"""Finds and reads rig files."""

import os
from pathlib import Path

from cipherrig import paths
from cipherrig.documents import read_toml, suggest, validate
from cipherrig.errors import UsageError
from cipherrig.records.rig import Rig
from cipherrig.records.target import TARGETS


def load_rig(name_or_file: str, target: str | None = None) -> Rig:
    """A name is looked up in the home's `rigs` folder, then among the shipped rigs."""
    named = {path.stem: path for folder in (paths.RIGS, paths.home() / "rigs") for path in folder.glob("*.toml")}
    path = Path(name_or_file) if os.path.isfile(name_or_file) else named.get(name_or_file)  # noqa: PTH113
    if path is None:
        raise UsageError(
            f"{name_or_file!r} is neither a rig file nor the name of a rig."
            + (suggest(Path(name_or_file).stem, named) or f" The names are: {', '.join(sorted(named))}.")
        )
    rig = read_toml(path, Rig)
    return rig if target is None else with_target(rig, target.lower())


def with_target(rig: Rig, target: str) -> Rig:
    if target not in TARGETS:
        raise UsageError(f"--target: {target!r} is not a known chip. Use: {', '.join(TARGETS)}.")
    if target != rig.chip.target and rig.virtual is None:
        raise UsageError(f"--target: {rig.name} holds an {rig.chip.target}. Only a virtual rig can change its chip.")
    if target != rig.chip.target and rig.programmer.bootloader_bytes:
        raise UsageError(f"--target: {rig.name} has a bootloader for its {rig.chip.target}. Use the rig `virtual`.")
    changed = rig.model_dump(exclude_unset=True)
    changed["chip"]["target"] = target
    return validate(changed, Rig, f"{rig.name} with --target {target}")


def private_rig(rig: Rig) -> Rig:
    """A sound virtual rig with this one's chip and cycle limit."""
    virtual = with_target(read_toml(paths.RIGS / "virtual.toml", Rig), rig.chip.target)
    return virtual.model_copy(update={"chip": virtual.chip.model_copy(update={"cycle_limit": rig.chip.cycle_limit})})
