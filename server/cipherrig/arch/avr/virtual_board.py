"""Starts a virtual AVR: the C program in simulator/."""

import mmap
import struct
import tempfile
from pathlib import Path

from cipherrig.arch.avr.chips import chip_of, link_uart, unused_pins
from cipherrig.arch.simulator import SimulatorProcess, compile_simulator
from cipherrig.records.rig import Rig, VirtualSettings

SOURCES = Path(__file__).parent / "simulator"
# The time goes in libsimavr, so -O2 would only slow the first use down.
FLAGS = ("-O1", "-D_GNU_SOURCE", "-Wall", "-Wextra")
SUMMARY = struct.Struct("=HH")
"""What simulator/monitor.c keeps in shared memory: the stack's depth, and whether it has more to tell."""

_STK500V1_FLASH_BYTES = 128 * 1024
"""A bootloader for a chip with more flash speaks STK500v2."""


def build_simulator() -> Path:
    return compile_simulator(SOURCES, FLAGS, libraries=["-lsimavr"], packages="gcc libc6-dev libsimavr-dev libelf-dev")


class VirtualBoard(SimulatorProcess):
    def __init__(self, rig: Rig, flash_file: Path | None = None, sandboxed: bool = False) -> None:
        settings = rig.virtual or VirtualSettings()
        crystal_hz = 0 if rig.is_clocked_by_chipwhisperer else settings.crystal_hz or rig.chip.clock_hz
        chip = _model(rig), crystal_hz, link_uart(rig)
        fuses = settings.fuses or chip_of(rig).fuses.working
        with tempfile.TemporaryFile(buffering=0) as memory:
            memory.write(bytes(SUMMARY.size))
            self.summary = mmap.mmap(memory.fileno(), SUMMARY.size)
            shared = [memory.fileno()]
            super().__init__(
                rig, build_simulator(), lambda flash: [*chip, flash, *fuses], flash_file, sandboxed, shared
            )

    def close(self) -> None:
        super().close()
        self.summary.close()


def _model(rig: Rig) -> str:
    """Writes the chip out in the order in which simulator/models.c reads it."""
    chip, unused = chip_of(rig), unused_pins(rig)
    fuses = chip.fuses
    numbers = (
        *chip.signature,
        *fuses.factory,
        *(fuses.atmega103_mode | fuses.watchdog_always_on, fuses.divide_by_8, fuses.boot_reset),
        *(fuses.rc_clocks_hz.get(source, 0) for source in range(16)),
        *(unused.get(port, 0) for port in "ABCDEFGHIJKL"),
        *(not chip.multiplies, chip.flash_bytes > _STK500V1_FLASH_BYTES, chip.software_uart),
        *(int(pin[2]) for pin in chip.uarts[link_uart(rig)].pins),
    )
    return " ".join([chip.name, *(f"{number:d}" for number in numbers)])
