"""Turns what the harness read from the chip's timers into cycles."""

import struct
from collections.abc import Callable


class TimerOverflow(Exception):
    """The call took longer than the timers can count."""


class TimerDisturbed(Exception):
    """Something other than the harness wrote to a timer."""


def _timer_pair(reading: bytes) -> int:
    """See firmware/harness/timer_pair.inc."""
    fine, coarse, *modes, overflowed = struct.unpack("<HH4B", reading)
    if modes != [1, 5, 0]:
        raise TimerDisturbed
    if overflowed:
        raise TimerOverflow
    fine ^= 0x8000
    cycles: int = fine + 65536 * ((coarse * 1024 + 512 - fine + 32768) // 65536)
    # The prescaler runs freely, so the coarse count can be a tick either way, and the two are read some cycles apart.
    if abs(coarse * 1024 - cycles) > 1024 + 64:
        raise TimerDisturbed
    return cycles


DECODERS: dict[str, Callable[[bytes], int]] = {"timer_pair": _timer_pair}
