"""PRINCE (ePrint 2012/529), not PRINCEv2."""

from cipherrig.primitives.words import from_nibbles, linear, nibble_layer, rotate_right, to_nibbles, to_words, xor_all

_SBOX = (0xB, 0xF, 0x3, 0x2, 0xA, 0xC, 0x9, 0x1, 0x6, 0x7, 0x8, 0x0, 0xE, 0x5, 0xD, 0x4)
_ROUND_CONSTANTS = (0x13198A2E03707344, 0xA4093822299F31D0, 0x082EFA98EC4E6C89, 0x452821E638D01377, 0xBE5466CF34E90C6C)
_ALPHA = 0xC0AC29B7C97C50DD  # RC[i] ^ RC[11 - i]
_MASKS = (0x7, 0xB, 0xD, 0xE)

_substitute = nibble_layer(_SBOX)
_unsubstitute = nibble_layer([_SBOX.index(value) for value in range(16)])


@linear
def _mix(state: int) -> int:
    nibbles = to_nibbles(state)
    return from_nibbles(
        xor_all(nibbles[4 * group + j] & _MASKS[(i + j + offset) % 4] for j in range(4))
        for group, offset in enumerate((0, 1, 1, 0))
        for i in range(4)
    )


def _shift_rows(state: int, stride: int) -> int:
    """Stride 5 is SR and stride 13 its inverse."""
    nibbles = to_nibbles(state)
    return from_nibbles(nibbles[stride * i % 16] for i in range(16))


def encrypt(key: bytes, block: bytes) -> bytes:
    k0, k1 = to_words(key, 64)
    state = int.from_bytes(block) ^ k0 ^ k1
    for constant in _ROUND_CONSTANTS:
        state = _shift_rows(_mix(_substitute(state)), 5) ^ constant ^ k1
    state = _unsubstitute(_mix(_substitute(state)))
    for constant in reversed(_ROUND_CONSTANTS):
        state = _unsubstitute(_mix(_shift_rows(state ^ constant ^ _ALPHA ^ k1, 13)))
    return (state ^ _ALPHA ^ k1 ^ rotate_right(k0, 1, 64) ^ k0 >> 63).to_bytes(8)
