"""The commands that use a board without storing results: `call`, `flash`, `doctor` and `virtual-board`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import ImplementationArgument, RigOption, TargetOption
from cipherrig.errors import RigFault, UsageError

if TYPE_CHECKING:
    from cipherrig.measure.events import Listener
    from cipherrig.measure.single import Direction
    from cipherrig.records.implementation import Implementation
    from cipherrig.records.rig import Rig


def call(
    selector: ImplementationArgument,
    key: Annotated[str | None, typer.Option(metavar="HEX", help="The key.")] = None,
    encrypt: Annotated[str | None, typer.Option(metavar="HEX", help="A block to encrypt.")] = None,
    decrypt: Annotated[str | None, typer.Option(metavar="HEX", help="A block to decrypt.")] = None,
    message: Annotated[str | None, typer.Option("--hash", metavar="HEX", help="Up to 1024 bytes to hash.")] = None,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
) -> None:
    """Compute one block or one digest on the board, and print its hex."""
    from cipherrig.measure.single import compute
    from cipherrig.rig.description import load_rig

    texts: dict[Direction, str | None] = {"encrypt": encrypt, "decrypt": decrypt, "hash": message}
    given = [(direction, text) for direction, text in texts.items() if text is not None]
    if len(given) != 1 or (key is None) != (message is not None):
        raise UsageError("Give --key with --encrypt, --key with --decrypt, or --hash alone.")
    [(direction, text)] = given
    key_bytes, data = hex_option("key", key or ""), hex_option(direction, text)
    implementation, rig = select_one(selector), load_rig(rig_name, target)
    with counting_writes(rig) as listener:
        output = compute(implementation, direction, key_bytes, data, rig, listener)
    print(output.hex())


def flash(selector: ImplementationArgument, rig_name: RigOption = "virtual", target: TargetOption = None) -> None:
    """Leave one cipher on the board, for a SimpleSerial client of your own."""
    from cipherrig.measure.single import load_single
    from cipherrig.measure.tasks import Options
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.rig.description import load_rig

    implementation, rig = select_one(selector), load_rig(rig_name, target)
    with counting_writes(rig) as listener, load_single(implementation, rig, Options(("block", "batch")), listener):
        pass
    make_console().print(
        plain(f"{rig.name} serves {implementation.name} over SimpleSerial v2.1, {rig.link.baud} baud.")
    )


def doctor(
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
    log: Annotated[
        Path | None, typer.Option("--log-traffic", metavar="FILE", help="Record all that passes to a scope or meter.")
    ] = None,
) -> None:
    """Check the tools and the rig, and say how to mend what is wrong."""
    from rich.text import Text

    from cipherrig.measure.doctor import examine
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.rig.description import load_rig

    rig, console = load_rig(rig_name, target), make_console()
    if log:
        if not rig.gives_joules:
            raise UsageError(f"--log-traffic: {rig.name} has no scope or meter.")
        log.write_bytes(b"")
    styles = {"ok": "green", "failed": "bold red", "skipped": "dim"}
    console.print(plain(f"{rig.name}{' (simulated)' if rig.is_simulated else ''}", "bold"))
    failed = False
    with counting_writes(rig) as listener:
        for finding in examine(rig, listener, log):
            text = plain(f"{finding.check:16}{finding.text}".replace("\n", "\n" + " " * 24))
            console.print(Text.assemble((f"{finding.state:8}", styles[finding.state]), text), soft_wrap=True)
            failed |= finding.state == "failed"
    raise typer.Exit(RigFault.exit_status if failed else 0)


def virtual_board(rig_name: RigOption = "virtual", target: TargetOption = None) -> None:
    """Serve a virtual board on two pseudo-terminals, for avrdude or a script of your own, until Ctrl-C."""
    import signal

    from cipherrig.cli.progress import Notices
    from cipherrig.rig.description import load_rig
    from cipherrig.rig.lock import lock_board
    from cipherrig.virtual.board import VirtualBoard

    rig = load_rig(rig_name, target)
    if rig.virtual is None:
        raise UsageError(f"{rig.name} is not a virtual rig.")
    with lock_board(rig, Notices().notice), VirtualBoard(rig) as board:
        print(f"programmer {board.rig.programmer.port}\nlink {board.rig.link.port}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            signal.pause()


def select_one(selector: str) -> "Implementation":
    from cipherrig.build.catalog import select

    found = select([selector])
    if len(found) != 1:
        raise UsageError(f"{selector} has several variants. Name one: {', '.join(each.name for each in found)}.")
    return found[0]


def hex_option(option: str, text: str) -> bytes:
    from cipherrig.records.base import parse_hex

    try:
        return parse_hex(text)
    except ValueError as error:
        raise UsageError(f"--{option}: {error}") from None


@contextlib.contextmanager
def counting_writes(rig: "Rig", shown: "Listener | None" = None) -> Iterator["Listener"]:
    """A listener that prints notices and counts flash writes against the chip. Rig faults get the board's name."""
    from cipherrig.cli.progress import Notices
    from cipherrig.measure.recording import Recorder
    from cipherrig.store.results import Store

    with Store() as store:
        try:
            yield Recorder(store, rig, None, shown or Notices())
        except RigFault as fault:
            raise RigFault(f"{rig.name}: {fault}") from None
