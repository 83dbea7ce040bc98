"""Arithmetic that the models share. Words are big-endian, and nibble 0 is the most significant."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from importlib.resources import files
from operator import xor

per_key = lru_cache(maxsize=64)
"""Remembers key schedules: verification encrypts many blocks under a few keys."""


def rotate_left(word: int, amount: int, bits: int) -> int:
    return (word << amount | word >> bits - amount) & (1 << bits) - 1


def rotate_right(word: int, amount: int, bits: int) -> int:
    return rotate_left(word, bits - amount, bits)


def xor_all(words: Iterable[int]) -> int:
    return reduce(xor, words, 0)


def xor_bytes(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def chunks(data: bytes, size_bytes: int) -> list[bytes]:
    return [data[start : start + size_bytes] for start in range(0, len(data), size_bytes)]


def to_words(data: bytes, bits: int) -> list[int]:
    return [int.from_bytes(chunk) for chunk in chunks(data, bits // 8)]


def from_words(words: Iterable[int], bits: int) -> bytes:
    return b"".join(word.to_bytes(bits // 8) for word in words)


def to_nibbles(word: int) -> list[int]:
    return [word >> shift & 15 for shift in range(60, -4, -4)]


def from_nibbles(nibbles: Iterable[int]) -> int:
    return reduce(lambda word, nibble: word << 4 | nibble, nibbles)


def field_multiply(a: int, b: int, modulus: int) -> int:
    """The product in the binary field that the polynomial `modulus` defines."""
    product = 0
    while b:
        product ^= a * (b & 1)
        a = min(a << 1, a << 1 ^ modulus)
        b >>= 1
    return product


def nibble_layer(sbox: Sequence[int]) -> Callable[[int], int]:
    """The function that puts each nibble of a 64-bit word through `sbox`."""
    pairs = bytes(high << 4 | low for high in sbox for low in sbox)
    return lambda word: int.from_bytes(word.to_bytes(8).translate(pairs))


def linear(function: Callable[[int], int]) -> Callable[[int], int]:
    """Speeds up a GF(2)-linear function of a 64-bit word with a table for each byte, built on first use."""

    @cache
    def tables() -> list[list[int]]:
        by_byte = [[0] for _ in range(8)]
        for bit in range(64):
            image, table = function(1 << bit), by_byte[bit // 8]
            table += [entry ^ image for entry in table]
        return by_byte

    return lambda word: xor_all(map(list.__getitem__, tables(), word.to_bytes(8, "little")))


@cache
def byte_sbox(name: str) -> bytes:
    """An 8-bit S-box from FIPS 197, RFC 3713 or RFC 6114."""
    return bytes.fromhex(json.loads((files(__package__) / "sboxes.json").read_bytes())[name])
