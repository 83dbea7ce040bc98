"""Builds a FELICS block cipher folder as it is. docs/felics.md gives the rules.

Its sizes are macros and its known answer is C, so only the compiler can read them. Loading therefore runs nothing
and leaves them open, and the build, which a service does in its sandbox, fills them in.
"""

import re
import struct
from dataclasses import replace
from pathlib import Path

from cipherrig.build.elf import symbol_contents
from cipherrig.build.objects import Objects, compile_objects
from cipherrig.build.primitive import MOST_CIPHER_BLOCK_BYTES
from cipherrig.build.sources import compiled_files, relative_to_root
from cipherrig.build.toolchain import Toolchain
from cipherrig.errors import ImplementationFault
from cipherrig.records.implementation import FELICS_INFO, Implementation, Sources
from cipherrig.records.manifest import Manifest, Scenario
from cipherrig.records.primitive import Cipher, CipherVector
from cipherrig.records.result import Origin
from cipherrig.records.target import Target

_SCENARIO_NUMBERS: dict[Scenario, int] = {"block": 0, "cbc": 1, "ctr": 2}

MANIFEST = Manifest(
    primitive="FELICS", scenarios=tuple(_SCENARIO_NUMBERS), decrypts=True, sources=("*.c",), defines=("AVR",)
)

_SIZE_LIMITS = {"BLOCK_SIZE": (2, MOST_CIPHER_BLOCK_BYTES), "KEY_SIZE": (1, 256), "ROUND_KEYS_SIZE": (0, 0xFFFF)}
_VECTOR_SIZES = {"expectedKey": "KEY_SIZE", "expectedPlaintext": "BLOCK_SIZE", "expectedCiphertext": "BLOCK_SIZE"}
_PROBE = f"""\
#include "cipher.h"
#line 1 "constants.h must define the sizes"
#include "constants.h"
const int32_t cipherrig_sizes[] = {{{", ".join(_SIZE_LIMITS)}}};
""".encode()
_LONE_RET = bytes.fromhex("0895")


def source_folder(folder: Path) -> Path | None:
    """Of a FELICS folder, given as itself or as its `source` folder."""
    for candidate in folder, folder / "source":
        if (candidate / FELICS_INFO).is_file() or (candidate / "encryption_key_schedule.c").is_file():
            return candidate
    return None


def load(sources: Sources, folder_name: str, origin: Origin, where: str) -> Implementation:
    """The primitive is never one of cipherrig's, as FELICS orders the bytes of a cipher in several ways."""
    compiled_files(sources, MANIFEST, where)
    cipher = Cipher(re.sub(r"(?<=.)_v\d+$", "", folder_name), 0, 0, ())
    return Implementation(folder_name, MANIFEST, cipher, sources, origin)


def excuse(sources: Sources) -> str | None:
    """Why a folder that does not build or link here is not at fault, if its implementation.info gives a reason."""
    lines = sources.files[sources.manifest_path].decode("utf-8-sig", "replace").lower().splitlines()
    info = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    if info.get("implementationavr") == "" and any(info.get(f"implementation{cpu}") for cpu in ("msp", "arm", "pc")):
        return "it is not written for AVR"
    has_schedule = any(b"KeySchedule" in each for each in sources.files.values())
    # An authenticated cipher may well have a key schedule inside it.
    if "processplaintextcode" in info or ("implementationdescription" in info and not has_schedule):
        return "it is not a block cipher"
    return None


def build(
    implementation: Implementation, scenario: Scenario, target: Target, toolchain: Toolchain
) -> tuple[Implementation, Objects]:
    """The implementation that it returns has its sizes and its known answer."""
    sources = implementation.sources
    probed = replace(sources, files={**sources.files, relative_to_root(sources, "cipherrig_sizes.c"): _PROBE})
    manifest = MANIFEST.model_copy(update={"defines": (*MANIFEST.defines, f"SCENARIO={_SCENARIO_NUMBERS[scenario]}")})
    objects = compile_objects(replace(implementation, sources=probed, manifest=manifest), target, "callable", toolchain)
    contents: dict[str, bytes] = {}
    for path in objects.folder.glob("*.o"):
        contents |= symbol_contents(path, {"cipherrig_sizes", "RunDecryptionKeySchedule", *_VECTOR_SIZES})
    if contents.get("RunDecryptionKeySchedule") == _LONE_RET:
        objects = replace(objects, symbols=objects.symbols - {"RunDecryptionKeySchedule"})
    sizes = _sizes(contents.get("cipherrig_sizes", b""))
    vector = CipherVector(*(_array(contents, name, macro, sizes[macro]) for name, macro in _VECTOR_SIZES.items()))
    size = sizes["BLOCK_SIZE"]
    # By chance, a ciphertext would look like this at most once in four billion.
    in_nibbles = size >= 8 and 0 < max(vector.ciphertext) < 16 and max(vector.plaintext) < 16
    cipher = Cipher(implementation.primitive.name, size, sizes["KEY_SIZE"], (vector,), in_nibbles=in_nibbles)
    implementation = replace(implementation, primitive=cipher)
    # Having any bit order, even one that moves nothing, keeps a folder out of rankings.
    bit_order = tuple(range(8 * size)) if unranked_reasons(implementation) else None
    sized = MANIFEST.model_copy(update={"schedule_bytes": sizes["ROUND_KEYS_SIZE"], "bit_order": bit_order})
    return replace(implementation, manifest=sized), objects


def unranked_reasons(implementation: Implementation) -> list[str]:
    """Why the figures of a built FELICS folder, though right, cannot stand beside those of other ciphers."""
    cipher = implementation.primitive
    if not (implementation.sources.is_felics and isinstance(cipher, Cipher)):
        return []
    if all(vector.ciphertext == vector.plaintext for vector in cipher.vectors):
        return ["its ciphertext is its plaintext, so it shows only what the calls and the mode loops cost."]
    if cipher.in_nibbles:
        return ["each byte holds four bits of data, so a byte of real data costs twice the cycles per byte shown."]
    return []


def build_mode(implementation: Implementation, scenario: Scenario, block_objects: Objects) -> Objects:
    """`implementation` and `block_objects` come from building `block`."""
    again, objects = build(implementation, scenario, block_objects.target, block_objects.toolchain)
    if again != implementation:
        raise ImplementationFault("its sizes or its test vector depend on SCENARIO. Make them the same in all three.")
    return objects


def _sizes(content: bytes) -> dict[str, int]:
    if len(content) != 4 * len(_SIZE_LIMITS):
        raise ImplementationFault(f"constants.h: {', '.join(_SIZE_LIMITS)} must each be one number.")
    sizes = dict(zip(_SIZE_LIMITS, struct.unpack(f"<{len(_SIZE_LIMITS)}i", content), strict=True))
    for macro, (least, most) in _SIZE_LIMITS.items():
        if not least <= sizes[macro] <= most:
            raise ImplementationFault(f"constants.h: {macro} is {sizes[macro]}. Give {least} to {most} bytes.")
    return sizes


def _array(contents: dict[str, bytes], name: str, macro: str, size: int) -> bytes:
    if name not in contents:
        raise ImplementationFault(f"test_vectors.c: {name} is not defined. Add it, and do not make it static.")
    if len(contents[name]) != size:
        raise ImplementationFault(f"test_vectors.c: {name} has {len(contents[name])} bytes, but {macro} is {size}.")
    return contents[name]
