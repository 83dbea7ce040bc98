"""Compiles, starts and steers a virtual board: a C program behind two pseudo-terminals that obeys lines of text."""

import contextlib
import os
import select
import subprocess
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from cipherrig import paths
from cipherrig.errors import RigFault
from cipherrig.harness.device import WatchedCall
from cipherrig.records.rig import Fault, Rig, VirtualSettings
from cipherrig.system import cache
from cipherrig.system.process import check_not_killed, run_tool
from cipherrig.system.sandbox import confine
from cipherrig.system.scratch import tool_environment

_TIMEOUT_S = 30
_ERASED = b"\xff"
_COMPILING = threading.Lock()
"""Boards that start together wait for one compilation."""


def compile_simulator(sources: Path, flags: Sequence[str], *, libraries: Sequence[str] = (), packages: str) -> Path:
    """`packages` are the Debian packages that it needs."""
    files = sorted(sources.glob("*.[ch]"))

    def fill(folder: Path) -> None:
        # As one unit it compiles in half the time, and the step loop is inlined.
        (folder / "all.c").write_text("".join(f'#include "{path.name}"\n' for path in files if path.suffix == ".c"))
        command = ["cc", "-pipe", *flags, f"-I{sources}", "all.c", *libraries, "-o", "board"]
        done = run_tool(command, cwd=folder, timeout_s=300)
        if check_not_killed("cc", done).returncode:
            raise RigFault(
                f"the virtual board does not build. It needs: sudo apt-get install {packages}\n{done.stderr[:1000]}"
            )

    with _COMPILING:
        return cache.entry("simulator", (flags, [path.read_bytes() for path in files]), fill) / "board"


class SimulatorProcess:
    """Its flash is a file, by default in the home, and lasts from one run to the next.

    `arguments` gives the program's first arguments for that file. Descriptors follow them: those in `shared`, and then
    the pseudo-terminals'.
    """

    def __init__(
        self,
        rig: Rig,
        simulator: Path,
        arguments: Callable[[Path], Sequence[object]],
        flash_file: Path | None,
        sandboxed: bool,
        shared: Sequence[int] = (),
    ) -> None:
        settings = rig.virtual or VirtualSettings()
        self._flash_file = flash_file = flash_file or paths.virtual_board_file(rig.name, rig.chip.target, ".flash")
        flash_file.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as masters, contextlib.ExitStack() as held:
            descriptors = list(shared)
            for master, slave in os.openpty(), os.openpty():
                masters.callback(os.close, master)
                held.callback(os.close, slave)
                descriptors += master, slave
            programmer_port, link_port = map(os.ttyname, descriptors[-3::2])
            command = [str(word) for word in (simulator, *arguments(flash_file), *descriptors)]
            if sandboxed:
                flash_file.touch()
                command = confine(command, readable=[simulator], writable=flash_file)
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=held.enter_context(tool_environment()),
            )
            # Held to the end, so that if this board dies its ports' names are not given to another.
            self._held = held.pop_all()
        try:
            self._answer()
            if rig.programmer.bootloader_bytes:
                self.ask("bootloader")
                programmer_port = link_port
            for fault, value in settings.faults.items():
                self.inject(fault, value)
        except BaseException:
            self.close()
            raise
        self.rig = rig.model_copy(
            update={
                "programmer": rig.programmer.model_copy(update={"port": programmer_port}),
                "link": rig.link.model_copy(update={"port": link_port}),
                "virtual": None,
                "simulated": True,
            }
        )
        """The rig as its drivers see it: two ports like any others."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._held.close()

    def inject(self, fault: Fault, value: int = 1) -> None:
        self.ask(f"fault {fault} {value}")

    def power_cycle(self) -> None:
        self.ask("power_cycle")

    def is_blank(self) -> bool:
        return not self._flash_file.read_bytes().strip(_ERASED)

    def erases(self) -> int:
        return int(self.ask("erases")[0])

    def watch(self, address: int) -> None:
        """Starts counting the routine at this byte address."""
        self.ask(f"watch {address}")

    def watched_calls(self) -> list[WatchedCall]:
        """Those since the last time of asking."""
        return [WatchedCall(*map(int, word.split(":"))) for word in self.ask("calls")]

    def watched_cycles(self) -> dict[int, int]:
        """The cycles spent at each byte address, over all calls since `watch`."""
        return {int(address): int(cycles) for address, cycles in (word.split(":") for word in self.ask("profile"))}

    def ask(self, line: str) -> list[str]:
        """Sends one of the lines that the program's main.c obeys."""
        assert self._process.stdin
        try:
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()
        except OSError:
            raise RigFault("the virtual board has stopped.") from None
        return self._answer()

    def _answer(self) -> list[str]:
        output = self._process.stdout
        assert output
        words = output.readline().decode().split() if select.select([output], [], [], _TIMEOUT_S)[0] else []
        if words[:1] != ["ok"]:
            raise RigFault("the virtual board has stopped, or did not start. `cipherrig doctor` checks its tools.")
        return words[1:]
