"""The inputs that every implementation of a primitive gets: its known answers, then seeded random ones."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cipherrig.records.image import HARNESS_VERSION
from cipherrig.records.manifest import Manifest
from cipherrig.records.primitive import Cipher

RANDOM_KEYS = 4
RANDOM_BLOCKS_PER_KEY = 8

BlockFunction = Callable[[bytes, bytes], bytes]


def seeded_bytes(count: int, *label: object) -> bytes:
    """The same in every Python version, unlike `random`."""
    return hashlib.shake_128(repr((HARNESS_VERSION, *label)).encode()).digest(count)


def seeded_input(cipher: Cipher, count: int, *label: object) -> bytes:
    """Bytes that the cipher takes as a key or as data."""
    content = seeded_bytes(count, *label)
    return bytes(byte & 0x0F for byte in content) if cipher.in_nibbles else content


def random_keys(cipher: Cipher) -> list[bytes]:
    return [seeded_input(cipher, cipher.key_bytes, "key", number) for number in range(RANDOM_KEYS)]


def all_keys(cipher: Cipher) -> list[bytes]:
    return list(dict.fromkeys([*(vector.key for vector in cipher.vectors), *random_keys(cipher)]))


def split(content: bytes, size: int) -> list[bytes]:
    return [content[start : start + size] for start in range(0, len(content), size)]


def xor(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


@dataclass(frozen=True)
class BitOrder:
    """Moves bits between the standard order and an implementation's own."""

    order: Sequence[int] | None

    def from_standard(self, content: bytes) -> bytes:
        return _permute(content, self.order) if self.order else content

    def to_standard(self, content: bytes) -> bytes:
        return _permute(content, sorted(range(len(self.order)), key=self.order.__getitem__)) if self.order else content


def bit_orders(manifest: Manifest) -> tuple[BitOrder, BitOrder]:
    """Of the input and of the output."""
    return BitOrder(manifest.bit_order), BitOrder(manifest.output_bit_order or manifest.bit_order)


def _permute(content: bytes, order: Sequence[int]) -> bytes:
    size = len(order) // 8
    groups = (f"{int.from_bytes(group):0{len(order)}b}" for group in split(content, size))
    return b"".join(int("".join(bits[place] for place in order), 2).to_bytes(size) for bits in groups)
