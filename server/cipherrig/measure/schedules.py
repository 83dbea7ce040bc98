"""Makes the flash schedules for `ctr`, by running each implementation's own key setup on a private virtual board."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from cipherrig import cache
from cipherrig.build.harness import Harness, build_harness
from cipherrig.build.image import assemble, check_fit, pack
from cipherrig.build.unit import Unit
from cipherrig.errors import ImplementationFault
from cipherrig.measure.bench import attempt, preloaded_board
from cipherrig.measure.events import Listener
from cipherrig.measure.session import Session
from cipherrig.measure.tasks import Task
from cipherrig.measure.trials import all_keys
from cipherrig.records.image import Image, Slot
from cipherrig.records.primitive import Cipher
from cipherrig.records.rig import Rig
from cipherrig.rig.board import Board
from cipherrig.rig.description import private_rig


def add_flash_schedules(tasks: Sequence[Task], rig: Rig, pool: Executor) -> list[Task]:
    """Returns the tasks with each `ctr` unit completed, or with the fault of its key setup."""
    done = list(tasks)
    missing = {
        number: task.expander
        for number, task in enumerate(tasks)
        if task.expander and not cache.locate("schedules", _cache_key(task)).is_dir()
    }
    if missing:
        private = private_rig(rig)
        for number, fault in _expand(tasks, missing, private, build_harness(private), pool).items():
            done[number] = replace(tasks[number], unit=None, witness=None, expander=None, fault=fault)
    return [_completed(task) for task in done]


def _expand(
    tasks: Sequence[Task], missing: dict[int, Unit], rig: Rig, harness: Harness, pool: Executor
) -> dict[int, ImplementationFault]:
    faults = {}
    sandboxed = any(unit.objects.toolchain.sandboxed for unit in missing.values())
    for number, unit in missing.items():
        try:
            check_fit(harness, [unit])
        except ImplementationFault as fault:
            faults[number] = fault
    numbers = [number for number in missing if number not in faults]
    for members in pack(harness, [[missing[number]] for number in numbers]):
        image = assemble(harness, [missing[numbers[member]] for member in members], pool)
        with preloaded_board(rig, image, sandboxed) as (_, board):
            for member, slot in zip(members, image.slots, strict=True):
                try:
                    _expand_keys(tasks[numbers[member]], board, image, slot)
                except ImplementationFault as fault:
                    faults[numbers[member]] = fault
    return faults


def _expand_keys(task: Task, board: Board, image: Image, slot: Slot) -> None:
    manifest = task.implementation.manifest
    size = manifest.schedule_bytes if manifest.flash_schedule_bytes is None else manifest.flash_schedule_bytes

    def fill(folder: Path) -> None:
        session = Session(board, slot, check_registers=False)
        for number, key in enumerate(_keys(task)):
            session.set_key(key)
            (folder / str(number)).write_bytes(session.read("schedule", size or 0))

    attempt(board, image, lambda: cache.entry("schedules", _cache_key(task), fill), Listener())


def _completed(task: Task) -> Task:
    if not (task.unit and task.expander):
        return task
    folder = cache.locate("schedules", _cache_key(task))
    schedules = {key: (folder / str(number)).read_bytes() for number, key in enumerate(_keys(task))}
    return replace(task, unit=replace(task.unit, flash_schedules=schedules))


def _keys(task: Task) -> list[bytes]:
    assert isinstance(task.implementation.primitive, Cipher)
    return all_keys(task.implementation.primitive)


def _cache_key(task: Task) -> object:
    assert task.expander
    return task.expander.folder.name, task.expander.plan, _keys(task)
