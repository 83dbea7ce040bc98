"""KATAN (De Canniere, Dunkelman and Knezevic, CHES 2009). The block is L1 above L2."""

from cipherrig.primitives.words import per_key

_ROUNDS = 254

# block bytes: (L1 bits, L2 bits, steps per round, taps x, taps y)
_SIZES = {
    4: (13, 19, 1, (12, 7, 8, 5, 3), (18, 7, 12, 10, 8, 3)),
    6: (19, 29, 2, (18, 12, 15, 7, 6), (28, 19, 21, 13, 15, 6)),
    8: (25, 39, 3, (24, 15, 20, 11, 9), (38, 25, 33, 21, 14, 9)),
}


@per_key
def _round_bits(key: bytes) -> list[tuple[int, int, int]]:
    """Each round's two key bits and its irregular-update bit."""
    k = [int.from_bytes(key) >> bit & 1 for bit in range(80)]
    while len(k) < 2 * _ROUNDS:
        k.append(k[-80] ^ k[-61] ^ k[-50] ^ k[-13])
    irregular = [1, 1, 1, 1, 1, 1, 1, 0]
    while len(irregular) < _ROUNDS:
        irregular.append(irregular[-8] ^ irregular[-7] ^ irregular[-5] ^ irregular[-3])
    return list(zip(k[0::2], k[1::2], irregular, strict=True))


def encrypt(key: bytes, block: bytes) -> bytes:
    l1_bits, l2_bits, steps, (x1, x2, x3, x4, x5), (y1, y2, y3, y4, y5, y6) = _SIZES[len(block)]
    l1_mask, l2_mask, step_mask = (1 << l1_bits) - 1, (1 << l2_bits) - 1, (1 << steps) - 1
    l1, l2 = divmod(int.from_bytes(block), 1 << l2_bits)
    for key_a, key_b, irregular in _round_bits(key):
        # A round's steps run side by side, since no tap is low enough to see a bit that the same round made.
        l1, l2 = l1 << steps - 1, l2 << steps - 1
        a = l1 >> x1 ^ l1 >> x2 ^ (l1 >> x3 & l1 >> x4) ^ (l1 >> x5 & -irregular) ^ -key_a
        b = l2 >> y1 ^ l2 >> y2 ^ (l2 >> y3 & l2 >> y4) ^ (l2 >> y5 & l2 >> y6) ^ -key_b
        l1, l2 = (l1 << 1 | b & step_mask) & l1_mask, (l2 << 1 | a & step_mask) & l2_mask
    return (l1 << l2_bits | l2).to_bytes(len(block))
