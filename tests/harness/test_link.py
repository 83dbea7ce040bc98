import os

import pytest

from cipherrig.errors import RigFault
from cipherrig.harness.link import Link
from cipherrig.records.rig import LinkSettings


def test_a_port_that_takes_no_more_bytes_is_a_rig_fault():
    master, slave = os.openpty()
    link = Link(LinkSettings(port=os.ttyname(slave), timeout_s=0.2))
    with pytest.raises(RigFault, match=r"cannot use the serial port .*Write timeout"):
        for _ in range(10_000):  # Nobody reads, so the port's buffer fills.
            link.synchronise("i", bytes(200), timeout_s=0)
    os.close(master)
    os.close(slave)
