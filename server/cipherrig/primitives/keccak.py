"""Keccak as submitted to the SHA-3 competition (first padding byte 01, not SHA-3's 06), from PyCryptodome."""


def digest(message: bytes, digest_bytes: int) -> bytes:
    from Crypto.Hash import keccak

    return keccak.new(data=message, digest_bytes=digest_bytes).digest()
