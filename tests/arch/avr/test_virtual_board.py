import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cipherrig.arch.avr import avr_board
from cipherrig.arch.avr.avrdude import Avrdude
from cipherrig.arch.avr.virtual_board import VirtualBoard
from cipherrig.errors import RigFault
from helpers.commands import cipherrig, virtual_rig, wait_until_gone


def programmer(board):
    return Avrdude(board.rig)


def test_writing_without_an_erase_only_clears_bits(tmp_path):
    with VirtualBoard(virtual_rig(), tmp_path / "flash") as board:
        programmer(board).write(b"\x0f\x7f")
        (tmp_path / "second").write_bytes(b"\x3c\x55")
        command = [*programmer(board).command, "-D", "-U", f"flash:w:{tmp_path}/second:r"]
        assert subprocess.run(command, capture_output=True, timeout=60).returncode == 1
        assert board.erases() == 1
    assert (tmp_path / "flash").read_bytes()[:3] == b"\x0c\x55\xff"


def test_an_isp_clock_over_a_quarter_of_the_chips_does_not_reach_it():
    rig = virtual_rig(virtual={"faults": {"factory_fuses": 1}}, programmer={"bit_clock_us": 1})
    with VirtualBoard(rig) as board, pytest.raises(RigFault, match="initialization failed"):
        programmer(board).read_chip()


def test_the_harness_runs_only_with_fit_fuses_and_then_idles():
    cipherrig("flash", "speck-32-64/reference")
    with VirtualBoard(virtual_rig(virtual={"fuses": (0xFF, 0xC9, 0xFD)})) as virtual:
        board = avr_board(virtual.rig)
        assert not board.harness.identify(board.rig.link.timeout_s)
        subprocess.run([*board.programmer.command, "-qq", "-U", "efuse:w:0xff:m"], check=True, timeout=60)
        assert bool(board.harness.identify(board.rig.link.timeout_s))
        board.close()
        assert_idle(virtual)


def test_a_board_is_blank_until_it_is_written():
    with VirtualBoard(virtual_rig()) as virtual:
        assert virtual.is_blank()
        programmer(virtual).write(b"\xff" * 300 + b"\xfe")
        assert not virtual.is_blank()


def test_a_blank_board_idles():
    with VirtualBoard(virtual_rig()) as virtual:
        assert_idle(virtual)


def assert_idle(virtual):
    """A process that sleeps in poll() is not switched to, so its counts of switches stand still."""
    status = Path(f"/proc/{virtual.pid}/status")
    time.sleep(0.5)
    before = re.findall(r"ctxt_switches.*", status.read_text())
    time.sleep(0.3)
    assert "(sleeping)" in status.read_text()
    assert re.findall(r"ctxt_switches.*", status.read_text()) == before != []


def test_the_board_ends_when_its_parent_is_killed():
    start = (
        "from cipherrig.arch.avr.virtual_board import VirtualBoard\n"
        "from cipherrig.rig.rig_file import load_rig\n"
        "board = VirtualBoard(load_rig('virtual')); print(board.pid, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", start], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    assert wait_until_gone([pid])
