"""LED in its final version (ePrint 2012/600), whose round constants include the key size."""

from functools import cache

from cipherrig.primitives.present import substitute
from cipherrig.primitives.words import field_multiply, from_nibbles, linear, to_nibbles, to_words, xor_all

_MATRIX = ((4, 1, 2, 2), (8, 6, 5, 6), (11, 14, 10, 9), (2, 2, 15, 11))


@linear
def _shift_rows_and_mix_columns(state: int) -> int:
    cells = to_nibbles(state)
    return from_nibbles(
        xor_all(field_multiply(factor, cells[4 * row + (column + row) % 4], 0x13) for row, factor in enumerate(factors))
        for factors in _MATRIX
        for column in range(4)
    )


@cache
def _round_constants(key_bits: int) -> list[int]:
    high, low = divmod(key_bits, 16)
    constants, register = [], 0
    for _ in range(48):
        register = (register << 1 & 0x3F) | (register >> 5 ^ register >> 4 ^ 1) & 1
        rows = ((high, register >> 3), (high ^ 1, register & 7), (low ^ 2, register >> 3), (low ^ 3, register & 7))
        constants.append(from_nibbles(cell for row in rows for cell in (*row, 0, 0)))
    return constants


def encrypt(key: bytes, block: bytes) -> bytes:
    subkeys, constants = to_words(key, 64), _round_constants(8 * len(key))
    steps = 8 if len(key) == 8 else 12
    state = int.from_bytes(block)
    for step in range(steps):
        state ^= subkeys[step % len(subkeys)]
        for constant in constants[4 * step : 4 * step + 4]:
            state = _shift_rows_and_mix_columns(substitute(state ^ constant))
    return (state ^ subkeys[0]).to_bytes(8)
