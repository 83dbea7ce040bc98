"""Skein 1.3, sequential, with a digest as long as the state. Its words are little-endian."""

import struct

from cipherrig.primitives.words import chunks, rotate_left, xor_all, xor_bytes

_MASK = (1 << 64) - 1
_KEY_PARITY = 0x1BD11BDAA9FC1A22
_CONFIGURATION, _MESSAGE, _OUTPUT = 4, 48, 63

# Both by the number of words in the state.
_PERMUTATIONS = {4: (0, 3, 2, 1), 8: (2, 1, 4, 7, 6, 5, 0, 3)}
_ROTATIONS = {
    4: ((14, 16), (52, 57), (23, 40), (5, 37), (25, 33), (46, 12), (58, 22), (32, 32)),
    8: (
        (46, 36, 19, 37),
        (33, 27, 14, 42),
        (17, 49, 36, 39),
        (44, 9, 54, 56),
        (39, 30, 34, 24),
        (13, 50, 10, 17),
        (25, 29, 39, 43),
        (8, 35, 56, 22),
    ),
}


def _add_subkey(v: list[int], k: list[int], t: tuple[int, int, int], number: int) -> list[int]:
    extras = [0] * (len(v) - 3) + [t[number % 3], t[(number + 1) % 3], number]
    return [(word + k[(number + i) % len(k)] + extras[i]) & _MASK for i, word in enumerate(v)]


def _threefish(key: bytes, position: int, flags: int, block: bytes) -> bytes:
    words = len(block) // 8
    layout = struct.Struct(f"<{words}Q")
    k, v = list(layout.unpack(key)), list(layout.unpack(block))
    k.append(xor_all(k) ^ _KEY_PARITY)
    t = (position, flags, position ^ flags)
    for d in range(72):
        if d % 4 == 0:
            v = _add_subkey(v, k, t, d // 4)
        for j, amount in enumerate(_ROTATIONS[words][d % 8]):
            v[2 * j] = (v[2 * j] + v[2 * j + 1]) & _MASK
            v[2 * j + 1] = rotate_left(v[2 * j + 1], amount, 64) ^ v[2 * j]
        v = [v[source] for source in _PERMUTATIONS[words]]
    return layout.pack(*_add_subkey(v, k, t, 18))


def _ubi(chain: bytes, message: bytes, kind: int) -> bytes:
    position = 0
    for piece in chunks(message, len(chain)) or [b""]:
        first = position == 0
        position += len(piece)
        flags = kind << 56 | first << 62 | (position == len(message)) << 63
        block = piece.ljust(len(chain), b"\0")
        chain = xor_bytes(_threefish(chain, position, flags, block), block)
    return chain


def digest(message: bytes, digest_bytes: int) -> bytes:
    configuration = struct.pack("<4sIQ16x", b"SHA3", 1, 8 * digest_bytes)
    chain = _ubi(bytes(digest_bytes), configuration, _CONFIGURATION)
    return _ubi(_ubi(chain, message, _MESSAGE), bytes(8), _OUTPUT)
