"""Where the shipped files and the user's state are."""

import hashlib
import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (_PACKAGE / "data").is_dir()
DATA = _PACKAGE.parent.parent if IS_CHECKOUT else _PACKAGE / "data"
FIRMWARE = DATA / "firmware"
RIGS = DATA / "rigs"


def home() -> Path:
    return Path(os.environ.get("CIPHERRIG_HOME") or platformdirs.user_data_dir("cipherrig")).expanduser().absolute()


def results_file() -> Path:
    return home() / "results" / "results.sqlite"


def virtual_board_file(rig_name: str, target: str, suffix: str) -> Path:
    """A rig's name may be too long for a file's, or not fit the locale's encoding."""
    return home() / "boards" / f"{target}-{hashlib.sha256(rig_name.encode()).hexdigest()[:16]}{suffix}"
