"""Finds fuse settings under which the harness cannot work, from each chip's datasheet. A 0 bit is programmed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cipherrig.records.rig import Chip
from cipherrig.rig.programmer import Fuses


@dataclass(frozen=True)
class FuseProblem:
    text: str
    memory: str | None = None
    """With `value`, the write that mends it. None for the clock, where a wrong guess locks the programmer out."""
    value: int = 0


def _atmega128(fuses: Fuses, chip: Chip) -> Iterator[FuseProblem]:
    extended = f"(efuse {fuses.extended | 0xFC:#04x})"
    if not fuses.extended & 0x02:
        yield FuseProblem(
            f"the chip is in ATmega103 compatibility mode {extended}, so calls never return.", "efuse", 0xFF
        )
    elif not fuses.extended & 0x01:
        yield FuseProblem(f"the watchdog is always on {extended}, so long calls are cut short.", "efuse", 0xFF)
    if not fuses.high & 0x40 and chip.trigger_pin in ("PF4", "PF5", "PF6", "PF7"):
        yield FuseProblem(f"JTAG is on and owns the trigger pin {chip.trigger_pin}.", "hfuse", fuses.high | 0x40)
    source = fuses.low & 0x0F
    if 1 <= source <= 4 and (internal_hz := 1_000_000 << (source - 1)) != chip.clock_hz:
        yield FuseProblem(
            f"the chip runs on its internal {internal_hz // 1_000_000} MHz oscillator (lfuse {fuses.low:#04x}), but "
            f"chip.clock_hz is {chip.clock_hz}. Change chip.clock_hz, or select the crystal as docs/wiring.md shows."
        )


_CHECKS: dict[str, Callable[[Fuses, Chip], Iterator[FuseProblem]]] = {"atmega128": _atmega128}


def fuse_problems(fuses: Fuses, chip: Chip) -> list[FuseProblem]:
    return list(_CHECKS[chip.target](fuses, chip))
