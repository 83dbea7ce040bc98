"""The cipher in Python, to check the chip's answers. Local runs use it; a server never does."""

ROUNDS = 4


def encrypt(key: bytes, block: bytes) -> bytes:
    state = bytearray(block)
    for number in range(ROUNDS):
        for i in range(len(state)):
            total = (state[i] + state[i - 1]) % 256
            state[i] = ((total << 4 | total >> 4) ^ (key[i] + number)) % 256
    return bytes(state)
