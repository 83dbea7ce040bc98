"""RECTANGLE with the final key schedule (ePrint 2014/084). Row 0 comes first, and each row is big-endian."""

from cipherrig.primitives.words import from_words, linear, nibble_layer, per_key, rotate_left, to_words

_substitute = nibble_layer((0x6, 0x5, 0xC, 0xA, 0x1, 0xE, 0x7, 0x9, 0xB, 0x0, 0x3, 0xD, 0x8, 0xF, 0x4, 0x2))

# Bit 48 - 16 * row + column of a block is bit `row` of the nibble that is that column.
_PLACES = [(48 - 16 * row + column, 4 * column + row) for row in range(4) for column in range(16)]


@linear
def _rows_to_columns(state: int) -> int:
    return sum((state >> in_rows & 1) << in_columns for in_rows, in_columns in _PLACES)


@linear
def _columns_to_rows(state: int) -> int:
    return sum((state >> in_columns & 1) << in_rows for in_rows, in_columns in _PLACES)


def _sub_columns(rows: list[int]) -> list[int]:
    columns = _rows_to_columns(int.from_bytes(from_words(rows, 16)))
    return to_words(_columns_to_rows(_substitute(columns)).to_bytes(8), 16)


@per_key
def _round_keys(key: bytes) -> list[list[int]]:
    bits, sbox_mask = (16, 0x0F) if len(key) == 10 else (32, 0xFF)
    w = to_words(key, bits)
    keys, constant = [], 1
    for _ in range(26):
        keys.append([row & 0xFFFF for row in w[:4]])
        for row, substituted in enumerate(_sub_columns(keys[-1])):
            w[row] = w[row] & ~sbox_mask | substituted & sbox_mask
        first = rotate_left(w[0], 8, bits) ^ w[1] ^ constant
        if bits == 16:
            w = [first, w[2], w[3], rotate_left(w[3], 12, bits) ^ w[4], w[0]]
        else:
            w = [first, w[2], rotate_left(w[2], 16, bits) ^ w[3], w[0]]
        constant = (constant << 1 & 0x1F) | (constant >> 4 ^ constant >> 2) & 1
    return keys


def _add_key(rows: list[int], round_key: list[int]) -> list[int]:
    return [row ^ key_row for row, key_row in zip(rows, round_key, strict=True)]


def encrypt(key: bytes, block: bytes) -> bytes:
    *round_keys, last_key = _round_keys(key)
    rows = to_words(block, 16)
    for round_key in round_keys:
        rows = _sub_columns(_add_key(rows, round_key))
        rows = [rotate_left(row, amount, 16) for row, amount in zip(rows, (0, 1, 12, 13), strict=True)]
    return from_words(_add_key(rows, last_key), 16)
