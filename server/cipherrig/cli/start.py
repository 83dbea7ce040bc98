"""`cipherrig new` and `cipherrig init`: a first implementation and a first rig file."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cipherrig.errors import UsageError


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.", show_default=False)],
    assembly: Annotated[bool, typer.Option("--asm", help="In assembly, not C.")] = False,
    is_hash: Annotated[bool, typer.Option("--hash", help="A hash, not a block cipher.")] = False,
) -> None:
    """Write a working implementation to edit."""
    from cipherrig.build.templates import write_template

    files = write_template(folder, "hash" if is_hash else "cipher", ".S" if assembly else ".c")
    _say(f"Wrote {', '.join(files)} in {folder}. Measure it with:\n  cipherrig run {_as_typed(folder)}")


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rig file to write.")] = Path("rig.toml"),
    like: Annotated[str, typer.Option(metavar="NAME", help="The shipped rig to start from.")] = "atmega128-isp",
    port: Annotated[str | None, typer.Option(metavar="PATH", help="The board's serial port.")] = None,
) -> None:
    """Write a rig file for your board, and list the serial ports."""
    from cipherrig.rig.draft import UNCHOSEN_PORT, draft_rig, find_ports, only_usb_port

    if file.exists():
        raise UsageError(f"{file} is there already. Name another file, or remove it.")
    ports = find_ports()
    port = port or only_usb_port(ports)
    text = draft_rig(like, port or UNCHOSEN_PORT, ports)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="replace")
    listing = "".join(f"\n  {each.path}  {each.description}" for each in ports)
    _say(f"Serial ports:{listing}" if ports else "No serial port was found.")
    _say(f"Wrote {file}" + (f" with the port {port}." if port else ". Set its link.port to the board's port."))
    _say(f"Check its chip, clock and programmer, then try the board:\n  cipherrig doctor --rig {_as_typed(file)}")


def _as_typed(path: Path) -> str:
    """With ./ it is taken for neither a shipped name nor an option."""
    return shlex.quote(str(path) if path.is_absolute() else f"./{path}")


def _say(text: str) -> None:
    from cipherrig.report.terminal import make_console, plain

    make_console().print(plain(text), soft_wrap=True)
