"""Checks that code works wherever its buffers lie. Code that never carries into a pointer's high byte is faster."""

from collections.abc import Callable

from cipherrig.errors import ImplementationFault
from cipherrig.measure.session import Derailed, Session

_FINDING = (
    "goes wrong when a buffer is at an odd address or crosses a multiple of 256. "
    "Buffers have no alignment, so carry into the high byte of each pointer."
)


def check_across_pages(session: Session, work: Callable[[Session], object]) -> None:
    """Does `work`, which raises on a wrong answer, with the buffers moved. No figure comes of it."""
    moved = session.slot.across_pages
    if moved and session.leaves_room_for(moved):
        try:
            work(Session(session.board, moved, check_registers=False))
        except Derailed as fault:
            raise type(fault)(f"{_FINDING} With the buffers moved, {fault}") from None
        except ImplementationFault:
            raise ImplementationFault(_FINDING) from None
