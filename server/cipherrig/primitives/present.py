"""PRESENT (Bogdanov et al., CHES 2007)."""

from cipherrig.primitives.words import linear, nibble_layer, per_key, rotate_left

SBOX = (0xC, 0x5, 0x6, 0xB, 0x9, 0x0, 0xA, 0xD, 0x3, 0xE, 0xF, 0x8, 0x4, 0x7, 0x1, 0x2)
substitute = nibble_layer(SBOX)


@linear
def _permute(state: int) -> int:
    return sum((state >> bit & 1) << 16 * (bit % 4) + bit // 4 for bit in range(64))


@per_key
def _round_keys(key: bytes) -> list[int]:
    bits = 8 * len(key)
    sbox_shifts, counter_shift = ((76,), 15) if bits == 80 else ((124, 120), 62)
    register = int.from_bytes(key)
    keys = []
    for counter in range(1, 33):
        keys.append(register >> bits - 64)
        register = rotate_left(register, 61, bits) ^ counter << counter_shift
        for shift in sbox_shifts:
            nibble = register >> shift & 15
            register ^= (nibble ^ SBOX[nibble]) << shift
    return keys


def encrypt(key: bytes, block: bytes) -> bytes:
    *round_keys, last_key = _round_keys(key)
    state = int.from_bytes(block)
    for round_key in round_keys:
        state = _permute(substitute(state ^ round_key))
    return (state ^ last_key).to_bytes(8)
