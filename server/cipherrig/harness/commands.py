"""The harness's commands. firmware/harness/protocol.h is the other end."""

import os
import struct
import time
from dataclasses import dataclass, replace

from cipherrig.errors import RigFault
from cipherrig.harness.chip import Timer
from cipherrig.harness.device import Call
from cipherrig.harness.link import Link
from cipherrig.records.image import MAX_WORD_ARGUMENTS
from cipherrig.records.rig import Rig
from cipherrig.records.target import Target

_CALL = struct.Struct("<5HH4B")
_OUTCOME = struct.Struct("<8sHHHB")
_CHECKSUM_CYCLES_PER_BYTE = 60
_IDENTIFY_AGAIN_S = 0.5

STACK_POINTER = 32
"""`Reply.clobbered` has this value if the stack pointer moved."""


@dataclass(frozen=True)
class Identity:
    protocol_version: int
    reset_flags: int
    build_id: bytes


@dataclass(frozen=True)
class Reply:
    """This is struct outcome, with the output."""

    timer: bytes
    stack_top: int
    stack_lowest: int
    broken_guard: int
    clobbered: int
    output: bytes


class HarnessClient:
    def __init__(self, rig: Rig, target: Target, timer: Timer, link: Link) -> None:
        self._rig, self._target, self._timer, self._link = rig, target, timer, link
        self._payload_bytes = target.payload_bytes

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
        """Returns the CRC-16/XMODEM of flash up to `end`."""
        work_s = end * _CHECKSUM_CYCLES_PER_BYTE / self._rig.chip.clock_hz
        request = struct.pack("<H" if end <= 0xFFFF else "<I", end)
        return int.from_bytes(self._link.request("c", request, reply_bytes=2, work_s=work_s), "little")

    def select(self, index: int) -> None:
        self._link.request("s", bytes([index]))

    def write(self, address: int, content: bytes) -> None:
        step = self._payload_bytes - 2
        for start in range(0, len(content), step):
            self._link.request("W", struct.pack("<H", address + start) + content[start : start + step])

    def read(self, address: int, count: int) -> bytes:
        step = self._payload_bytes - 1
        pieces = ((address + start, min(step, count - start)) for start in range(0, count, step))
        return b"".join(self._link.request("R", struct.pack("<HB", start, size), size) for start, size in pieces)

    def timed(self, call: Call) -> Reply:
        """Where the timer needs several passes, each starts from the same RAM. The reply has all their readings."""
        first, *others = self._timer.modes
        if not others:
            return self._pass(call, first)
        start = self._target.ram_start
        before = self.read(start, call.state_bytes)
        reply = self._pass(call, first)
        after = self.read(start, call.state_bytes)
        changed = [place for place, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]]
        for mode in others:
            for place, count in _runs(changed, self._payload_bytes - 2):
                self.write(start + place, before[place : place + count])
            again = self._pass(call, mode)
            if again.output != reply.output:
                raise RigFault("the same call from the same RAM gave another output. Check the chip's supply.")
            reply = replace(reply, timer=reply.timer + again.timer)
        return reply

    def _pass(self, call: Call, timer_mode: int) -> Reply:
        """Input and output travel with the call as far as they fit, which saves round trips."""
        if len(call.arguments) > MAX_WORD_ARGUMENTS:
            raise ValueError(f"{len(call.arguments)} arguments need a wide call")
        arguments = (*call.arguments, *[0] * (MAX_WORD_ARGUMENTS - len(call.arguments)))
        inline_in = self._payload_bytes - _CALL.size
        inline_out = min(call.output_bytes, self._payload_bytes - 1 - _OUTCOME.size)
        self.write(arguments[0] + inline_in, call.input[inline_in:])
        settings = call.repeats, call.paint, call.stack_shift, timer_mode, inline_out
        header = _CALL.pack(call.entry // self._target.code_address_bytes, *arguments, *settings)
        work_s = self._rig.chip.cycle_limit / self._rig.chip.clock_hz
        request = header + call.input[:inline_in]
        reply = self._link.request("t", request, _OUTCOME.size + inline_out, work_s=work_s, spare_zeros=1)
        output = reply[_OUTCOME.size :] + self.read(arguments[0] + inline_out, call.output_bytes - inline_out)
        timer, stack_top, stack_lowest, broken_guard, clobbered = _OUTCOME.unpack_from(reply)
        return Reply(timer, stack_top, stack_lowest, broken_guard, clobbered, output)


def _runs(places: list[int], most: int) -> list[tuple[int, int]]:
    """Covers ascending places with few (start, count) of at most this count."""
    runs: dict[int, int] = {}
    start = -most
    for place in places:
        start = start if place < start + most else place
        runs[start] = place + 1 - start
    return list(runs.items())
