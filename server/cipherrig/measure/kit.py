"""A rig's instruments, open. Like bench.py for the board, this alone asks whether they are virtual."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherrig.records.instruments import Instruments, Role
from cipherrig.records.rig import Rig
from cipherrig.rig.instruments.driver import Driver
from cipherrig.rig.instruments.remote import Order, RemoteDriver
from cipherrig.virtual.board import VirtualBoard
from cipherrig.virtual.instruments.bench import VirtualInstruments
from cipherrig.virtual.instruments.supply import Fixture

Operator = Callable[[Fixture], None]
"""Returns once the shunt feeds the chip, nothing, or the known load."""


@dataclass(frozen=True)
class Kit:
    rig: Rig
    drivers: Mapping[Role, Driver]
    operator: Operator | None = None
    """Only a virtual bench rewires itself."""

    @property
    def settings(self) -> Instruments:
        assert self.rig.instruments
        return self.rig.instruments


@contextlib.contextmanager
def open_kit(rig: Rig, roles: Sequence[Role], virtual: VirtualBoard | None, log: Path | None = None) -> Iterator[Kit]:
    assert rig.instruments
    with contextlib.ExitStack() as stack:
        wiring, prelude, operator = rig.instruments, None, None
        if virtual:
            stand_ins = stack.enter_context(VirtualInstruments(rig, virtual.ask))
            wiring, prelude, operator = stand_ins.wiring, stand_ins.plug_in_usb, stand_ins.circuit.connect
        orders = (Order(role, wiring, rig.chip, log, prelude if role == "chipwhisperer" else None) for role in roles)
        drivers = {order.role: stack.enter_context(contextlib.closing(RemoteDriver(order))) for order in orders}
        yield Kit(rig, drivers, operator)
