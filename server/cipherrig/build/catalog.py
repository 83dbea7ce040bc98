"""Turns selectors into implementations."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path

from cipherrig import paths
from cipherrig.build.origin import find_origin
from cipherrig.build.primitive import resolve_primitive
from cipherrig.build.sources import MANIFEST, compiled_files, snapshot
from cipherrig.documents import parse_toml, read_toml, suggest
from cipherrig.errors import UsageError
from cipherrig.records.implementation import Implementation, Sources
from cipherrig.records.manifest import Manifest
from cipherrig.records.result import Origin


def shipped_folders() -> dict[str, Path]:
    """By name: ciphers, then hashes."""
    manifests = sorted(paths.FIRMWARE.glob(f"*/*/*/{MANIFEST}"))
    return {f"{path.parent.parent.name}/{path.parent.name}": path.parent for path in manifests}


def select(selectors: Iterable[str]) -> list[Implementation]:
    """In the selectors' order, each once."""
    shipped = shipped_folders()
    folders = dict.fromkeys(folder for selector in selectors for folder in _folders(selector, shipped))
    return [load_folder(folder, _shipped_origin() if folder in shipped.values() else None) for folder in folders]


def select_all() -> list[Implementation]:
    return [load_folder(folder, _shipped_origin()) for folder in shipped_folders().values()]


def load_folder(folder: Path, origin: Origin | None = None, within: Path | None = None) -> Implementation:
    sources = snapshot(folder, read_toml(folder / MANIFEST, Manifest), within)
    return load_sources(sources, folder.name, origin or find_origin(folder), str(folder / MANIFEST))


def load_sources(sources: Sources, folder_name: str, origin: Origin, where: str) -> Implementation:
    manifest = parse_toml(sources.files[sources.manifest_path], Manifest, where)
    primitive = resolve_primitive(manifest, where)
    compiled_files(sources, manifest, where)
    return Implementation(manifest.name or folder_name, manifest, primitive, sources, origin)


def _folders(selector: str, shipped: dict[str, Path]) -> list[Path]:
    wanted = selector.lower().rstrip("/")
    named = [folder for name, folder in shipped.items() if wanted in (name, name.partition("/")[0])]
    path = Path(os.path.realpath(selector))
    folder = path.parent if path.name == MANIFEST else path
    if selector and os.path.isfile(folder / MANIFEST):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        if named not in ([], [folder]) and not selector.endswith("/"):
            raise UsageError(f"{selector} is both a folder here and a shipped name. For the folder, write ./{selector}")
        return [folder]
    if named:
        return named
    if selector and os.path.isdir(folder):  # noqa: PTH112
        raise UsageError(f"{selector} has no {MANIFEST}. docs/implementations.md says what goes in one.")
    names = [*shipped, *{name.partition("/")[0] for name in shipped}]
    raise UsageError(
        f"{selector!r} is not a primitive, an implementation or a folder."
        + (suggest(selector, names) or " `cipherrig list` shows the names.")
    )


@functools.cache
def _shipped_origin() -> Origin:
    in_git = paths.IS_CHECKOUT and (paths.DATA / ".git").exists()
    found = find_origin(paths.FIRMWARE) if in_git else Origin(project="")
    return found.model_copy(update={"project": "cipherrig", "folder": None})
