"""A chip with its programmer and link, brought into a known state: the right chip, holding the right image,
with a timer that counts right."""

import binascii
import time
from collections.abc import Callable

from cipherrig.errors import RigFault
from cipherrig.records.image import HARNESS_VERSION, Image
from cipherrig.records.rig import Rig
from cipherrig.rig.fuses import fuse_problems
from cipherrig.rig.harness import Call, HarnessClient, Identity, Outcome
from cipherrig.rig.link import Link, Silence
from cipherrig.rig.programmer import Fuses, Programmer
from cipherrig.rig.timer import TIMERS, TimerDisturbed, TimerOverflow

CALL_CYCLES = 3
"""Added to every routine for its call, as Bao et al. and FELICS count."""

_SELF_TEST_LOOPS = (1, 100, 11_000)  # The last one wraps a 16-bit timer.
_CLOCK_CHECK_S = 2.0
MOST_CLOCK_ERROR = 0.03


class Board:
    """`on_write` is told the size of each flash write before it starts."""

    def __init__(self, rig: Rig, lock: int | None = None, on_write: Callable[[int], None] = lambda _: None) -> None:
        self.rig = rig
        self.programmer = Programmer(rig, lock)
        self.link = Link(rig.link)
        self.harness = HarnessClient(rig, self.link)
        self.timer = TIMERS[rig.target.timer]
        self.fuses: Fuses | None = None
        self.overhead_cycles = 0
        self._on_write = on_write
        self._checked = False
        self._clock_checked = not rig.chip.check_clock
        self._identity: Identity | None = None
        self._verified: Image | None = None
        """The last image that flash was seen to hold."""
        self._ready: Image | None = None

    def prepare(self, image: Image) -> None:
        """Does only what has not been done since the last fault."""
        if self._ready is image:
            return
        self._ready = None
        self.greet()
        self.load(image)
        self.check_timer(image)
        if not self._clock_checked:
            self.check_clock(image)
        self._ready = image

    def close(self) -> None:
        self.link.close()

    def assume(self, image: Image) -> None:
        """For a chip that was given the image by other means: spares the programmer's first visit."""
        self._verified = image
        self._identity = self._identify()
        self._checked = True

    def distrust(self) -> None:
        """Makes the next `prepare` reset the chip and check everything again."""
        self._checked, self._ready = False, None

    def greet(self) -> None:
        """The part of `prepare` that needs no image, and so can overlap the builds."""
        if not self._checked:
            self.read_chip()
            self.check_fuses()
            # A blank chip never answers, so wait long only for one that should.
            self._identity = self._identify() if self._verified else self.harness.identify(self.rig.link.boot_s)
            self._checked = True

    def read_chip(self) -> None:
        self.link.close()
        self.fuses = self.programmer.read_chip()

    def check_fuses(self) -> None:
        lines = []
        for problem in fuse_problems(self.fuses, self.rig.chip) if self.fuses else ():
            lines.append(problem.text)
            if problem.memory:
                lines.append(f"Change it once with: {self.programmer.fuse_command(problem.memory, problem.value)}")
        if lines:
            raise RigFault("\n".join(lines))

    def load(self, image: Image) -> None:
        """Writes flash unless the board shows that it holds the image already."""
        if not self._holds(image):
            self.link.close()
            self._verified = self._identity = None
            self._on_write(len(image.content))
            self.programmer.write(image.content)
            self._verified = image
            self._identity = self._identify()
            if not self._holds(image):
                raise RigFault(
                    "the board on the link does not run the image that was just written. "
                    "Check that link.port and the programmer lead to the same board."
                )
        self._verified = image

    def check_timer(self, image: Image) -> None:
        """Calibrates on an empty routine, then times routines of known length."""
        empty_cycles = self.rig.target.ret_cycles + CALL_CYCLES
        try:
            self.overhead_cycles = 0
            self.overhead_cycles = self.cycles(self.harness.timed(Call(image.empty_routine))) - empty_cycles
            for loops in _SELF_TEST_LOOPS:
                counted, expected = self.cycles(self._delay(image, loops)), empty_cycles + 6 * loops - 1
                if counted != expected:
                    raise RigFault(f"the timer counted {counted} cycles for a routine of {expected}. Replace the chip.")
        except (TimerDisturbed, TimerOverflow):
            raise RigFault("the chip's timers disagree on a routine of known length. Replace the chip.") from None

    def check_clock(self, image: Image) -> float:
        """Returns the clock rate by the host's clock. The difference of two delays leaves the link's latency out."""
        stated_hz = self.rig.chip.clock_hz
        loops = int(min(_CLOCK_CHECK_S / len(self.timer.modes) * stated_hz, self.rig.chip.cycle_limit / 2) / 6)
        times = [time.monotonic()]
        for count in 1, loops + 1:
            self._delay(image, count)
            times.append(time.monotonic())
        measured_hz = len(self.timer.modes) * 6 * loops / max(times[2] - 2 * times[1] + times[0], 1e-6)
        if abs(measured_hz / stated_hz - 1) > MOST_CLOCK_ERROR:
            raise RigFault(
                f"the chip runs at about {measured_hz / 1e6:.2f} MHz, but chip.clock_hz says {stated_hz / 1e6:g} MHz. "
                "Correct it, or check the crystal and the clock fuses."
            )
        self._clock_checked = True
        return measured_hz

    def cycles(self, outcome: Outcome) -> int:
        """Raises TimerDisturbed or TimerOverflow."""
        return self.timer.decode(outcome.timer) - self.overhead_cycles

    def answers(self) -> bool:
        return self.harness.identify(self.rig.link.timeout_s) is not None

    def _delay(self, image: Image, loops: int) -> Outcome:
        return self.harness.timed(Call(image.delay_routine, (loops & 0xFFFF, loops >> 16)))

    def _identify(self) -> Identity:
        """For a chip that holds a verified image. If it is silent, another write would only wear it."""
        identity = self.harness.identify(self.rig.link.boot_s + 2 * self.rig.link.timeout_s)
        if identity is None:
            raise Silence(0)
        return identity

    def _holds(self, image: Image) -> bool:
        """The build id alone would not show a bad cell or half a write."""
        identity = self._identity
        return (
            identity is not None
            and (identity.harness_version, identity.build_id) == (HARNESS_VERSION, image.build_id)
            and self.harness.checksum(len(image.content)) == binascii.crc_hqx(image.content, 0)
        )
