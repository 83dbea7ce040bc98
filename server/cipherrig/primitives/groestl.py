"""Groestl with the final-round tweak of 2011, not Groestl-0. Bytes fill the state column by column."""

from cipherrig.primitives.words import (
    byte_sbox,
    chunks,
    field_multiply,
    from_words,
    linear,
    to_words,
    xor_all,
    xor_bytes,
)

_MATRIX_ROW = (2, 2, 3, 4, 5, 3, 5, 7)

# block bytes: (rounds, each row's shift in P, each row's shift in Q)
_SIZES = {
    64: (10, (0, 1, 2, 3, 4, 5, 6, 7), (1, 3, 5, 7, 0, 2, 4, 6)),
    128: (14, (0, 1, 2, 3, 4, 5, 6, 11), (1, 3, 5, 11, 0, 2, 4, 6)),
}


@linear
def _mix_column(column: int) -> int:
    return int.from_bytes(
        xor_all(field_multiply(byte, _MATRIX_ROW[k - i], 0x11B) for k, byte in enumerate(column.to_bytes(8)))
        for i in range(8)
    )


def _permute(state: bytes, *, is_q: bool) -> bytes:
    rounds, p_shifts, q_shifts = _SIZES[len(state)]
    shifts, complement, constant_shift = (q_shifts, (1 << 64) - 1, 0) if is_q else (p_shifts, 0, 56)
    sources = [(place + 8 * shifts[place % 8]) % len(state) for place in range(len(state))]
    for number in range(rounds):
        columns = (c ^ complement ^ (16 * j ^ number) << constant_shift for j, c in enumerate(to_words(state, 64)))
        state = from_words(columns, 64).translate(byte_sbox("aes_sbox"))
        state = from_words(map(_mix_column, to_words(bytes(state[source] for source in sources), 64)), 64)
    return state


def digest(message: bytes, digest_bytes: int) -> bytes:
    block_bytes = 2 * digest_bytes
    padded = message + b"\x80" + bytes(-(len(message) + 9) % block_bytes)
    padded += (len(padded) // block_bytes + 1).to_bytes(8)
    chain = (8 * digest_bytes).to_bytes(block_bytes)
    for block in chunks(padded, block_bytes):
        chain = xor_bytes(xor_bytes(_permute(xor_bytes(chain, block), is_q=False), _permute(block, is_q=True)), chain)
    return xor_bytes(_permute(chain, is_q=False), chain)[digest_bytes:]
