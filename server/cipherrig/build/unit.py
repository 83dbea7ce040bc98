"""Links one implementation alone for one scenario, and takes its sizes from the ELF."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cipherrig import cache, paths
from cipherrig.build.elf import RAM_OFFSET, Elf, read_elf
from cipherrig.build.objects import Objects, write_files
from cipherrig.build.plan import MODE_LOOP_PREFIX, ctr_blocks, possible_routines
from cipherrig.build.toolchain import BuildFailure
from cipherrig.errors import ImplementationFault
from cipherrig.records.image import Plan
from cipherrig.records.implementation import Implementation
from cipherrig.records.primitive import Cipher

SLOT_ALIGNMENT = 256

_LINK_FILES = ("harness/slot.ld", "harness/modes.S", "include/cipherrig.inc", "include/cipherrig.h")
# The linker shortens a call that an rcall can make, but turning `rcall; ret` into `rjmp` would rewrite the routine.
_LINK_FLAGS = ("-mrelax", "-nostartfiles", "-Wl,--gc-sections", "-Wl,--no-call-ret-replacement", "-Tslot.ld")


@dataclass(frozen=True)
class Sizes:
    code_bytes: int
    padding_bytes: int
    static_bytes: int
    data_bytes: int
    static_end: int
    alignment: int


@dataclass(frozen=True)
class Unit:
    plan: Plan
    objects: Objects
    folder: Path
    sizes: Sizes
    operation_code_bytes: Mapping[str, int]
    encrypt_only: Sizes | None
    image_hash: str
    flash_schedules: Mapping[bytes, bytes] = field(default_factory=dict)

    @property
    def elf_path(self) -> Path:
        """Linked at address 0."""
        return self.folder / "whole.elf"

    @property
    def linked_bytes(self) -> int:
        return self.sizes.code_bytes + self.sizes.padding_bytes

    @property
    def flash_bytes(self) -> int:
        return self.linked_bytes + sum(map(len, self.flash_schedules.values()))


def link_unit(implementation: Implementation, objects: Objects, plan: Plan) -> Unit:
    files = {Path(name).name: (paths.FIRMWARE / name).read_bytes() for name in _LINK_FILES}
    mode_defines = _mode_defines(implementation, plan)

    def fill(folder: Path) -> None:
        write_files(folder, files)
        _copy_objects(objects.folder, folder)
        if mode_defines:
            flags = [f"-mmcu={objects.target.name}", "-mrelax", *mode_defines]
            objects.toolchain.run([*flags, "-c", "modes.S", "-o", "modes.o"], folder)
        operations = tuple(plan.routines)
        encrypting = tuple(name for name in operations if name in ("setup", "encrypt"))
        sizes = {}
        for subset in dict.fromkeys([operations, encrypting, *((name,) for name in operations)]):
            if subset:
                name = "whole" if subset == operations else "part"
                elf = _link(objects, folder, name, (plan.routines[each].symbol for each in subset), 0)
                _check_entries(elf, (plan.routines[each].symbol for each in subset))
                sizes[subset] = _sizes(elf, (folder / f"{name}.map").read_text(errors="replace"), objects)
        facts = {
            "sizes": asdict(sizes[operations]),
            "encrypt_only": asdict(sizes[encrypting]) if encrypting else None,
            "operation_code_bytes": {name: sizes[name,].code_bytes for name in operations},
            "image_hash": hashlib.sha256(read_elf(folder / "whole.elf").flash).hexdigest(),
        }
        (folder / "unit.json").write_text(json.dumps(facts))
        for scrap in [*folder.glob("part.*"), folder / "whole.map"]:
            scrap.unlink()

    folder = cache.entry("units", (objects.folder.name, plan.routines, mode_defines, files, _LINK_FLAGS), fill)
    facts = json.loads((folder / "unit.json").read_bytes())
    encrypt_only = facts["encrypt_only"] and Sizes(**facts["encrypt_only"])
    sizes = Sizes(**facts["sizes"])
    return Unit(plan, objects, folder, sizes, facts["operation_code_bytes"], encrypt_only, facts["image_hash"])


def place_unit(unit: Unit, address: int) -> Elf:
    """Links it again, at its place in an image."""

    def fill(folder: Path) -> None:
        relink(unit, unit.objects, folder, address, "-Wl,--strip-debug")
        for scrap in [*folder.glob("*.o"), folder / "placed.map", folder / "slot.ld"]:
            scrap.unlink()

    return read_elf(cache.entry("placed", (unit.folder.name, address), fill) / "placed.elf")


def relink(unit: Unit, objects: Objects, folder: Path, address: int, *flags: str) -> Path:
    """Links the unit in `folder`, with `objects` in place of its own. Returns the ELF file."""
    shutil.copy(unit.folder / "slot.ld", folder)
    _copy_objects(unit.folder, folder)
    _copy_objects(objects.folder, folder)
    _link(objects, folder, "placed", (routine.symbol for routine in unit.plan.routines.values()), address, *flags)
    return folder / "placed.elf"


def _copy_objects(source: Path, folder: Path) -> None:
    for path in source.glob("*.o"):
        shutil.copy(path, folder)


def _mode_defines(implementation: Implementation, plan: Plan) -> list[str]:
    cipher = implementation.primitive
    if not isinstance(cipher, Cipher) or not any(r.symbol.startswith(MODE_LOOP_PREFIX) for r in plan.routines.values()):
        return []
    routines = possible_routines(implementation)
    calls = (f"-D{name.upper()}={routines[name].symbol}" for name in ("encrypt", "decrypt", "encrypt_flash"))
    return [f"-DBLOCK_BYTES={cipher.block_bytes}", f"-DCTR_BLOCKS={ctr_blocks(cipher)}", *calls]


def _link(objects: Objects, folder: Path, name: str, symbols: Iterable[str], address: int, *extra: str) -> Elf:
    arguments = [
        f"-mmcu={objects.target.name}",
        f"-Wl,--defsym=slot_address={address}",
        f"-Wl,--defsym=static_address={RAM_OFFSET + objects.target.ram_start}",
        *_LINK_FLAGS,
        *extra,
        *(f"-Wl,--undefined={symbol}" for symbol in symbols),
        *sorted(path.name for path in folder.glob("*.o")),
        f"-Wl,-Map={name}.map",
        *("-o", f"{name}.elf"),
    ]
    try:
        objects.toolchain.run(arguments, folder)
    except BuildFailure as failure:
        if "`__heap_start'" in failure.log:
            raise ImplementationFault(
                "needs malloc, but there is no heap. Keep its data in the schedule, the state or static variables."
            ) from None
        raise
    return read_elf(folder / f"{name}.elf")


def _check_entries(elf: Elf, symbols: Iterable[str]) -> None:
    for symbol in symbols:
        if elf.symbols[symbol] >= elf.size(".text"):
            raise ImplementationFault(f"{symbol} is not code in flash. In assembly, put .text before it.")
        if elf.symbols[symbol] % 2:
            raise ImplementationFault(f"{symbol} starts at an odd address. Put .balign 2 after the table before it.")


def _sizes(elf: Elf, link_map: str, objects: Objects) -> Sizes:
    """The ELF does not say which of its bytes are padding, so the linker's map does."""
    padding = dict.fromkeys((".text", ".data", ".bss"), 0)
    for part in re.split(r"\n(?=\S)", link_map.partition("Linker script and memory map")[2]):
        if (name := part.partition(" ")[0]) in padding:
            between = (int(size, 16) for size in re.findall(r"\*fill\* +0x\w+ +(0x\w+)", part))
            kept = re.findall(r"^ (\.\S+)\s+0x\w+ +0x\w+ (\d+\.o)$", part, re.MULTILINE)
            padding[name] = sum(between) + sum(objects.padding_bytes[file].get(section, 0) for section, file in kept)
    flash_padding = padding[".text"] + padding[".data"]
    ram = [elf.sections[name] for name in (".data", ".bss") if name in elf.sections]
    return Sizes(
        code_bytes=len(elf.flash) - flash_padding,
        padding_bytes=flash_padding,
        static_bytes=sum(section.size_bytes for section in ram) - padding[".data"] - padding[".bss"],
        data_bytes=elf.size(".data"),
        static_end=max((section.end - RAM_OFFSET for section in ram), default=objects.target.ram_start),
        alignment=max(SLOT_ALIGNMENT, elf.sections[".text"].alignment if ".text" in elf.sections else 0),
    )
