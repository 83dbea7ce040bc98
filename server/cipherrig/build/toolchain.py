"""The compiler, and the flags that every implementation is built with."""

import functools
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherrig.build.sandbox import run_confined
from cipherrig.errors import ImplementationFault, RigFault
from cipherrig.process import find_tool, run_tool

TIMEOUT_S = 120
_MESSAGE_LINES = 12


class BuildFailure(ImplementationFault):
    def __init__(self, log: str) -> None:
        lines = [line for line in log.splitlines() if not line.startswith("collect2:")]
        first = next((number for number, line in enumerate(lines) if "error" in line.lower()), 0)
        super().__init__("does not build:\n" + "\n".join(line[:300] for line in lines[first:][:_MESSAGE_LINES]))
        self.log = log


@dataclass(frozen=True)
class Toolchain:
    compiler: str = "avr-gcc"
    optimisation: str = "-Os"
    sandboxed: bool = False
    """For sources that are not the user's own. The virtual boards that run them are then sandboxed too."""

    @property
    def flags(self) -> tuple[str, ...]:
        return self.optimisation, "-std=gnu11", "-ffunction-sections", "-fdata-sections", "-fno-common", "-mrelax"

    @property
    def version(self) -> str:
        return _identify(self.compiler)[0]

    @property
    def fingerprint(self) -> tuple[str, ...]:
        """Changes when the compiler, the linker or the C library does. What was built in the open may hold any file."""
        return *_identify(self.compiler), f"sandboxed={self.sandboxed}"

    def run(self, arguments: Sequence[str], cwd: Path) -> str:
        """Returns the compiler's messages. Every path in `arguments` is inside `cwd` and relative to it."""
        run = run_confined if self.sandboxed else run_tool
        try:
            done = run([self.compiler, *arguments], cwd=cwd, timeout_s=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise BuildFailure(f"the compiler did not finish within {TIMEOUT_S} s") from None
        if done.returncode:
            raise BuildFailure(done.stdout + done.stderr)
        return done.stdout + done.stderr


@functools.cache
def _identify(compiler: str) -> tuple[str, ...]:
    def ask(*question: str) -> str:
        return run_tool([compiler, *question], timeout_s=TIMEOUT_S).stdout.partition("\n")[0]

    library = ask("-mmcu=avr5", "-print-file-name=libc.a")
    if not Path(library).is_absolute():
        raise RigFault(f"{compiler} has no C library for AVR. Install it with: sudo apt-get install avr-libc")
    linker = ask("-print-prog-name=ld")
    parts = [Path(part).stat() for part in (find_tool(compiler), shutil.which(linker), library) if part]
    return ask("--version"), *(f"{part.st_size} {part.st_mtime_ns}" for part in parts)
