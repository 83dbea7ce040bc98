"""Calls one slot's routines, and turns whatever goes wrong into a fault that names its cause."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from cipherrig.errors import DoesNotFit, ImplementationFault, RigFault
from cipherrig.records.image import Slot
from cipherrig.rig.board import Board
from cipherrig.rig.harness import STACK_POINTER, Call, Outcome
from cipherrig.rig.link import Chatter, Restarted, Silence
from cipherrig.rig.timer import TimerDisturbed, TimerOverflow

# Calls take turns between two paints, so that no pushed byte can hide as paint, and two stack starts, so that a write
# to a fixed address does not pass for stack.
_PAINTS = (0xA5, 0x5A)
_STACK_SHIFTS = (0, 5)
_ARGUMENT_PAIRS = 4
"""Those that a routine does not take hold paint, so that none can count on zeros there."""


class Derailed(ImplementationFault):
    """The board is out of control. Whose fault that is shows only after a reset and a self-test."""


class Talkative(Derailed):
    pass


@dataclass(frozen=True)
class Answer:
    cycles: int
    output: bytes


class Session:
    def __init__(self, board: Board, slot: Slot, check_registers: bool) -> None:
        self.board, self.slot, self.plan = board, slot, slot.plan
        self.stack_bytes: dict[str, int] = defaultdict(int)
        self._check_registers = check_registers
        self._lowest: dict[str, list[int]] = defaultdict(list)
        board.harness.select(slot.index)

    def write(self, buffer: str, content: bytes) -> None:
        self.board.harness.write(self.slot.addresses[buffer], content)

    def read(self, buffer: str, count: int) -> bytes:
        return self.board.harness.read(self.slot.addresses[buffer], count)

    def call(self, operation: str, data: bytes = b"", repeats: int = 1, **values: int) -> Answer:
        """`data` goes in the first argument's buffer, and as much comes back. `values` stand in for addresses."""
        turn = len(self._lowest[operation]) % 2
        known = {**self.slot.addresses, **values}
        arguments = tuple(known[name] for name in self.plan.routines[operation].arguments)
        arguments += (0x0101 * _PAINTS[turn],) * (_ARGUMENT_PAIRS - len(arguments))
        entry, state_bytes = self.slot.entries[operation], self.slot.stack_floor - self.board.rig.target.ram_start
        call = Call(entry, arguments, data, len(data), repeats, _PAINTS[turn], _STACK_SHIFTS[turn], state_bytes)
        outcome = self._timed(operation, call)
        self._check_memory(operation, outcome, call.paint)
        if outcome.clobbered == STACK_POINTER:
            raise ImplementationFault(f"{operation} returned with the stack pointer moved.")
        if outcome.clobbered and self._check_registers:
            mend = "It must be zero on return" if outcome.clobbered == 1 else "Save and restore r2-r17, r28 and r29"
            raise ImplementationFault(f"{operation} clobbered the call-saved register r{outcome.clobbered}. {mend}.")
        self._lowest[operation].append(outcome.stack_lowest)
        depth = max(outcome.stack_top + 1 - outcome.stack_lowest, self.board.rig.target.return_address_bytes)
        self.stack_bytes[operation] = max(self.stack_bytes[operation], depth)
        return Answer(self._cycles(operation, outcome), outcome.output)

    def set_key(self, key: bytes, operation: str = "setup") -> int:
        """Returns the cycles."""
        if operation == "setup":
            self.write("key", key)
        cycles = self.call(operation).cycles
        self.expect_unchanged(operation, "key", key)
        return cycles

    def expect_unchanged(self, operation: str, buffer: str, content: bytes) -> None:
        if self.read(buffer, len(content)) != content:
            raise ImplementationFault(f"{operation} changed the {buffer}, which it may only read.")

    def check_stray_writes(self) -> None:
        """Real stack use moves with the stack's start. A byte that stays put is a write outside the buffers."""
        for operation, addresses in self._lowest.items():
            lowest = min(addresses)
            turns = Counter(number % 2 for number, address in enumerate(addresses) if address == lowest)
            if min(turns[0], turns[1]) >= 2:
                raise ImplementationFault(f"{operation} overran a buffer: it wrote to {self._describe(lowest)}.")

    def leaves_room_for(self, slot: Slot) -> bool:
        """Whether the stack that was used so far would also fit above this slot's buffers."""
        return min(map(min, self._lowest.values())) - max(_STACK_SHIFTS) > slot.stack_floor

    def _timed(self, operation: str, call: Call) -> Outcome:
        try:
            return self.board.harness.timed(call)
        except Restarted as restart:
            if restart.by_brown_out:
                raise
            cause = "the watchdog fired" if restart.by_watchdog else "it crashed, or jumped to address 0"
            raise Derailed(f"{operation} restarted the chip: {cause}.") from None
        except Chatter:
            raise Talkative(f"{operation} floods or writes to the UART, which the harness needs for itself.") from None
        except Silence as silence:
            # A board that answers now, without having sent the reply late, was never stuck.
            if self.board.answers() and self.board.link.late_sequence != silence.sequence:
                raise RigFault("a request or its reply was lost on the link. Check its wiring and ground.") from None
            raise Derailed(
                f"{operation} did not return within {self.board.rig.chip.cycle_limit:,} cycles: "
                "it hangs, sleeps or has crashed."
            ) from None

    def _cycles(self, operation: str, outcome: Outcome) -> int:
        limit = self.board.rig.chip.cycle_limit
        try:
            cycles = self.board.cycles(outcome)
        except TimerDisturbed:
            raise Derailed(f"{operation} stopped or changed a timer that counts its cycles.") from None
        except TimerOverflow:
            cycles = self.board.timer.most_cycles + 1
        if limit > self.board.timer.most_cycles < cycles:
            raise DoesNotFit(
                f"does not fit: {operation} takes more than the {self.board.timer.most_cycles:,} cycles "
                f"that the {self.board.rig.chip.target}'s timers can count."
            )
        if cycles > limit:
            raise ImplementationFault(f"{operation} took more than the limit of {limit:,} cycles.")
        return cycles

    def _check_memory(self, operation: str, outcome: Outcome, paint: int) -> None:
        floor, guard = self.slot.stack_floor, outcome.broken_guard
        if outcome.stack_lowest <= floor:
            if not self._is_long_overrun(outcome, paint):
                room = outcome.stack_top + 1 - floor
                raise DoesNotFit(f"does not fit: {operation} overflowed the {room:,} bytes left for its stack.")
            guard = guard or floor
        if guard:
            raise ImplementationFault(f"{operation} overran a buffer: it wrote to {self._describe(guard)}.")

    def _is_long_overrun(self, outcome: Outcome, paint: int) -> bool:
        """An overrun can reach the stack's floor too. But it starts at a buffer's end or skips the guard, and leaves
        paint above it."""
        ends = [self.slot.addresses[buffer] + size for buffer, size in self.plan.buffers.items()]
        stack = self.board.harness.read(self.slot.stack_floor, outcome.stack_top - self.slot.stack_floor)
        return outcome.broken_guard in (0, *ends) and bytes([paint]) * (len(stack) // 2) in stack

    def _describe(self, address: int) -> str:
        def distance(buffer: str) -> int:
            start = self.slot.addresses[buffer]
            return start - address if address < start else address - start - self.plan.buffers[buffer]

        buffer = min(self.plan.buffers, key=distance)
        size = self.plan.buffers[buffer]
        name = "block" if buffer == "data" and self.plan.blocks == 1 else buffer
        mend = f". Check {buffer}_bytes" if buffer in ("schedule", "state") else ""
        return f"{name}[{address - self.slot.addresses[buffer]}], and the {name} has {size} bytes{mend}"
