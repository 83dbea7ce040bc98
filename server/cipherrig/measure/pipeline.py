"""From implementations to results: build, pack, flash, verify and measure."""

import contextlib
import functools
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

from cipherrig.build.harness import Harness, build_harness
from cipherrig.build.image import assemble, check_fit, pack
from cipherrig.errors import DoesNotFit, ImplementationFault, RigFault
from cipherrig.measure.bench import Bench, BoardLost, attempt, open_bench, require_energy
from cipherrig.measure.events import Listener
from cipherrig.measure.figures import Figures, measure_task, write_up
from cipherrig.measure.schedules import add_flash_schedules
from cipherrig.measure.session import Session
from cipherrig.measure.tasks import Options, Task, build_tasks
from cipherrig.records.image import Image, Slot
from cipherrig.records.implementation import Implementation
from cipherrig.records.result import Status
from cipherrig.records.rig import Rig
from cipherrig.records.target import ATMEGA128

Verdict = Figures | ImplementationFault | RigFault


def measure(implementations: Sequence[Implementation], rig: Rig, options: Options, listener: Listener) -> None:
    """Gives the listener one result for each implementation and scenario. A rig fault becomes `error` results."""
    roles = require_energy(rig) if options.energy else ()
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(worker_pool())
        finish_building = start_building(implementations, rig, options, pool, listener)
        bench, lost = None, None
        try:
            bench = stack.enter_context(open_bench(rig, listener, options.toolchain.sandboxed, roles))
            _greet(bench, listener)
        except RigFault as fault:
            lost = fault
        harness, tasks = finish_building()

        left, board = dict(enumerate(tasks)), bench.board if bench else None

        def conclude(position: int, verdict: Verdict) -> None:
            task = left.pop(position)
            # What fits the largest RAM and not a smaller chip is no fault of its author's.
            if isinstance(verdict, DoesNotFit) and rig.target.ram_bytes < ATMEGA128.ram_bytes:
                listener.notice(f"{task.implementation.name}: {task.scenario} is passed over, as it {verdict}")
            else:
                listener.result(position, *write_up(task, rig, options, board, *_status(verdict, rig)))
            listener.progress("measuring", len(tasks) - len(left), len(tasks))

        for position, task in enumerate(tasks):
            if task.fault:
                conclude(position, task.fault)
        try:
            if bench and not lost:
                for position, verdict in _measure_packed(dict(left), harness, bench, options, pool, listener):
                    conclude(position, verdict)
        except BoardLost as fault:
            lost = fault
        for position in list(left) if lost else ():
            conclude(position, RigFault(lost))


@contextlib.contextmanager
def worker_pool() -> Iterator[Executor]:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def start_building(
    implementations: Sequence[Implementation], rig: Rig, options: Options, pool: Executor, listener: Listener
) -> Callable[[], tuple[Harness, list[Task]]]:
    """Builds in the background. The function that it returns waits, and gives the tasks in the order asked for."""
    pending_harness = pool.submit(build_harness, rig)
    pending = [pool.submit(build_tasks, implementation, rig.target, options) for implementation in implementations]

    def finish() -> tuple[Harness, list[Task]]:
        harness = pending_harness.result()
        tasks = []
        for done, future in enumerate(pending):
            listener.progress("building", done, len(pending))
            built, notices = future.result()
            tasks += built
            for notice in notices:
                listener.notice(notice)
        return harness, [_fitted(task, harness) for task in add_flash_schedules(tasks, rig, pool)]

    return finish


def _greet(bench: Bench, listener: Listener) -> None:
    """Instruments come first, as one may power the board. A missing calibration then costs no flash write."""
    if bench.kit:
        from cipherrig.measure.energy.calibration import current_calibration

        for driver in bench.kit.drivers.values():
            driver.describe()
        current_calibration(bench.kit)
    attempt(bench.board, None, lambda: None, listener)


def _fitted(task: Task, harness: Harness) -> Task:
    try:
        check_fit(harness, task.units)
    except DoesNotFit as fault:
        return replace(task, fault=fault)
    return task


def _measure_packed(
    tasks: dict[int, Task], harness: Harness, bench: Bench, options: Options, pool: Executor, listener: Listener
) -> Iterator[tuple[int, Verdict]]:
    """What fails among other implementations is measured again without them, before its author is blamed."""
    suspects: dict[int, Task] = {}
    positions = list(tasks)
    for members in pack(harness, [task.units for task in tasks.values()]):
        in_image = {positions[member]: tasks[positions[member]] for member in members}
        alone = len({id(task.implementation) for task in in_image.values()}) == 1
        for position, verdict in _measure_image(in_image, harness, bench, options, pool, listener):
            if isinstance(verdict, ImplementationFault) and not isinstance(verdict, DoesNotFit) and not alone:
                suspects[position] = tasks[position]
            else:
                yield position, verdict
    for _, own in itertools.groupby(sorted(suspects), key=lambda position: id(tasks[position].implementation)):
        bench.board.distrust()
        yield from _measure_packed(
            {position: tasks[position] for position in own}, harness, bench, options, pool, listener
        )


def _measure_image(
    tasks: dict[int, Task], harness: Harness, bench: Bench, options: Options, pool: Executor, listener: Listener
) -> Iterator[tuple[int, Verdict]]:
    try:
        image = assemble(harness, [unit for task in tasks.values() for unit in task.units], pool)
    except ImplementationFault as fault:
        yield from ((position, fault) for position in tasks)
        return
    slots = iter(image.slots)
    for position, task in tasks.items():
        work = functools.partial(
            _measure_one, task, image, [next(slots) for _ in task.units], bench, options, Counter()
        )
        verdict: Verdict
        try:
            verdict = attempt(bench.board, image, work, listener)
        except BoardLost:
            raise
        except (ImplementationFault, RigFault) as fault:
            verdict = fault
        yield position, verdict


def _measure_one(
    task: Task, image: Image, slots: Sequence[Slot], bench: Bench, options: Options, rejected: Counter[str]
) -> Figures:
    """`rejected` counts captures over all attempts at the task."""
    figures = measure_task(task, slots, bench.board, options)
    if bench.kit:
        from cipherrig.measure.energy.figure import measure_energy

        session = Session(bench.board, slots[0], check_registers=options.convention == "callable")
        figures["energy"] = measure_energy(bench.kit, task, image, session, rejected)
    return figures


def _status(verdict: Verdict, rig: Rig) -> tuple[Status, Figures]:
    if isinstance(verdict, ImplementationFault):
        return "failed", {"message": str(verdict)}
    if isinstance(verdict, RigFault):
        return "error", {"message": f"{rig.name}: {verdict}"}
    return "passed", verdict
