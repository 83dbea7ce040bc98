"""Links one implementation alone for one scenario, and takes its sizes from the ELF."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from cipherrig.build.toolchain import Linked, Objects, Sizes
from cipherrig.errors import ImplementationFault
from cipherrig.records.image import Plan
from cipherrig.system import cache
from cipherrig.system.cache import write_files

_USUAL_POOL_BYTES = 256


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
    host: "Unit | None" = None
    """This unit has no code of its own, and calls routines inside that one, which comes just before it in an image."""

    @property
    def elf_path(self) -> Path:
        """This is the unit, linked at address 0."""
        return self.folder / "whole.elf"

    @property
    def linked_bytes(self) -> int:
        return self.sizes.code_bytes + self.sizes.padding_bytes

    @property
    def flash_bytes(self) -> int:
        return 0 if self.host else self.linked_bytes + sum(map(len, self.flash_schedules.values()))


def link_unit(objects: Objects, plan: Plan) -> Unit:
    toolchain, files = objects.toolchain, objects.toolchain.link_files()
    pool_bytes = _random_pool_bytes(objects, plan)

    def fill(folder: Path) -> None:
        write_files(folder, files)
        _copy_objects(objects.folder, folder)
        if plan.mode_defines:
            toolchain.compile_mode_loops(objects.target, folder, plan.mode_defines)
        if pool_bytes:
            toolchain.compile_randombytes(objects.target, folder, pool_bytes)
        whole, sizes = tuple(plan.routines), {}
        for subset in filter(None, dict.fromkeys([whole, plan.encrypt_only, *((name,) for name in whole)])):
            output = folder / ("whole.elf" if subset == whole else "part.elf")
            sizes[subset] = toolchain.link(objects, output, [plan.routines[name].symbol for name in subset], 0)
        facts = {
            "sizes": asdict(sizes[whole]),
            "encrypt_only": asdict(sizes[plan.encrypt_only]) if plan.encrypt_only else None,
            "operation_code_bytes": {name: sizes[name,].code_bytes for name in whole},
            "image_hash": hashlib.sha256((linked := toolchain.read(folder / "whole.elf")).flash).hexdigest(),
            "has_constructors": linked.constructors is not None,
        }
        (folder / "unit.json").write_text(json.dumps(facts))
        (folder / "part.elf").unlink(missing_ok=True)

    key = objects.folder.name, plan.routines, plan.encrypt_only, plan.mode_defines, pool_bytes, files
    try:
        folder = cache.entry("units", key, fill)
    except ImplementationFault as fault:
        raise objects.explain(fault) from None
    facts = json.loads((folder / "unit.json").read_bytes())
    encrypt_only = facts["encrypt_only"] and Sizes(**facts["encrypt_only"])
    sizes = Sizes(**facts["sizes"])
    is_wide = any(plan.routines[call.routine].is_wide for call in plan.simple_calls)
    if is_wide or plan.masking.shared or any(sizes.random_pool) or facts["has_constructors"]:
        # A SimpleSerial client supplies no shares, random bytes or long arguments, and runs no constructors.
        plan = replace(plan, simple_calls=())
    return Unit(plan, objects, folder, sizes, facts["operation_code_bytes"], encrypt_only, facts["image_hash"])


def hosted(plan: Plan, host: Unit) -> Unit | None:
    """Serves a plan with the code of another unit, if that holds all of its routines."""
    symbols = host.objects.toolchain.read(host.elf_path).symbols
    if any(routine.symbol not in symbols for routine in plan.routines.values()):
        return None
    return replace(host, plan=plan, flash_schedules={}, host=host)


def place_unit(unit: Unit, address: int) -> Linked:
    """Links the unit again, at its place in an image. The cache keeps what was read, as an ELF file is slow to read."""

    def fill(folder: Path) -> None:
        linked = unit.objects.toolchain.read(relink(unit, unit.objects, folder, address, strip=True))
        for scrap in list(folder.iterdir()):
            scrap.unlink()
        (folder / "flash.bin").write_bytes(linked.flash)
        (folder / "addresses.json").write_text(json.dumps([linked.symbols, linked.constructors]))

    folder = cache.entry("placed", (unit.folder.name, address), fill)
    return Linked((folder / "flash.bin").read_bytes(), *json.loads((folder / "addresses.json").read_bytes()))


def relink(unit: Unit, objects: Objects, folder: Path, address: int, strip: bool = False) -> Path:
    """Links the unit in `folder`, with `objects` in place of its own. Returns the ELF file."""
    write_files(folder, objects.toolchain.link_files())
    _copy_objects(unit.folder, folder)
    _copy_objects(objects.folder, folder)
    symbols = [routine.symbol for routine in (unit.host or unit).plan.routines.values()]
    objects.toolchain.link(objects, folder / "placed.elf", symbols, address, strip)
    return folder / "placed.elf"


def _random_pool_bytes(objects: Objects, plan: Plan) -> int:
    """Any object or archive that calls `randombytes` holds that name. If none does after all, the linker drops it."""
    is_named = any(b"randombytes\0" in path.read_bytes() for path in objects.folder.iterdir() if path.is_file())
    if not is_named or "randombytes" in objects.symbols:
        return 0
    return plan.masking.random_bytes or min(_USUAL_POOL_BYTES, objects.target.ram_bytes // 8)


def _copy_objects(source: Path, folder: Path) -> None:
    for path in source.glob("*.[oa]"):
        shutil.copy(path, folder)
