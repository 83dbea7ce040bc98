"""Measures one task on a prepared board, and writes results up."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

from cipherrig import __version__
from cipherrig.build import felics
from cipherrig.build.objects import recorded_flags
from cipherrig.build.sources import to_archive
from cipherrig.measure.advice import advising, advising_on_crashes
from cipherrig.measure.ciphers import board_oracle, make_trials, run_trials
from cipherrig.measure.hashes import run_hash
from cipherrig.measure.session import Session
from cipherrig.measure.tasks import Options, Task
from cipherrig.records.image import HARNESS_VERSION, Slot
from cipherrig.records.primitive import Hash
from cipherrig.records.result import Footprint, Provenance, Result, Status
from cipherrig.records.rig import Rig
from cipherrig.rig.board import Board

Figures = dict[str, Any]
"""Fields of a `Result`."""


def measure_task(
    task: Task, slots: Sequence[Slot], board: Board, options: Options, session_type: type[Session] = Session
) -> Figures:
    """`slots` are those of `task.units`."""
    primitive, manifest, unit = task.implementation.primitive, task.implementation.manifest, task.unit
    assert unit
    plan, check_registers = unit.plan, options.convention == "callable"
    if isinstance(primitive, Hash):
        session = session_type(board, slots[0], check_registers)
        tally = run_hash(session, primitive)
        checks = ["model" if primitive.digest else "whole against pieces"]
    else:
        with advising(task.implementation, board, slots[-1]):
            oracle = primitive.encrypt or board_oracle(Session(board, slots[-1], check_registers), primitive, manifest)
            trials = make_trials(primitive, manifest, task.scenario, plan.blocks or 1, oracle)
            session = session_type(board, slots[0], check_registers)
            with advising_on_crashes(task.scenario):
                tally = run_trials(session, trials, primitive.block_bytes)
        checks = ["model"] if primitive.encrypt else ["own block routine"] if task.witness else []
        checks += ["round trip"] if "decrypt" in plan.routines else []
    session.check_stray_writes()

    # One flash schedule counts as code.
    schedule_bytes = len(next(iter(unit.flash_schedules.values()), b""))
    operations, stack = tally.most(), session.stack_bytes
    return {
        "operations": operations,
        "operations_min": tally.least(),
        "cycles": sum(operations.values()),
        "blocks": plan.blocks,
        "constant_cycles": operations == tally.least(),
        "code_bytes": unit.sizes.code_bytes + schedule_bytes,
        "padding_bytes": unit.sizes.padding_bytes,
        "ram_bytes": plan.counted_bytes + unit.sizes.static_bytes,
        "stack_bytes": max(stack.values()),
        "operation_code_bytes": {name: size + schedule_bytes for name, size in unit.operation_code_bytes.items()},
        "encrypt_only": unit.encrypt_only
        and Footprint(
            code_bytes=unit.encrypt_only.code_bytes + schedule_bytes,
            ram_bytes=plan.counted_bytes + unit.encrypt_only.static_bytes,
            stack_bytes=max(stack.get("setup", 0), stack["encrypt"]),
        ),
        "checks": ("known answers", *checks),
        "notes": tally.variations() + felics.unranked_reasons(task.implementation),
    }


def write_up(
    task: Task, rig: Rig, options: Options, board: Board | None, status: Status, fields: Figures
) -> tuple[Result, dict[str, bytes]]:
    """Returns the result, and its artifacts by hash."""
    implementation = task.implementation
    contents = {"sources": to_archive(implementation.sources), "log": task.log.encode()}
    if task.unit:
        contents["elf"] = task.unit.elf_path.read_bytes()
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    provenance = Provenance(
        origin=implementation.origin,
        source_hash=hashes["sources"],
        compiler=options.toolchain.version,
        compiler_path=options.toolchain.compiler if "/" in options.toolchain.compiler else None,
        flags=" ".join(recorded_flags(implementation, options.toolchain)),
        cipherrig_version=__version__,
        harness_version=HARNESS_VERSION,
        clock_hz=rig.chip.clock_hz,
        chip_variant=rig.chip.variant,
        supply_volts=rig.chip.supply_volts,
        fuses=str(board.fuses) if board and board.fuses else None,
        timer_overhead_cycles=board.overhead_cycles if board and status == "passed" else None,
        image_hash=task.unit.image_hash if task.unit else None,
        artifacts=hashes,
    )
    result = Result(
        implementation=implementation.name,
        primitive=implementation.primitive.name,
        kind=implementation.kind,
        scenario=task.scenario,
        convention=options.convention,
        target=rig.chip.target,
        board=rig.name,
        simulated=rig.is_simulated,
        standard=implementation.manifest.standard,
        status=status,
        block_bytes=implementation.primitive.block_bytes,
        measured_at=int(time.time()),
        provenance=provenance,
        **fields,
    )
    return result, {hashes[name]: content for name, content in contents.items()}
