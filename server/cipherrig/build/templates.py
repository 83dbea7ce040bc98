"""Writes a working implementation for a user to edit."""

import json
import string
from pathlib import Path
from typing import Literal

from cipherrig import paths, primitives
from cipherrig.build.objects import write_files
from cipherrig.build.sources import MANIFEST
from cipherrig.documents import parse_toml
from cipherrig.errors import UsageError
from cipherrig.records.manifest import Manifest


def write_template(folder: Path, kind: Literal["cipher", "hash"], suffix: Literal[".c", ".S"]) -> list[str]:
    """Names the primitive after the folder, and returns the files' names."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is there already. Choose another name, or empty it.")
    name, template = folder.resolve().name, paths.FIRMWARE / "templates" / kind
    primitive = f"my-{name}" if primitives.find(name.strip().lower()) else name
    text = string.Template((template / f"{MANIFEST}.in").read_text(encoding="utf-8"))
    manifest = text.substitute(primitive=json.dumps(primitive, ensure_ascii=False)).encode(errors="replace")
    parse_toml(manifest, Manifest, str(folder))
    # The model's template does not end in .py, since hatchling cannot make an editable install of data that does.
    code, model = ((template / file).read_bytes() for file in (kind + suffix, "model.py.in"))
    files = {MANIFEST: manifest, kind + suffix: code, "model.py": model}
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, files)
    return list(files)
