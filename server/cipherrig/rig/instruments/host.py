"""The process that holds one driver. It answers each (method, setup) with a value or a fault, until its pipe closes."""

import contextlib
import sys
from multiprocessing.connection import Connection

from cipherrig.errors import RigFault
from cipherrig.rig.instruments.chipwhisperer import ChipWhisperer
from cipherrig.rig.instruments.driver import Driver, Rejected
from cipherrig.rig.instruments.families import open_scpi
from cipherrig.rig.instruments.remote import Order
from cipherrig.rig.instruments.scpi import Transport, VisaTransport
from cipherrig.rig.instruments.traffic import LoggedTransport


def _open(order: Order) -> tuple[Driver, LoggedTransport | None]:
    instruments, chip = order.instruments, order.chip
    if order.prelude:
        order.prelude()
    if order.role == "chipwhisperer":
        assert instruments.chipwhisperer
        return ChipWhisperer(instruments.chipwhisperer, chip.clock_hz, instruments.timeout_s), None
    transport: Transport = VisaTransport(getattr(instruments, order.role).address, instruments.timeout_s)
    log = None
    if order.traffic_file:
        transport = log = LoggedTransport(transport, order.traffic_file)
        log.note_opening(order.role, instruments, chip.supply_volts)
    return open_scpi(order.role, transport, instruments, chip.supply_volts), log


def _serve(pipe: Connection) -> None:
    order: Order = pipe.recv()
    driver = log = None
    method, setup = "describe", None
    while True:
        try:
            if driver is None:
                driver, log = _open(order)
            if log:
                log.note_call(method, setup)
            answer = getattr(driver, method)(*[setup] if setup else [])
        except RigFault as fault:
            answer = fault
            if log and isinstance(fault, Rejected):
                log.note_rejection(fault)
        except Exception as error:  # Whatever a vendor's library raises, the instrument's state is now unknown.
            answer = Rejected("connection", f"the {order.role} failed: {error!r:.300}. Check its cable.")
        pipe.send(answer)
        method, setup = pipe.recv()


if __name__ == "__main__":
    with contextlib.suppress(EOFError, OSError):
        _serve(Connection(int(sys.argv[1])))
