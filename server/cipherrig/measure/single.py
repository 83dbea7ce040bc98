"""One implementation on the board, to be called at will."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cipherrig.build.image import assemble
from cipherrig.build.plan import HASH_LENGTHS
from cipherrig.errors import DoesNotFit, ImplementationFault, UsageError
from cipherrig.measure.bench import attempt, open_board
from cipherrig.measure.events import Listener
from cipherrig.measure.hashes import digest_on_board
from cipherrig.measure.pipeline import start_building, worker_pool
from cipherrig.measure.session import Session
from cipherrig.measure.tasks import Options, Task, compile_implementation
from cipherrig.records.image import Image
from cipherrig.records.implementation import Implementation
from cipherrig.records.primitive import Hash
from cipherrig.records.rig import Rig
from cipherrig.rig.board import Board

Direction = Literal["encrypt", "decrypt", "hash"]

CALLABLE = Options(scenarios=("block", "batch", "cbc", "hash"))


@dataclass(frozen=True)
class Loaded:
    task: Task
    image: Image
    """Its first slots are the task's units."""
    board: Board


def build_single(implementation: Implementation, rig: Rig, options: Options, needs: str = "") -> tuple[Task, Image]:
    """Builds the first of `options.scenarios` that the implementation serves, with the operation `needs` if given."""
    with worker_pool() as pool:
        harness, tasks = start_building([implementation], rig, options, pool, Listener())()
        for task in tasks:
            if task.unit and not task.fault and needs in ("", *task.unit.plan.routines):
                return task, assemble(harness, task.units, pool)
    for task in tasks:
        if task.fault:
            kind = DoesNotFit if isinstance(task.fault, DoesNotFit) else ImplementationFault
            raise kind(f"{implementation.name}: {task.fault}")
    if tasks:
        raise UsageError(f"{implementation.name} does not {needs}.")
    raise UsageError(f"{implementation.name} serves none of: {', '.join(options.scenarios)} ({options.convention}).")


@contextlib.contextmanager
def load_single(
    implementation: Implementation, rig: Rig, options: Options, listener: Listener, needs: str = ""
) -> Iterator[Loaded]:
    task, image = build_single(implementation, rig, options, needs)
    with open_board(rig, listener) as board:
        attempt(board, image, lambda: None, listener)
        yield Loaded(task, image, board)


def compute(
    implementation: Implementation, direction: Direction, key: bytes, data: bytes, rig: Rig, listener: Listener
) -> bytes:
    """One block or one digest, as the board gives it. Nothing compares it with a model."""
    if implementation.sources.is_felics:
        implementation, _ = compile_implementation(implementation, rig.target, CALLABLE)
    _check_request(implementation, direction, key, data)
    with load_single(implementation, rig, CALLABLE, listener, "" if direction == "hash" else direction) as loaded:

        def work() -> bytes:
            session = Session(loaded.board, loaded.image.slots[0], check_registers=True)
            if direction == "hash":
                return digest_on_board(session, data).output
            session.set_key(key)
            if direction == "decrypt" and "setup_decrypt" in session.plan.routines:
                session.set_key(key, "setup_decrypt")
            blocks = session.plan.blocks or 1
            if "iv" in session.plan.buffers:
                # With a zero IV, the first block of CBC is the cipher alone.
                session.write("iv", bytes(len(data)))
                blocks = implementation.manifest.cbc_step_blocks
            return session.call(direction, data * blocks, blocks=blocks).output[: len(data)]

        return attempt(loaded.board, loaded.image, work, listener)


def _check_request(implementation: Implementation, direction: Direction, key: bytes, data: bytes) -> None:
    name, primitive = implementation.name, implementation.primitive
    if not implementation.manifest.standard:
        raise UsageError(f"{name} has a non-standard bit order, so it cannot compute a standard block.")
    if isinstance(primitive, Hash):
        if direction != "hash":
            raise UsageError(f"{name} is a hash. Use --hash.")
        if len(data) > max(HASH_LENGTHS):
            raise UsageError(f"--hash: the message has {len(data)} bytes, over the limit of {max(HASH_LENGTHS)}.")
    elif direction == "hash":
        raise UsageError(f"{name} is a cipher. Use --key with --encrypt or --decrypt.")
    else:
        for option, value, size in ("key", key, primitive.key_bytes), (direction, data, primitive.block_bytes):
            if len(value) != size:
                raise UsageError(f"--{option} has {len(value)} bytes, but {primitive.name} takes {size}.")
