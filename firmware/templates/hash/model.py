"""The hash in Python, to check the chip's answers. Local runs use it; a server never does."""


def digest(message: bytes) -> bytes:
    sums = [1, 1, 1, 1]
    for byte in message:
        for i in range(len(sums)):
            byte = sums[i] = (sums[i] + byte) % 256
    return bytes(sums)
