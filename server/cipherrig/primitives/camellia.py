"""Camellia with a 128-bit key (RFC 3713)."""

from functools import cache

from cipherrig.primitives.words import (
    byte_sbox,
    from_words,
    linear,
    per_key,
    rotate_left,
    rotate_right,
    to_words,
    xor_all,
)

_SIGMA = (0xA09E667F3BCC908B, 0xB67AE8584CAA73B2, 0xC6EF372FE94F82BE, 0x54FF53A5F1D36F1C)
# For each byte that P puts out, the input bytes that it sums, counted from 1.
_SUMS = ("134678", "124578", "123568", "234567", "12678", "23578", "34568", "14567")


@cache
def _sboxes() -> tuple[bytes, ...]:
    s1 = byte_sbox("camellia_s1")
    s2 = bytes(rotate_left(value, 1, 8) for value in s1)
    s3 = bytes(rotate_right(value, 1, 8) for value in s1)
    s4 = bytes(s1[rotate_left(index, 1, 8)] for index in range(256))
    return s1, s2, s3, s4, s2, s3, s4, s1


@linear
def _p(word: int) -> int:
    data = word.to_bytes(8)
    return int.from_bytes(xor_all(data[int(number) - 1] for number in numbers) for numbers in _SUMS)


def _f(word: int, subkey: int) -> int:
    return _p(int.from_bytes(sbox[byte] for sbox, byte in zip(_sboxes(), (word ^ subkey).to_bytes(8), strict=True)))


def _fl_right(word: int, subkey: int) -> int:
    return word ^ rotate_left((word & subkey) >> 32, 1, 32)


def _fl_left(word: int, subkey: int) -> int:
    return word ^ ((word | subkey) & 0xFFFFFFFF) << 32


@per_key
def _subkeys(key: bytes) -> list[int]:
    """All 26 subkeys, in the order of use."""
    a, b = left, right = to_words(key, 64)
    b ^= _f(a, _SIGMA[0])
    a ^= _f(b, _SIGMA[1])
    a, b = a ^ left, b ^ right
    b ^= _f(a, _SIGMA[2])
    a ^= _f(b, _SIGMA[3])
    kl, ka = int.from_bytes(key), a << 64 | b
    sources = (kl, ka, kl, ka, ka, kl, ka, ka, kl, kl, ka, kl, ka)
    amounts = (0, 0, 15, 15, 30, 45, 45, 60, 77, 94, 94, 111, 111)
    pairs = [rotate_left(source, amount, 128) for source, amount in zip(sources, amounts, strict=True)]
    subkeys = to_words(from_words(pairs, 128), 64)
    subkeys[13] = rotate_left(kl, 60, 128) % (1 << 64)  # k10 is the one subkey that breaks its pair
    return subkeys


def encrypt(key: bytes, block: bytes) -> bytes:
    subkeys = iter(_subkeys(key))
    a, b = (half ^ next(subkeys) for half in to_words(block, 64))
    for rounds_done in range(0, 18, 2):
        if rounds_done in (6, 12):
            for_a, for_b = next(subkeys), next(subkeys)
            a, b = _fl_left(_fl_right(a, for_a), for_a), _fl_right(_fl_left(b, for_b), for_b)
        b ^= _f(a, next(subkeys))
        a ^= _f(b, next(subkeys))
    return from_words((b ^ next(subkeys), a ^ next(subkeys)), 64)
