"""Opens a rig. Only here and in kit.py does measuring meet the question of whether a rig is virtual."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cipherrig.errors import RigFault, UsageError
from cipherrig.measure.events import Listener
from cipherrig.measure.session import Derailed, Talkative
from cipherrig.records.image import Image
from cipherrig.records.instruments import Role
from cipherrig.records.rig import Rig
from cipherrig.rig.board import Board
from cipherrig.rig.lock import lock_board
from cipherrig.rig.timer import TIMERS
from cipherrig.virtual.board import VirtualBoard

if TYPE_CHECKING:
    from cipherrig.measure.kit import Kit

RETRIES = 2
_METER_LOOP_S = 0.05

Value = TypeVar("Value")


class BoardLost(RigFault):
    """The board or an instrument could not be brought into a known state, so nothing more can be measured."""


@dataclass(frozen=True)
class Bench:
    board: Board
    kit: "Kit | None"


def require_energy(rig: Rig) -> tuple[Role, ...]:
    """Returns the instruments that take part."""
    if rig.instruments is None:
        raise UsageError(
            f"{rig.name} has no instrument to measure energy with. Try --rig virtual-scope, "
            "or add [instruments] to the rig file."
        )
    if not rig.gives_joules:
        raise UsageError(
            f"{rig.name} gives traces but no joules: a ChipWhisperer's input is AC-coupled, so it cannot see the "
            "current's level. Add [instruments.meter] to the rig file."
        )
    if rig.instruments.meter and TIMERS[rig.target.timer].most_cycles < _METER_LOOP_S * rig.chip.clock_hz:
        raise UsageError(f"an {rig.chip.target} cannot time a loop that is long enough for a meter. Use a scope.")
    return rig.instruments.roles


@contextlib.contextmanager
def open_bench(
    rig: Rig, listener: Listener, sandboxed: bool = False, roles: Sequence[Role] = (), log: Path | None = None
) -> Iterator[Bench]:
    """The board, and the instruments in `roles`. Their traffic goes to `log`."""
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(lock_board(rig, listener.notice))
        virtual = stack.enter_context(VirtualBoard(rig, sandboxed=sandboxed)) if rig.virtual else None
        board = Board(virtual.rig if virtual else rig, lock, listener.flash_write)
        stack.callback(board.close)
        kit = None
        if roles:
            from cipherrig.measure.kit import open_kit  # Late, as it brings numpy.

            kit = stack.enter_context(open_kit(rig, roles, virtual, log))
        yield Bench(board, kit)


@contextlib.contextmanager
def open_board(rig: Rig, listener: Listener, sandboxed: bool = False) -> Iterator[Board]:
    with open_bench(rig, listener, sandboxed) as bench:
        yield bench.board


@contextlib.contextmanager
def preloaded_board(rig: Rig, image: Image, sandboxed: bool) -> Iterator[tuple[VirtualBoard, Board]]:
    """A private virtual board that starts with the image in its flash, and so needs no programmer."""
    with tempfile.TemporaryDirectory(prefix="cipherrig-") as folder:
        flash_file = Path(folder) / "flash"
        flash_file.write_bytes(image.content)
        with VirtualBoard(rig, flash_file, sandboxed) as virtual, contextlib.closing(Board(virtual.rig)) as board:
            board.assume(image)
            yield virtual, board


def attempt(board: Board, image: Image | None, work: Callable[[], Value], listener: Listener) -> Value:
    """Does `work` on a board that holds `image`, and retries after rig faults.

    When the code under test takes the board out of control, the board is reset and self-tested. Only if it passes
    does the fault stand as the implementation's.
    """
    prepare = functools.partial(board.prepare, image) if image else board.greet
    talked = False
    retries = 0
    while True:
        in_doubt = True
        try:
            prepare()
            in_doubt = False
            try:
                return work()
            except Derailed as derailed:
                in_doubt = True
                board.distrust()
                prepare()
                # One stray byte can be noise on the line. Twice is the code's doing.
                if talked or not isinstance(derailed, Talkative):
                    raise
                talked = True
        except BoardLost:
            raise
        except RigFault as fault:
            board.distrust()
            if retries == RETRIES:
                raise (BoardLost if in_doubt else RigFault)(str(fault)) from None
            retries += 1
            listener.notice(f"{board.rig.name}: {str(fault).splitlines()[0]} Retry {retries} of {RETRIES}.")
