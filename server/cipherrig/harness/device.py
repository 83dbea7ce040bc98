"""The seam for a chip that runs images. harness/board.py is the one over a serial link."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from cipherrig.errors import RigFault
from cipherrig.records.image import Image
from cipherrig.records.rig import Rig
from cipherrig.records.target import Target


class NoReply(RigFault):
    def __init__(self, sequence: int) -> None:
        super().__init__("the board does not answer. Check the link's wiring, link.uart, link.baud and chip.clock_hz.")
        self.sequence = sequence


class Restarted(RigFault):
    def __init__(self, flags: int) -> None:
        self.by_brown_out, self.by_watchdog = bool(flags & 0x04), bool(flags & 0x08)
        cause = "a brown-out. Check its supply" if self.by_brown_out else "the watchdog or a jump to address 0"
        super().__init__(f"the chip restarted after {cause}.")


class UnexpectedBytes(RigFault):
    def __init__(self) -> None:
        super().__init__("the link carries bytes that the harness did not send. Check its wiring and link.baud.")


@dataclass(frozen=True)
class Call:
    entry: int
    arguments: tuple[int, ...] = ()
    input: bytes = b""
    """These bytes are written at the first argument beforehand."""
    output_bytes: int = 0
    """So many bytes are read from the first argument afterwards."""
    repeats: int = 1
    paint: int = 0xA5
    stack_shift: int = 0
    state_bytes: int = 0
    """The routine may change this much of RAM, from its start."""
    wide: "WideCall | None" = None


@dataclass(frozen=True)
class WideCall:
    """What a call with many or long arguments, or with a result, needs besides."""

    widths: tuple[int, ...]
    """The size in bytes of each argument."""
    result_bytes: int
    block_address: int


@dataclass(frozen=True)
class CallReport:
    cycles: int
    """A call that outlasts the timers counts as one cycle more than `Target.max_timed_cycles`."""
    pulse_cycles: int
    """This is `cycles` with those of the harness's `wide_call`."""
    stack_top: int
    """The routine's return address was pushed here."""
    stack_lowest: int
    output: bytes = b""
    returned: int = 0
    broken_guard: int = 0
    moved_stack_pointer: bool = False
    clobbered: str | None = None
    """If a call-saved register changed, this names it and says what to do, to follow "clobbered"."""
    disturbed_timer: bool = False


@dataclass(frozen=True)
class WatchedCall:
    """A call by the simulator's own counters: from a routine's first instruction through its return."""

    cycles: int
    stack_bytes: int


class Simulator(Protocol):
    """A virtual board, as tests, virtual instruments and the profiler steer it. No figure comes from it."""

    rig: Rig
    """The rig as its drivers see it: two ports like any others."""

    def ask(self, line: str) -> list[str]:
        """Sends one of the simulator's own commands."""

    def is_blank(self) -> bool:
        """Says whether its flash is all erased."""

    def watch(self, address: int) -> None:
        """Starts counting the routine at this address."""

    def watched_calls(self) -> list[WatchedCall]: ...

    def watched_cycles(self) -> dict[int, int]: ...


Checks = dict[str, Callable[[], str]]
"""Steps for `doctor`, by name. Each says what it found, or raises RigFault."""


class Device(Protocol):
    rig: Rig
    target: Target
    simulator: Simulator | None
    overhead_cycles: int

    @property
    def configuration(self) -> str | None:
        """The fuses or option bytes, as a result records them."""

    def greet(self) -> None:
        """Does the part of `prepare` that needs no image, and so can overlap the builds."""

    def prepare(self, image: Image) -> None:
        """Makes sure of the chip, its flash and its timer. It does only what has not been done since the last fault."""

    def assume(self, image: Image) -> None:
        """Takes a chip that was given the image by other means."""

    def distrust(self) -> None:
        """Makes the next `prepare` reset the chip and check everything again."""

    def select(self, slot: int) -> None:
        """Sets up that slot's static data, and fills its buffers with junk."""

    def write(self, address: int, content: bytes) -> None: ...

    def read(self, address: int, count: int) -> bytes: ...

    def call(self, call: Call) -> CallReport:
        """Raises NoReply, Restarted or UnexpectedBytes if the routine may have taken the chip out of control."""

    def checks(self, image: Image) -> Checks: ...


def delay_call(image: Image, loops: int) -> Call:
    return Call(image.harness.delay_routine, (loops & 0xFFFF, loops >> 16))
