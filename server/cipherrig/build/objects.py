"""Compiles an implementation's sources."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cipherrig import cache
from cipherrig.build.alignment import assembler_search, settle_alignment
from cipherrig.build.elf import inner_padding, read_elf
from cipherrig.build.sources import compiled_files, relative_to_root
from cipherrig.build.toolchain import BuildFailure, Toolchain
from cipherrig.errors import DoesNotFit, ImplementationFault
from cipherrig.records.implementation import Implementation
from cipherrig.records.manifest import Convention
from cipherrig.records.target import Target

_PLACED_SECTIONS = (".text", ".progmem", ".data", ".rodata", ".bss", ".noinit", ".jumptables", ".lowtext")


@dataclass(frozen=True)
class Objects:
    target: Target
    toolchain: Toolchain
    folder: Path
    symbols: frozenset[str]
    log: str
    padding_bytes: Mapping[str, Mapping[str, int]]
    """Inside each section of each object file."""


def recorded_flags(implementation: Implementation, toolchain: Toolchain) -> tuple[str, ...]:
    level, *flags = toolchain.flags
    if implementation.sources.is_felics and "-fno-common" in flags:
        # Under the GCC 4 of its day, a header may define a variable, and other files may call an `inline` function.
        flags = [*(flag for flag in flags if flag != "-fno-common"), "-fcommon", "-fgnu89-inline"]
    return implementation.optimisation or level, *flags, *(f"-D{define}" for define in implementation.manifest.defines)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def compile_objects(
    implementation: Implementation, target: Target, convention: Convention, toolchain: Toolchain
) -> Objects:
    sources, manifest = implementation.sources, implementation.manifest
    directories = [*(f"source/{relative_to_root(sources, name)}" for name in (".", *manifest.include_dirs)), "include"]
    flags = [
        f"-mmcu={target.name}",
        *recorded_flags(implementation, toolchain),
        *(["-DCIPHERRIG_BARE"] if convention == "bare" else []),
        *(f"-I{directory}" for directory in directories),
        *assembler_search(directories),
        *("-Wall", "-Wextra", "-g", "-pipe", "-fmax-errors=20"),
    ]

    def fill(folder: Path) -> None:
        write_files(folder / "source", sources.files)
        write_files(folder / "include", sources.library)
        # Without this and -pipe, temporary names would be in the ELF, and equal builds would differ.
        anonymous = [f"-fdebug-prefix-map={folder.resolve()}=."]
        log, symbols, padding = "", set(), {}
        for number, name in enumerate(compiled_files(sources, manifest, implementation.name)):
            log += toolchain.run([*flags, *anonymous, "-c", f"source/{name}", "-o", f"{number:04}.o"], folder)
            path = folder / f"{number:04}.o"
            symbols |= _inspect(path, name)
            found = settle_alignment(toolchain, [*flags, *anonymous], f"source/{name}", path, directories)
            padding[path.name] = Counter(found) | Counter(inner_padding(path))  # The larger of the two.
        (folder / "objects.json").write_text(json.dumps({"symbols": sorted(symbols), "log": log, "padding": padding}))
        shutil.rmtree(folder / "source")
        shutil.rmtree(folder / "include")

    try:
        folder = cache.entry("objects", (toolchain.fingerprint, flags, sources), fill)
    except BuildFailure as failure:
        # The assembler names the wrong opcode, so only its place is passed on.
        if place := re.search(r"^(.+): Error: illegal opcode \w+ for mcu", failure.log, re.MULTILINE):
            raise DoesNotFit(f"needs mul or another instruction that the {target.name} lacks ({place[1]}).") from None
        raise
    facts = json.loads((folder / "objects.json").read_bytes())
    return Objects(target, toolchain, folder, frozenset(facts["symbols"]), facts["log"], facts["padding"])


def _inspect(path: Path, source: str) -> set[str]:
    """Returns the object's global symbols, and refuses what would act outside the measured calls."""
    elf = read_elf(path)
    for symbol in elf.symbols:
        if symbol == "main" or re.fullmatch(r"__vector_\w+", symbol):
            what = "main" if symbol == "main" else f"the interrupt handler {symbol}"
            raise ImplementationFault(
                f"{source} defines {what}, but the harness runs the chip. Remove it, or leave it out of `sources`."
            )
    for section in elf.sections:
        if not section.startswith(_PLACED_SECTIONS):
            raise ImplementationFault(
                f"{source} has a {section} section, which has no place beside the harness. "
                "Put code in .text, flash tables in .progmem and variables in .data or .bss."
            )
    return set(elf.symbols)
