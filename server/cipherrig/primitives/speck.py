"""Speck, in the word order that the designers' paper prints (ePrint 2013/404)."""

from cipherrig.primitives.words import from_words, per_key, rotate_left, rotate_right, to_words

_ROUNDS = {(16, 4): 22, (32, 3): 26, (32, 4): 27}  # by word bits and key words


def _round(x: int, y: int, round_key: int, bits: int) -> tuple[int, int]:
    alpha, beta = (7, 2) if bits == 16 else (8, 3)
    x = (rotate_right(x, alpha, bits) + y) % (1 << bits) ^ round_key
    return x, rotate_left(y, beta, bits) ^ x


@per_key
def _round_keys(key: bytes, bits: int) -> list[int]:
    first, *queue = reversed(to_words(key, bits))
    keys = [first]
    for i in range(_ROUNDS[bits, len(queue) + 1] - 1):
        queued, round_key = _round(queue[i], keys[i], i, bits)
        queue.append(queued)
        keys.append(round_key)
    return keys


def encrypt(key: bytes, block: bytes) -> bytes:
    bits = 4 * len(block)
    x, y = to_words(block, bits)
    for round_key in _round_keys(key, bits):
        x, y = _round(x, y, round_key, bits)
    return from_words((x, y), bits)
