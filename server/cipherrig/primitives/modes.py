"""The modes of operation, as the scenarios use them."""

from collections.abc import Callable

from cipherrig.primitives.words import chunks, xor_bytes


def cbc_encrypt(encrypt_block: Callable[[bytes], bytes], iv: bytes, data: bytes) -> bytes:
    """CBC without padding: `data` is a whole number of blocks as long as `iv`."""
    chain = [iv]
    for block in chunks(data, len(iv)):
        chain.append(encrypt_block(xor_bytes(block, chain[-1])))
    return b"".join(chain[1:])


def counter_blocks(counter: bytes, count: int) -> list[bytes]:
    """`count` successive counters, starting with `counter`. The last byte goes up by one, without carry."""
    return [counter[:-1] + bytes([(counter[-1] + step) % 256]) for step in range(count)]
