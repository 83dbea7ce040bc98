"""Opens a rig. This is the only place where measuring meets the question of whether a board is virtual."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from cipherrig.errors import RigFault
from cipherrig.measure.events import Listener
from cipherrig.measure.session import Derailed, Talkative
from cipherrig.records.image import Image
from cipherrig.records.rig import Rig
from cipherrig.rig.board import Board
from cipherrig.rig.lock import lock_board
from cipherrig.virtual.board import VirtualBoard

RETRIES = 2

Value = TypeVar("Value")


class BoardLost(RigFault):
    """The board could not be brought into a known state, so nothing more can be measured on it."""


@contextlib.contextmanager
def open_board(rig: Rig, listener: Listener, sandboxed: bool = False) -> Iterator[Board]:
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(lock_board(rig, listener.notice))
        wired = stack.enter_context(VirtualBoard(rig, sandboxed=sandboxed)).rig if rig.virtual else rig
        yield stack.enter_context(contextlib.closing(Board(wired, lock, listener.flash_write)))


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
        except RigFault as fault:
            board.distrust()
            if retries == RETRIES:
                raise (BoardLost if in_doubt else RigFault)(str(fault)) from None
            retries += 1
            listener.notice(f"{board.rig.name}: {str(fault).splitlines()[0]} Retry {retries} of {RETRIES}.")
