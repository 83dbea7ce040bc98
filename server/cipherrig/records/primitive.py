"""What a primitive is: its sizes, its known answers and, where there is one, its model."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class CipherVector:
    key: bytes
    plaintext: bytes
    ciphertext: bytes


@dataclass(frozen=True)
class HashVector:
    message: bytes
    digest: bytes


@dataclass(frozen=True)
class Cipher:
    name: str
    block_bytes: int
    key_bytes: int
    vectors: tuple[CipherVector, ...]
    encrypt: Callable[[bytes, bytes], bytes] | None = None
    """The model: (key, block) to ciphertext."""
    in_nibbles: bool = False
    """Each byte of a key or a block holds only four bits, as in some FELICS folders."""


@dataclass(frozen=True)
class Hash:
    name: str
    block_bytes: int
    digest_bytes: int
    vectors: tuple[HashVector, ...]
    digest: Callable[[bytes], bytes] | None = None
    """The model: message to digest."""


Primitive = Cipher | Hash
