"""Microchip's 8-bit AVR chips: avr-gcc, avrdude and simavr."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherrig.arch.avr import harness_build, rig_checks, virtual_board
from cipherrig.arch.avr.avrdude import Avrdude
from cipherrig.arch.avr.chips import CHIPS, chip_of
from cipherrig.arch.avr.chipwhisperer_isp import ChipWhispererIsp
from cipherrig.arch.avr.fuses import Fuses, rc_clock_hz
from cipherrig.arch.avr.monitor import AvrMonitor
from cipherrig.arch.avr.processor import AvrProcessor
from cipherrig.arch.avr.secret_tracker import AvrSecretTracker
from cipherrig.arch.avr.timers import TIMERS
from cipherrig.arch.avr.toolchain import AvrGcc
from cipherrig.arch.avr.virtual_board import VirtualBoard
from cipherrig.arch.base import Architecture
from cipherrig.build.toolchain import Toolchain, ToolchainChoice
from cipherrig.harness.board import Board
from cipherrig.harness.chip import Adapter
from cipherrig.harness.device import Checks, Device, Simulator
from cipherrig.harness.monitor import Monitor
from cipherrig.harness.secret_tracker import SecretTracker
from cipherrig.records.image import Harness
from cipherrig.records.listener import Listener
from cipherrig.records.rig import CHIPWHISPERER, Rig
from cipherrig.system.process import PACKAGES, find_tool

PACKAGES["avr-gcc"] = "gcc-avr avr-libc"


class Avr(Architecture):
    name = "avr"
    simulator_name = "simavr"
    targets = CHIPS

    def check_rig(self, rig: Rig) -> None:
        rig_checks.check_rig(rig)

    def toolchain(self, choice: ToolchainChoice) -> Toolchain:
        return AvrGcc(choice)

    def build_harness(self, rig: Rig) -> Harness:
        return harness_build.build_harness(rig)

    @contextlib.contextmanager
    def open_device(
        self, rig: Rig, lock: int | None, listener: Listener, sandboxed: bool = False, flash_file: Path | None = None
    ) -> Iterator[Device]:
        with contextlib.ExitStack() as stack:
            simulator = stack.enter_context(VirtualBoard(rig, flash_file, sandboxed)) if rig.virtual else None
            # avrdude takes three system calls for each byte that it reads back, and a copy has no bad cell to find.
            reads_back = flash_file is None
            board = avr_board(simulator.rig if simulator else rig, lock, listener.flash_write, simulator, reads_back)
            yield stack.enter_context(contextlib.closing(board))

    def secret_tracker(self) -> Callable[[Simulator], SecretTracker]:
        return AvrSecretTracker

    def monitor(self) -> Callable[[Simulator, Harness], Monitor]:
        return AvrMonitor

    def use_adapter(self, rig: Rig, device: Device, adapter: Adapter) -> None:
        assert isinstance(device, Board)
        if rig.programmer.kind == CHIPWHISPERER:
            device.programmer = ChipWhispererIsp(rig, adapter)
        if rig.link.port == CHIPWHISPERER:
            device.link.adapter = adapter

    def has_rc_clock(self, rig: Rig, device: Device) -> bool:
        return bool(device.configuration and rc_clock_hz(Fuses.parse(device.configuration), rig) is not None)

    def host_checks(self, rig: Rig) -> Checks:
        def simulator() -> str:
            self.build_simulator()
            return "builds (ctr needs it on every rig)"

        avrdude: Checks = {} if rig.programmer.kind == CHIPWHISPERER else {"avrdude": lambda: find_tool("avrdude")}
        return {**super().host_checks(rig), **avrdude, "simavr": simulator}

    def build_simulator(self) -> object:
        return virtual_board.build_simulator()


def avr_board(
    rig: Rig,
    lock: int | None = None,
    on_write: Callable[[int], None] = lambda _: None,
    simulator: Simulator | None = None,
    reads_back: bool = True,
) -> Board:
    chip, programmer = chip_of(rig), Avrdude(rig, lock, reads_back)
    return Board(rig, chip, programmer, AvrProcessor(chip), TIMERS[chip.timer], on_write, simulator)


ARCHITECTURE = Avr()
