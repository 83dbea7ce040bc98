"""AES (FIPS 197), from PyCryptodome."""


def encrypt(key: bytes, block: bytes) -> bytes:
    from Crypto.Cipher import AES

    return AES.new(key, AES.MODE_ECB).encrypt(block)
