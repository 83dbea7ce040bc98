"""Finds where the cycles go. This alone reads the simulator's counters, so it needs a virtual board."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from cipherrig.build.elf import read_elf
from cipherrig.build.source_map import Place, locate, source_files
from cipherrig.errors import ImplementationFault
from cipherrig.measure.bench import attempt, preloaded_board
from cipherrig.measure.events import Listener
from cipherrig.measure.figures import measure_task
from cipherrig.measure.hashes import digest_on_board
from cipherrig.measure.session import Answer, Session
from cipherrig.measure.single import build_single
from cipherrig.measure.tasks import Options, Task
from cipherrig.measure.trials import seeded_bytes
from cipherrig.records.image import Image
from cipherrig.records.implementation import Implementation
from cipherrig.records.profile import Line, OperationProfile, Profile, Share
from cipherrig.records.rig import Rig


@dataclass(frozen=True)
class _Trace:
    operation: str
    measured_cycles: int
    calls: int
    cycles_at: Counter[int]
    """By byte address in the image."""


def profile(implementation: Implementation, rig: Rig, options: Options, message_bytes: int) -> Profile:
    """Verifies the first of `options.scenarios` that is served, and profiles each operation's slowest call.

    A hash has one operation: digesting a message of `message_bytes`.
    """
    task, image = build_single(implementation, rig, options)
    assert task.unit
    try:
        traces = _trace(task, image, rig, options, message_bytes)
    except ImplementationFault as fault:
        raise ImplementationFault(f"{implementation.name}: {fault}") from None
    operation, routine = next(iter(task.unit.plan.routines.items()))
    start = image.slots[0].entries[operation] - read_elf(task.unit.elf_path).symbols[routine.symbol]
    addresses = sorted({address - start for trace in traces for address in trace.cycles_at})
    places = locate(implementation, options.convention, task.unit, addresses)
    in_image = {start + address: place for address, place in places.items()}
    return Profile(
        implementation=implementation.name,
        scenario=task.scenario,
        convention=options.convention,
        target=rig.chip.target,
        operations=tuple(_sum_up(trace, in_image, source_files(implementation)) for trace in traces),
    )


def _trace(task: Task, image: Image, rig: Rig, options: Options, message_bytes: int) -> list[_Trace]:
    traces: list[_Trace] = []
    with preloaded_board(rig, image, options.toolchain.sandboxed) as (simulator, board):

        class WatchedSession(Session):
            def call(self, operation: str, data: bytes = b"", repeats: int = 1, **values: int) -> Answer:
                simulator.watch(self.slot.entries[operation])
                answer = super().call(operation, data, repeats, **values)
                # A chip with a short timer makes the same call several times.
                passes = len(simulator.watched_calls())
                cycles_at = {address: cycles // passes for address, cycles in simulator.watched_cycles().items()}
                traces.append(_Trace(operation, answer.cycles, 1, Counter(cycles_at)))
                return answer

        def work() -> list[_Trace]:
            if task.scenario != "hash":
                figures = measure_task(task, image.slots, board, options, WatchedSession)
                slowest_last = sorted(traces, key=lambda trace: trace.measured_cycles)
                slowest = {trace.operation: trace for trace in slowest_last}
                return [slowest[operation] for operation in figures["operations"]]
            measure_task(task, image.slots, board, options)
            traces.clear()
            session = WatchedSession(board, image.slots[0], check_registers=False)
            cycles = digest_on_board(session, seeded_bytes(message_bytes, "message")).cycles
            return [_Trace(str(message_bytes), cycles, len(traces), sum((t.cycles_at for t in traces), Counter()))]

        return attempt(board, image, work, Listener())


def _sum_up(trace: _Trace, places: Mapping[int, Place], files: Mapping[str, bytes]) -> OperationProfile:
    functions: Counter[str] = Counter()
    macros: Counter[str] = Counter()
    lines: Counter[tuple[str, int]] = Counter()
    own: Counter[tuple[str, int]] = Counter()
    for address, cycles in sorted(trace.cycles_at.items()):
        frames = places[address].frames
        functions[places[address].function] += cycles
        # A recursive macro is in the frames more than once, and counts once.
        macros.update(dict.fromkeys((frame.scope for frame in frames if frame.scope), cycles))
        lines.update(dict.fromkeys(((frame.file, frame.line) for frame in frames), cycles))
        own[frames[-1].file, frames[-1].line] += cycles
    texts = {file: files.get(file, b"").decode("utf-8-sig", errors="replace").split("\n") for file, _ in lines}
    return OperationProfile(
        operation=trace.operation,
        measured_cycles=trace.measured_cycles,
        calls=trace.calls,
        cycles=trace.cycles_at.total(),
        functions=tuple(Share(name=name, cycles=cycles) for name, cycles in functions.most_common()),
        macros=tuple(Share(name=name, cycles=cycles) for name, cycles in macros.most_common()),
        lines=tuple(
            Line(
                file=file.removeprefix("source/"),
                line=line,
                text=" ".join("".join(texts[file][line - 1 : line]).split()),
                cycles=cycles,
                own_cycles=own[file, line],
            )
            for (file, line), cycles in lines.most_common()
        ),
    )
