"""The harness's commands. firmware/harness/protocol.h is the other end."""

import os
import struct
import time
from dataclasses import dataclass, replace

from cipherrig.errors import RigFault
from cipherrig.records.rig import Rig
from cipherrig.rig.link import Link
from cipherrig.rig.timer import TIMERS

_CALL = struct.Struct("<5HH4B")
_OUTCOME = struct.Struct("<8sHHHB")
_CHECKSUM_CYCLES_PER_BYTE = 50
_IDENTIFY_AGAIN_S = 0.5

STACK_POINTER = 32
"""As a value of `Outcome.clobbered`."""


@dataclass(frozen=True)
class Identity:
    harness_version: int
    reset_flags: int
    build_id: bytes


@dataclass(frozen=True)
class Call:
    entry: int
    arguments: tuple[int, ...] = ()
    input: bytes = b""
    """Written at the first argument beforehand."""
    output_bytes: int = 0
    """Read from the first argument afterwards."""
    repeats: int = 1
    paint: int = 0xA5
    stack_shift: int = 0
    state_bytes: int = 0
    """How much of RAM, from its start, the routine may change."""


@dataclass(frozen=True)
class Outcome:
    timer: bytes
    stack_top: int
    stack_lowest: int
    broken_guard: int
    clobbered: int
    output: bytes


class HarnessClient:
    def __init__(self, rig: Rig, link: Link) -> None:
        self._rig, self._link = rig, link
        self._payload_bytes = rig.target.payload_bytes

    def identify(self, timeout_s: float) -> Identity | None:
        """Asks again and again, since a chip that is still starting hears nothing."""
        deadline = time.monotonic() + timeout_s
        patience_s = _IDENTIFY_AGAIN_S
        while (left_s := deadline - time.monotonic()) > 0:
            if (reply := self._link.synchronise("i", os.urandom(4), min(left_s, patience_s))) and len(reply) >= 2:
                return Identity(reply[0], reply[1], reply[2:])
            patience_s *= 1.5
        return None

    def checksum(self, end: int) -> int:
        """CRC-16/XMODEM of flash up to `end`."""
        work_s = end * _CHECKSUM_CYCLES_PER_BYTE / self._rig.chip.clock_hz
        return int.from_bytes(self._link.request("c", struct.pack("<H", end), work_s=work_s), "little")

    def select(self, index: int) -> None:
        self._link.request("s", bytes([index]))

    def write(self, address: int, content: bytes) -> None:
        step = self._payload_bytes - 2
        for start in range(0, len(content), step):
            self._link.request("W", struct.pack("<H", address + start) + content[start : start + step])

    def read(self, address: int, count: int) -> bytes:
        step = self._payload_bytes - 1
        requests = (struct.pack("<HB", address + start, min(step, count - start)) for start in range(0, count, step))
        return b"".join(self._link.request("R", request) for request in requests)

    def timed(self, call: Call) -> Outcome:
        """Where the timer needs several passes, each starts from the same RAM. The outcome has all their readings."""
        first, *others = TIMERS[self._rig.target.timer].modes
        if not others:
            return self._pass(call, first)
        start = self._rig.target.ram_start
        before = self.read(start, call.state_bytes)
        outcome = self._pass(call, first)
        after = self.read(start, call.state_bytes)
        changed = [place for place, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]]
        for mode in others:
            for place, count in _runs(changed, self._payload_bytes - 2):
                self.write(start + place, before[place : place + count])
            again = self._pass(call, mode)
            if again.output != outcome.output:
                raise RigFault("the same call from the same RAM gave another output. Check the chip's supply.")
            outcome = replace(outcome, timer=outcome.timer + again.timer)
        return outcome

    def _pass(self, call: Call, timer_mode: int) -> Outcome:
        """Input and output travel with the call as far as they fit, which saves round trips."""
        arguments = (*call.arguments, 0, 0, 0, 0)[:4]
        inline_in = self._payload_bytes - _CALL.size
        inline_out = min(call.output_bytes, self._payload_bytes - 1 - _OUTCOME.size)
        self.write(arguments[0] + inline_in, call.input[inline_in:])
        settings = call.repeats, call.paint, call.stack_shift, timer_mode, inline_out
        header = _CALL.pack(call.entry // 2, *arguments, *settings)
        work_s = self._rig.chip.cycle_limit / self._rig.chip.clock_hz
        reply = self._link.request("t", header + call.input[:inline_in], work_s=work_s, spare_zeros=1)
        output = reply[_OUTCOME.size :] + self.read(arguments[0] + inline_out, call.output_bytes - inline_out)
        timer, stack_top, stack_lowest, broken_guard, clobbered = _OUTCOME.unpack_from(reply)
        return Outcome(timer, stack_top, stack_lowest, broken_guard, clobbered, output)


def _runs(places: list[int], most: int) -> list[tuple[int, int]]:
    """Covers ascending places with few (start, count) of at most this count."""
    runs: dict[int, int] = {}
    start = -most
    for place in places:
        start = start if place < start + most else place
        runs[start] = place + 1 - start
    return list(runs.items())
