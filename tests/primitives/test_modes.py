from functools import partial

import pytest

from cipherrig.primitives import aes
from cipherrig.primitives.modes import cbc_encrypt, counter_blocks


def test_cbc_gives_the_answer_of_nist_sp_800_38a():
    encrypt = partial(aes.encrypt, bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c"))
    plaintext = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51")
    ciphertext = bytes.fromhex("7649abac8119b246cee98e9b12e9197d 5086cb9b507219ee95db113a917678b2")
    assert cbc_encrypt(encrypt, bytes(range(16)), plaintext) == ciphertext


def test_cbc_refuses_a_partial_block():
    with pytest.raises(ValueError):
        cbc_encrypt(bytes, bytes(8), bytes(12))


def test_the_counter_wraps_without_carry():
    assert counter_blocks(b"\x01\xfe", 3) == [b"\x01\xfe", b"\x01\xff", b"\x01\x00"]
