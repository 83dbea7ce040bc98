"""First contact with a rig: checks each link of the chain in turn, and says how to mend the one that is broken."""

import grp
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cipherrig.build.harness import build_harness
from cipherrig.build.image import assemble
from cipherrig.build.toolchain import Toolchain
from cipherrig.errors import RigFault
from cipherrig.measure.bench import open_bench
from cipherrig.measure.events import Listener
from cipherrig.measure.pipeline import worker_pool
from cipherrig.process import find_tool
from cipherrig.records.rig import Rig
from cipherrig.virtual.board import build_simulator


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "failed", "skipped"]
    text: str


def examine(rig: Rig, listener: Listener, log: Path | None = None) -> Iterator[Finding]:
    """Writes the bare harness to the chip, unless it holds that already. Instruments' traffic goes to `log`."""
    findings = [_check(name, look) for name, look in _host_checks(rig).items()]
    yield from findings
    if all(finding.state == "ok" for finding in findings):
        yield from _examine_bench(rig, listener, log)


def _host_checks(rig: Rig) -> dict[str, Callable[[], str]]:
    def simulator() -> str:
        build_simulator()
        return "builds (ctr needs it on every rig)"

    checks = {"compiler": lambda: Toolchain().version, "avrdude": lambda: find_tool("avrdude"), "simavr": simulator}
    if rig.virtual is None:
        checks["link port"] = lambda: _port(rig.link.port or "")
        if (rig.programmer.port or "").startswith("/"):
            checks["programmer port"] = lambda: _port(rig.programmer.port or "")
    return checks


def _port(name: str) -> str:
    path = Path(name)
    if not path.exists():
        present = sorted(map(str, Path("/dev/serial/by-id").glob("*")))
        raise RigFault(f"{name} does not exist. Plug it in, or correct the rig file. Present: {present or 'none'}.")
    if not os.access(path, os.R_OK | os.W_OK):
        group = grp.getgrgid(path.stat().st_gid).gr_name
        raise RigFault(f"you may not use {name}. Run `sudo usermod -aG {group} $USER` and log in again.")
    return f"{name} is readable and writable"


def _examine_bench(rig: Rig, listener: Listener, log: Path | None) -> Iterator[Finding]:
    with ExitStack() as stack:
        image = assemble(build_harness(rig), [], stack.enter_context(worker_pool()))
        roles = rig.instruments.roles if rig.instruments else ()
        bench = stack.enter_context(open_bench(rig, listener, roles=roles, log=log))
        board, contacts, measuring = bench.board, [], {}
        if bench.kit:
            from cipherrig.measure.energy.checkup import contact_checks, measuring_checks

            contacts = [_check(name, look) for name, look in contact_checks(bench.kit).items()]
            measuring = measuring_checks(bench.kit, board, image)
        yield from contacts

        def programmer() -> str:
            board.read_chip()
            return f"{rig.programmer.kind} reaches the chip"

        def fuses() -> str:
            board.check_fuses()
            return f"{board.fuses} (low/high/extended)"

        def link() -> str:
            board.greet()
            board.load(image)
            pattern = bytes(range(128))
            board.harness.write(rig.target.ram_start, pattern)
            if board.harness.read(rig.target.ram_start, len(pattern)) != pattern:
                raise RigFault("RAM did not hold what was written. Check the supply, or replace the chip.")
            return f"the harness answers at {rig.link.baud} baud, and flash verifies"

        def timer() -> str:
            board.check_timer(image)
            return f"exact on routines of known length, after {board.overhead_cycles} cycles of overhead"

        steps = {
            "programmer": programmer,
            "signature": lambda: f"{rig.target.signature.hex(' ')}, an {rig.chip.target}",
            "fuses": fuses,
            "link": link,
            "timer": timer,
            "clock": lambda: f"{board.check_clock(image) / 1e6:.3f} MHz by this computer's clock",
        }
        failed = False
        for name, look in (steps | measuring).items():
            if failed or (name in measuring and any(contact.state == "failed" for contact in contacts)):
                yield Finding(name, "skipped", "needs the checks above")
            elif name == "clock" and not rig.chip.check_clock:
                yield Finding(name, "skipped", "chip.check_clock is off")
            else:
                yield (finding := _check(name, look))
                failed = finding.state == "failed"


def _check(name: str, look: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", look())
    except RigFault as fault:
        return Finding(name, "failed", str(fault))
