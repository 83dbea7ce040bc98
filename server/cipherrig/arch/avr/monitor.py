"""The host's end of simulator/monitor.c."""

from collections.abc import Sequence
from typing import Any, cast

from cipherrig.arch.avr.processor import MAX_STACK_ARGUMENT_BYTES
from cipherrig.arch.avr.virtual_board import SUMMARY, VirtualBoard
from cipherrig.harness.device import Simulator
from cipherrig.harness.monitor import Incident, Inspection
from cipherrig.records.image import ARGUMENT_BLOCK, Harness, Slot

_WATCHDOG = "watchdog"


class AvrMonitor:
    def __init__(self, simulator: Simulator, harness: Harness) -> None:
        assert isinstance(simulator, VirtualBoard)
        self._simulator, self._registers = simulator, harness.guarded_registers
        self._return_address_bytes = harness.target.return_address_bytes

    def follow(self, slot: Slot, owned: Sequence[range]) -> None:
        argument_bytes = MAX_STACK_ARGUMENT_BYTES if ARGUMENT_BLOCK in slot.addresses else 0
        numbers = [slot.code.start, len(slot.code), slot.stack_floor, argument_bytes, self._registers[_WATCHDOG]]
        numbers += (number for each in owned if each for number in (each.start, len(each)))
        numbers += (number for name, address in self._registers.items() if name != _WATCHDOG for number in (address, 0))
        self._simulator.ask(f"monitor {' '.join(map(str, numbers))}")

    def inspect(self) -> Inspection:
        depth, has_more = SUMMARY.unpack(self._simulator.summary)
        if not has_more:
            SUMMARY.pack_into(self._simulator.summary, 0, 0, has_more)
            return Inspection(depth + self._return_address_bytes, None)
        stack_bytes, *words = self._simulator.ask("inspect")
        if not words:
            return Inspection(int(stack_bytes), None)
        kind, instruction, value = cast(Any, words[0]), int(words[1]), int(words[2])
        register = next((name for name, address in self._registers.items() if address == value), "")
        return Inspection(int(stack_bytes), Incident(kind, instruction, value, register))
