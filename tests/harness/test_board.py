"""The board's driver, against a virtual board."""

import contextlib

import pytest
import serial

from cipherrig.arch.avr import avr_board
from cipherrig.arch.avr.virtual_board import VirtualBoard
from cipherrig.errors import RigFault
from cipherrig.harness.device import Call
from cipherrig.measure.load import build_single
from cipherrig.measure.tasks import Options
from cipherrig.sources.catalog import load_folder
from helpers.commands import toy, virtual_rig


@pytest.fixture
def image(tmp_path):
    return build_single(load_folder(toy(tmp_path / "toy")), virtual_rig(), Options(("block",)))[1]


def test_without_a_read_back_the_harness_still_finds_a_bad_cell(image):
    rig = virtual_rig(virtual={"faults": {"bad_cell": image.slots[0].code.start + 1}})
    with (
        VirtualBoard(rig) as virtual,
        contextlib.closing(avr_board(virtual.rig, reads_back=False)) as board,
        pytest.raises(RigFault, match="does not run the image that was just written"),
    ):
        board.prepare(image)


def test_a_read_asks_for_just_the_bytes_of_a_good_reply(image, monkeypatch):
    """Asking for more would make every request wait out the port's timeout, and for fewer would take more reads."""
    reads, read = [], serial.Serial.read

    def recording(port, size):
        content = b""
        for _ in range(250):  # A busy machine may take its time.
            if len(content := content + read(port, size - len(content))) == size:
                break
        reads.append((size, len(content)))
        return content

    with VirtualBoard(virtual_rig()) as virtual, contextlib.closing(avr_board(virtual.rig)) as board:
        board.prepare(image)
        monkeypatch.setattr(serial.Serial, "read", recording)
        buffer = image.slots[0].addresses["key"]
        board.write(buffer, bytes(range(200)))
        assert board.read(buffer, 200) == bytes(range(200))
        assert board.call(Call(image.harness.empty_routine, (buffer,), b"ab", 2)).output == b"ab"
    assert [asked - got for asked, got in reads] == [0, 0, 0]
