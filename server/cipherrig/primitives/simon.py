"""Simon, in the word order that the designers' paper prints (ePrint 2013/404)."""

from cipherrig.primitives.words import from_words, per_key, rotate_left, rotate_right, to_words

# (word bits, key words): (rounds, constant sequence z)
_SIZES = {
    (16, 4): (32, "11111010001001010110000111001101111101000100101011000011100110"),
    (32, 3): (42, "10101111011100000011010010011000101000010001111110010110110011"),
    (32, 4): (44, "11011011101011000110010111100000010010001010011100110100001111"),
}


@per_key
def _round_keys(key: bytes, bits: int) -> list[int]:
    keys = to_words(key, bits)[::-1]
    key_words = len(keys)
    rounds, sequence = _SIZES[bits, key_words]
    for z in sequence[: rounds - key_words]:
        t = rotate_right(keys[-1], 3, bits) ^ (keys[-3] if key_words == 4 else 0)
        keys.append((~keys[-key_words] ^ t ^ rotate_right(t, 1, bits) ^ int(z) ^ 3) % (1 << bits))
    return keys


def encrypt(key: bytes, block: bytes) -> bytes:
    bits = 4 * len(block)
    x, y = to_words(block, bits)
    for round_key in _round_keys(key, bits):
        x, y = y ^ (rotate_left(x, 1, bits) & rotate_left(x, 8, bits)) ^ rotate_left(x, 2, bits) ^ round_key, x
    return from_words((x, y), bits)
