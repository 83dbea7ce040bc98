"""A chip with its programmer and link, brought into a known state: the right chip, holding the right image,
with a timer that counts right."""

import binascii
import time
from collections.abc import Callable
from dataclasses import replace

from cipherrig.errors import RigFault
from cipherrig.harness.chip import Processor, Programmer, Timer, TimerDisturbed, TimerOverflow
from cipherrig.harness.commands import STACK_POINTER, HarnessClient, Identity
from cipherrig.harness.device import (
    Call,
    CallReport,
    Checks,
    NoReply,
    Restarted,
    Simulator,
    UnexpectedBytes,
    WideCall,
    delay_call,
)
from cipherrig.harness.link import Link
from cipherrig.harness.ports import PortWatch
from cipherrig.kinds.answers import LostControl
from cipherrig.records.image import PROTOCOL_VERSION, Image
from cipherrig.records.rig import Rig
from cipherrig.records.target import Target

_SELF_TEST_LOOPS = (1, 100, 11_000)  # The last one wraps a 16-bit timer.
_CLOCK_CHECK_S = 2.0
MAX_CLOCK_ERROR = 0.03


class Board:
    """`on_write` is told the size of each flash write before it starts."""

    def __init__(
        self,
        rig: Rig,
        target: Target,
        programmer: Programmer,
        processor: Processor,
        timer: Timer,
        on_write: Callable[[int], None],
        simulator: Simulator | None = None,
    ) -> None:
        self.rig, self.target, self.simulator = rig, target, simulator
        self.programmer, self.processor, self._timer = programmer, processor, timer
        self.link = Link(rig.link, asserts_dtr=not target.is_reset_by_dtr)
        self.harness = HarnessClient(rig, target, timer, self.link)
        self._ports = None if simulator else PortWatch(rig)
        self.overhead_cycles = 0
        self._wide_call_cycles: dict[int, int] = {}
        """The cycles that `wide_call` adds, by the stack that it takes."""
        self._on_write = on_write
        self._checked = False
        self._clock_checked = not rig.chip.check_clock
        self._identity: Identity | None = None
        self._verified: Image | None = None
        """The last image that flash was seen to hold."""
        self._ready: Image | None = None

    @property
    def configuration(self) -> str | None:
        return self.programmer.configuration

    def prepare(self, image: Image) -> None:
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
        self._verified = image
        self._identity = self._identify()
        self._checked = True

    def distrust(self) -> None:
        self._checked, self._ready = False, None

    def greet(self) -> None:
        if not self._checked:
            self.read_chip()
            self.programmer.check_chip()
            self._identity = self._identify() if self._verified else self._identify_if_programmed()
            self._checked = True

    def read_chip(self) -> None:
        self.link.close()
        if self._ports:
            self._ports.wait()
        self.programmer.read_chip()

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
        self.overhead_cycles = 0
        self.overhead_cycles = self._known(Call(image.harness.empty_routine)) - self._empty_cycles
        for loops in _SELF_TEST_LOOPS:
            counted, expected = (
                self._known(delay_call(image, loops)),
                self._empty_cycles + self.processor.delay_cycles(loops),
            )
            if counted != expected:
                raise RigFault(f"the timer counted {counted} cycles for a routine of {expected}. Replace the chip.")

    def check_clock(self, image: Image) -> float:
        """Returns the clock rate by the host's clock. The difference of two delays leaves the link's latency out."""
        stated_hz = self.rig.chip.clock_hz
        loop_cycles = self.processor.delay_cycles(2) - self.processor.delay_cycles(1)
        loops = int(
            min(_CLOCK_CHECK_S / len(self._timer.modes) * stated_hz, self.rig.chip.cycle_limit / 2) / loop_cycles
        )
        times = [time.monotonic()]
        for count in 1, loops + 1:
            self.harness.timed(delay_call(image, count))
            times.append(time.monotonic())
        measured_hz = len(self._timer.modes) * loop_cycles * loops / max(times[2] - 2 * times[1] + times[0], 1e-6)
        if abs(measured_hz / stated_hz - 1) > MAX_CLOCK_ERROR:
            raise RigFault(
                f"the chip runs at about {measured_hz / 1e6:.2f} MHz, but chip.clock_hz says {stated_hz / 1e6:g} MHz. "
                "Correct it, or check the crystal and the clock fuses."
            )
        self._clock_checked = True
        return measured_hz

    def select(self, slot: int) -> None:
        self.harness.select(slot)
        units = self._verified.slots if self._verified else ()
        for each in (each for unit in units for each in (unit, unit.across_pages) if each and each.index == slot):
            if each.constructors is not None:
                try:
                    self.call(Call(each.constructors))
                except (NoReply, Restarted, UnexpectedBytes):
                    raise LostControl("the constructor of a static object hangs or crashes.") from None

    def write(self, address: int, content: bytes) -> None:
        self.harness.write(address, content)

    def read(self, address: int, count: int) -> bytes:
        return self.harness.read(address, count)

    def call(self, call: Call) -> CallReport:
        return self._wide_call(call, call.wide) if call.wide else self._word_call(call)

    def checks(self, image: Image) -> Checks:
        def link() -> str:
            self.greet()
            self.load(image)
            pattern = bytes(range(128))
            self.write(self.target.ram_start, pattern)
            if self.read(self.target.ram_start, len(pattern)) != pattern:
                raise RigFault("RAM did not hold what was written. Check the supply, or replace the chip.")
            return f"the harness answers at {self.rig.link.baud} baud, and flash verifies"

        def timer() -> str:
            self.check_timer(image)
            return f"exact on routines of known length, after {self.overhead_cycles} cycles of overhead"

        def clock() -> str:
            return f"{self.check_clock(image) / 1e6:.3f} MHz by this computer's clock"

        return {**self.programmer.checks(), "link": link, "timer": timer, "clock": clock}

    @property
    def _empty_cycles(self) -> int:
        return self.target.call_cycles + self.target.ret_cycles

    def _word_call(self, call: Call) -> CallReport:
        try:
            reply = self.harness.timed(call)
        except NoReply as silence:
            # A board that answers now, without having sent the reply late, was never stuck.
            if self.harness.identify(self.rig.link.timeout_s) and self.link.late_sequence != silence.sequence:
                raise RigFault("a request or its reply was lost on the link. Check its wiring and ground.") from None
            raise
        cycles, disturbed = self.target.max_timed_cycles + 1, False
        try:
            cycles = self._timer.decode(reply.timer) - self.overhead_cycles
        except TimerDisturbed:
            disturbed = True
        except TimerOverflow:
            pass
        moved = reply.clobbered == STACK_POINTER
        return CallReport(
            *(cycles, cycles, reply.stack_top, reply.stack_lowest, reply.output),
            broken_guard=reply.broken_guard,
            moved_stack_pointer=moved,
            clobbered=self.processor.describe_clobber(reply.clobbered) if reply.clobbered and not moved else None,
            disturbed_timer=disturbed,
        )

    def _wide_call(self, call: Call, wide: WideCall) -> CallReport:
        """`wide_call` is timed once around the empty routine, and its cycles and stack are taken off."""
        assert self._verified and self._verified.harness.wide_call
        entry = self._verified.harness.wide_call

        def through(inner: Call) -> Call:
            block, _ = self.processor.argument_block(inner)
            return replace(
                inner, entry=entry, arguments=(wide.block_address,), input=block, output_bytes=len(block), wide=None
            )

        block, stack_bytes = self.processor.argument_block(call)
        if stack_bytes not in self._wide_call_cycles:
            empty = through(replace(call, entry=self._verified.harness.empty_routine, repeats=1))
            self._wide_call_cycles[stack_bytes] = self._known(empty) - self._empty_cycles
        first = call.arguments[0] if call.arguments else 0
        self.write(first, call.input)
        report = self._word_call(through(call))
        returned, register = self.processor.read_argument_block(call, block, report.output)
        is_counted = report.cycles <= self.target.max_timed_cycles
        return replace(
            report,
            cycles=report.cycles - is_counted * call.repeats * self._wide_call_cycles[stack_bytes],
            stack_top=report.stack_top - stack_bytes,
            output=self.read(first, call.output_bytes),
            returned=returned,
            clobbered=self.processor.describe_clobber(register) if register else report.clobbered,
        )

    def _known(self, call: Call) -> int:
        """Returns the cycles of one of the harness's own routines."""
        report = self._word_call(call)
        if report.disturbed_timer or report.cycles > self.target.max_timed_cycles:
            raise RigFault("the chip's timers disagree on a routine of known length. Replace the chip.")
        return report.cycles

    def _identify(self) -> Identity:
        """The chip holds a verified image. If it is silent, another write would only wear it."""
        identity = self.harness.identify(self.rig.link.boot_s + 2 * self.rig.link.timeout_s)
        if identity is None:
            raise NoReply(0)
        return identity

    def _identify_if_programmed(self) -> Identity | None:
        """A blank chip never answers, so the wait is short. Only a simulator can tell beforehand that it is in vain."""
        return None if self.simulator and self.simulator.is_blank() else self.harness.identify(self.rig.link.boot_s)

    def _holds(self, image: Image) -> bool:
        """The build id alone would not show a bad cell or half a write."""
        identity = self._identity
        return (
            identity is not None
            and (identity.protocol_version, identity.build_id) == (PROTOCOL_VERSION, image.build_id)
            and self.harness.checksum(len(image.content)) == binascii.crc_hqx(image.content, 0)
        )
