"""Finds or makes the primitive that a manifest names, and holds the manifest to it."""

from dataclasses import replace

from cipherrig import primitives
from cipherrig.documents import suggest
from cipherrig.errors import UsageError
from cipherrig.records.manifest import KnownAnswer, Manifest
from cipherrig.records.primitive import Cipher, CipherVector, Hash, HashVector, Primitive

MOST_CIPHER_BLOCK_BYTES = 128


def resolve_primitive(manifest: Manifest, where: str) -> Primitive:
    try:
        primitive = primitives.find(manifest.primitive.lower()) or _new_primitive(manifest)
        if manifest.model is not None and primitive.vectors:
            raise ValueError(f"model: cipherrig has its own model of {primitive.name}. Remove the line.")
        for field in "block_bytes", "key_bytes", "digest_bytes":
            stated, actual = getattr(manifest, field), getattr(primitive, field, None)
            if stated not in (None, actual):
                mend = f"has {actual}" if actual else "has no such size"
                raise ValueError(f"{field} is {stated}, but {primitive.name} {mend}. Remove the line.")
        return _for_hash(manifest, primitive) if isinstance(primitive, Hash) else _for_cipher(manifest, primitive)
    except ValueError as error:
        raise UsageError(f"{where}: {error}") from None


def _new_primitive(manifest: Manifest) -> Primitive:
    if manifest.block_bytes and manifest.vectors:
        if manifest.digest_bytes:
            return Hash(manifest.primitive, manifest.block_bytes, manifest.digest_bytes, ())
        if manifest.key_bytes:
            return Cipher(manifest.primitive, manifest.block_bytes, manifest.key_bytes, ())
    second_size = "key_bytes" if manifest.state_bytes is None else "digest_bytes"
    missing = [field for field in ("block_bytes", second_size, "vectors") if not getattr(manifest, field)]
    raise ValueError(
        f"primitive: cipherrig has no model of {manifest.primitive!r}."
        f"{suggest(manifest.primitive, primitives.names())} For a new primitive, add {' and '.join(missing)}."
    )


def _for_hash(manifest: Manifest, primitive: Hash) -> Hash:
    if manifest.state_bytes is None:
        raise ValueError("state_bytes is missing. Add the size of the hash's state.")
    if manifest.scenarios not in (None, ("hash",)):
        raise ValueError('scenarios: a hash serves only "hash".')
    own = []
    for number, answer in enumerate(manifest.vectors, 1):
        vector = HashVector(*_fields(answer, number, message=None, digest=primitive.digest_bytes))
        if primitive.digest:
            _compare(number, primitive.name, primitive.digest(vector.message), vector.digest)
        own.append(vector)
    return replace(primitive, vectors=(*primitive.vectors, *own))


def _for_cipher(manifest: Manifest, primitive: Cipher) -> Cipher:
    size = primitive.block_bytes
    if manifest.schedule_bytes is None:
        raise ValueError("schedule_bytes is missing. Add the size of the expanded key.")
    if "hash" in (manifest.scenarios or ()):
        raise ValueError('scenarios: a cipher cannot serve "hash".')
    if size > MOST_CIPHER_BLOCK_BYTES:
        raise ValueError(f"block_bytes is over the limit of {MOST_CIPHER_BLOCK_BYTES}.")
    offset = manifest.key_offset_bytes
    if offset is not None and offset + primitive.key_bytes > manifest.schedule_bytes:
        raise ValueError(
            f"key_offset_bytes: a key of {primitive.key_bytes} bytes at {offset} ends beyond the schedule."
        )
    if len(manifest.bit_order or ()) % (8 * size):
        raise ValueError(f"bit_order must cover whole blocks of {8 * size} bits.")
    own = []
    for number, answer in enumerate(manifest.vectors, 1):
        vector = CipherVector(*_fields(answer, number, key=primitive.key_bytes, plaintext=size, ciphertext=size))
        if primitive.encrypt:
            _compare(number, primitive.name, primitive.encrypt(vector.key, vector.plaintext), vector.ciphertext)
        own.append(vector)
    return replace(primitive, vectors=(*primitive.vectors, *own))


def _fields(answer: KnownAnswer, number: int, **sizes: int | None) -> list[bytes]:
    values = []
    for field, size in sizes.items():
        value = getattr(answer, field)
        if value is None:
            raise ValueError(f"vectors[{number}].{field} is missing. Add it.")
        if size is not None and len(value) != size:
            raise ValueError(f"vectors[{number}].{field} has {len(value)} bytes. Give {size} ({2 * size} hex digits).")
        values.append(value)
    return values


def _compare(number: int, name: str, modelled: bytes, stated: bytes) -> None:
    if modelled != stated:
        raise ValueError(
            f"vectors[{number}]: cipherrig's {name} gives {modelled.hex()}, not {stated.hex()}. "
            "If yours has another byte order, give the primitive a name of its own."
        )
