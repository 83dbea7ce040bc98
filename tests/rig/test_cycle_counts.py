"""The chip's timers against the simulator's own counter."""

import contextlib

import pytest

from cipherrig.build.catalog import load_folder, select
from cipherrig.measure.session import Session
from cipherrig.measure.single import build_single
from cipherrig.measure.tasks import Options
from cipherrig.rig.board import Board
from cipherrig.rig.harness import Call
from cipherrig.virtual.board import VirtualBoard
from support import toy, virtual_rig

# Waits 6 n + k cycles more than a fixed amount, with n in the second and third arguments and k in the fourth.
ANY_LENGTH = """
routine cipher_setup_decrypt
    sbrc r18, 0
    rjmp .+0
    sbrc r18, 1
    lpm
    sbrs r18, 2
    rjmp 1f
    lpm
    rjmp .+0
1:  subi r22, 1
    sbci r23, 0
    sbci r20, 0
    sbci r21, 0
    brne 1b
    ret
"""


@contextlib.contextmanager
def prepared(implementation, scenario="block"):
    rig = virtual_rig(link={"timeout_s": 60})  # Watching slows the simulator down.
    _, image = build_single(implementation, rig, Options((scenario,)))
    with VirtualBoard(rig) as virtual, contextlib.closing(Board(virtual.rig)) as board:
        board.prepare(image)
        yield virtual, board, image


def test_timer_counts_equal_the_simulators_at_every_value_around_the_wraps(tmp_path):
    with prepared(load_folder(toy(tmp_path, more=ANY_LENGTH))) as (virtual, board, image):
        entry = image.slots[0].entries["setup_decrypt"]
        board.harness.select(0)
        virtual.watch(entry)
        # The harness's overhead and Timer1's half-way start move the wraps, so the windows cover those too.
        edges = [32768, 65536, 98304, 131072, 3 * 65536]
        loops = [*range(1, 200, 7), *(edge // 6 + step for edge in edges for step in range(-18, 12))]
        cases = [(count, extra) for count in loops for extra in range(6)] + [(1_000_000, 3), (9_999_990, 1)]
        counted = []
        for count, extra in cases:
            outcome = board.harness.timed(Call(entry, (0x200, count & 0xFFFF, count >> 16, extra)))
            counted.append(board.cycles(outcome))
        truth = [call.cycles + 3 for call in virtual.watched_calls()]
    assert counted == truth
    for edge in edges:
        assert set(range(edge - 64, edge + 64)) <= set(truth)
    assert 59_999_900 < max(truth) <= 60_000_000


def test_a_lone_ret_takes_seven_cycles_and_repeats_add_a_constant(tmp_path):
    with prepared(load_folder(toy(tmp_path))) as (_, board, image):
        once, twice, many = (
            board.cycles(board.harness.timed(Call(image.empty_routine, repeats=n))) for n in (1, 2, 101)
        )
    assert once == 4 + 3
    assert many - once == 100 * (twice - once)


@pytest.mark.parametrize("name", ["prince/reference", "aes-128/reference"])
def test_cycles_and_stack_of_compiled_c_equal_the_simulators(name):
    with prepared(select([name])[0]) as (virtual, board, image):
        session = Session(board, image.slots[0], check_registers=True)
        session.set_key(bytes(16))
        virtual.watch(image.slots[0].entries["encrypt"])
        counts = [session.call("encrypt", bytes(8)).cycles for _ in range(2)]
        watched = virtual.watched_calls()
    assert counts == [call.cycles + 3 for call in watched]
    assert session.stack_bytes["encrypt"] == watched[0].stack_bytes
