"""Builds the on-chip harness for a rig."""

from dataclasses import dataclass
from pathlib import Path

from cipherrig import cache, paths
from cipherrig.build.elf import RAM_OFFSET, read_elf
from cipherrig.build.objects import write_files
from cipherrig.build.toolchain import BuildFailure, Toolchain
from cipherrig.errors import RigFault
from cipherrig.records.image import HARNESS_VERSION
from cipherrig.records.rig import Rig
from cipherrig.records.target import Target

_LPM_REACH_BYTES = 0xFFFF

IMAGE_END = b"\0"
"""avrdude 6 drops 0xff bytes from an image's end, and through a bootloader nothing would erase what was there."""


@dataclass(frozen=True)
class Harness:
    target: Target
    flash: bytes
    image_limit_bytes: int
    static_bytes: int
    empty_routine: int
    delay_routine: int


def harness_files() -> dict[str, bytes]:
    files = [*(paths.FIRMWARE / "harness").iterdir(), *(paths.FIRMWARE / "include").glob("cipherrig.*")]
    return {path.name: path.read_bytes() for path in sorted(files) if path.is_file()}


def harness_arguments(rig: Rig) -> list[str]:
    """For the compiler, in a folder that holds `harness_files`."""
    target, port, bit = rig.target, rig.chip.trigger_pin[1], rig.chip.trigger_pin[2]
    receive, transmit = target.uart_pins[rig.link.uart]
    defines = {
        "F_CPU": rig.chip.clock_hz,
        "BAUD": rig.link.baud,
        "RECEIVE_BIT": receive[2],
        "TRANSMIT_BIT": transmit[2],
        "UART": rig.link.uart,
        "TRIGGER_PORT": f"PORT{port}",
        "TRIGGER_DDR": f"DDR{port}",
        "TRIGGER_BIT": bit,
        "TIMER_MACROS": f'"{target.timer}.inc"',
        "HARNESS_VERSION": HARNESS_VERSION,
        "PAYLOAD_BYTES": target.payload_bytes,
        "GUARD_BYTES": target.guard_bytes,
    }
    return [
        f"-mmcu={target.name}",
        *("-Os", "-std=gnu11", "-Wall", "-Wextra", "-fno-strict-aliasing", "-mrelax"),
        *(f"-D{name}={value}" for name, value in defines.items()),
        f"-Wl,-Tdata={RAM_OFFSET + target.harness_ram_start:#x}",
        f"-Wl,--defsym=__stack={target.harness_ram_start - 1}",
        *("main.c", "frame.c", "slot.c", "timed_call.S", "link_soft.S" if target.software_uart else "link_uart.c"),
    ]


def build_harness(rig: Rig) -> Harness:
    """Always with the default compiler: no figure depends on it."""
    toolchain, files, arguments = Toolchain(), harness_files(), harness_arguments(rig)

    def fill(folder: Path) -> None:
        write_files(folder, files)
        try:
            toolchain.run([*arguments, "-o", "harness.elf"], folder)
        except BuildFailure as failure:
            raise RigFault(f"the harness {failure}") from None

    elf = read_elf(cache.entry("harness", (toolchain.fingerprint, files, arguments), fill) / "harness.elf")
    static_bytes = elf.size(".data") + elf.size(".bss")
    limit_bytes = min(rig.target.flash_bytes - rig.programmer.bootloader_bytes, _LPM_REACH_BYTES) - len(IMAGE_END)
    routines = elf.symbols["empty_routine"], elf.symbols["delay_routine"]
    return Harness(rig.target, elf.flash, limit_bytes, static_bytes, *routines)
