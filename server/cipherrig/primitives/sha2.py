"""SHA-256 and SHA-512 (FIPS 180-4), from hashlib."""

import hashlib


def digest(message: bytes, digest_bytes: int) -> bytes:
    return hashlib.new(f"sha{8 * digest_bytes}", message).digest()
