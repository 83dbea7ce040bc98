"""Looks for the likely cause of a wrong answer."""

import contextlib
import functools
import itertools
from collections.abc import Iterator

from cipherrig.measure.session import Derailed, Session
from cipherrig.measure.tally import WrongAnswer, reversals
from cipherrig.records.image import Slot
from cipherrig.records.implementation import Implementation
from cipherrig.records.manifest import Scenario
from cipherrig.records.primitive import Cipher
from cipherrig.rig.board import Board

_FLASH_ADVICE = (
    "In ctr the round keys are in flash: check that they are read with lpm, pgm_read_* or, in FELICS, READ_ROUND_KEY_*."
    " Key setup does not run there, so it cannot fill static variables."
)


@contextlib.contextmanager
def advising(implementation: Implementation, board: Board, slot: Slot) -> Iterator[None]:
    """Adds advice to a cipher's wrong answer. The slot is asked, if it can take a key."""
    try:
        yield
    except WrongAnswer as wrong:
        cipher, advice = implementation.primitive, ""
        if isinstance(cipher, Cipher) and implementation.manifest.standard and "setup" in slot.plan.routines:
            blocks = implementation.manifest.cbc_step_blocks if "iv" in slot.plan.buffers else slot.plan.blocks or 1
            advice = _other_byte_order(Session(board, slot, check_registers=False), cipher, blocks)
        if not advice and "counter" in wrong.inputs:
            advice = wrong.advice or _FLASH_ADVICE
        raise WrongAnswer(wrong.finding, wrong.inputs, advice or wrong.advice) from None


@contextlib.contextmanager
def advising_on_crashes(scenario: Scenario) -> Iterator[None]:
    """Taken for an address in RAM, that of flash round keys may lie past its end, which stops a virtual chip."""
    try:
        yield
    except Derailed as derailed:
        if scenario != "ctr":
            raise
        raise type(derailed)(f"{derailed}\n{_FLASH_ADVICE}") from None


def _other_byte_order(session: Session, cipher: Cipher, blocks: int) -> str:
    """Code in another byte order misreads its key and input too, so only the board can say which order would fit."""
    size = cipher.block_bytes

    @functools.cache
    def encrypt(key: bytes, block: bytes) -> bytes:
        session.set_key(key)
        if "iv" in session.plan.buffers:  # With a zero IV, the first block of CBC is the cipher alone.
            session.write("iv", bytes(size))
        return session.call("encrypt", block * blocks, blocks=blocks).output[:size]

    key_orders, block_orders = ({"": bytes, **reversals(each)}.items() for each in (cipher.key_bytes, size))
    for (key_words, of_key), (block_words, of_block) in itertools.product(key_orders, block_orders):
        if all(encrypt(of_key(v.key), of_block(v.plaintext)) == of_block(v.ciphertext) for v in cipher.vectors):
            parts = {"the key": key_words, "the input and the output": block_words}
            if key_words == block_words:
                parts = {"the key, the input and the output": key_words}
            changes = ", and ".join(f"{words} of {part}" for part, words in parts.items() if words)
            return changes and f"Reversing {changes} would have matched: the code uses another byte order."
    return ""
