"""Drives avrdude 6.3 to 8. It exits 1 for every fault, and can retry or spin for ever, so faults are told apart by
fragments of its text, and every call has a deadline."""

import re
import shlex
import subprocess
from collections.abc import Sequence

from cipherrig.arch.avr.fuses import MEMORIES, Fuses
from cipherrig.arch.avr.isp import BAD_FLASH, WRONG_CHIP, AvrProgrammer
from cipherrig.errors import RigFault
from cipherrig.records.rig import Rig
from cipherrig.system.process import run_tool
from cipherrig.system.scratch import scratch_folder

_SILENCE = "not in sync|not responding|timeout communicating|receivemessage\\(\\).*timeout"
_NO_PORT = "cannot open port|can't open device|unable to open (port|programmer)|(not|cannot) find (any )?usb device"
_DIAGNOSES = {
    "initialization failed|invalid device signature": (
        "the programmer cannot reach the chip. Check its power, its clock and the ISP wiring, "
        "and try programmer.bit_clock_us = 8."
    ),
    "expected signature": WRONG_CHIP,
    "verification (mismatch|error)": BAD_FLASH,
    "(can't|cannot) find programmer id": "avrdude does not know programmer.kind. List them with: avrdude -c '?'",
    "part .* not found": "avrdude does not know the chip. Check avrdude_part in the chip's file.",
}
_MONITOR_MARK = b"!!!"
_MONITOR = (
    "the image holds three `!` in a row, which stop the bootloader that an Arduino Mega had in 2011. "
    "Burn the current one with the Arduino IDE, or flash by ISP."
)
_QUOTED_LINES = 8


class Avrdude(AvrProgrammer):
    def __init__(self, rig: Rig, lock: int | None = None, reads_back: bool = True) -> None:
        super().__init__(rig)
        self._reads_back = reads_back
        self._settings = rig.programmer
        self._port = rig.programmer.port or (rig.link.port if rig.programmer.bootloader_bytes else None)
        self._keep_open = [] if lock is None else [lock]

    @property
    def command(self) -> list[str]:
        settings = self._settings
        options = {
            "-c": settings.kind,
            "-p": self._target.avrdude_part,
            "-P": self._port,
            "-b": settings.baud,
            "-B": settings.bit_clock_us,
        }
        return ["avrdude", *(word for option, value in options.items() if value for word in (option, str(value)))]

    def fuse_command(self, memory: str, value: int) -> str:
        return shlex.join([*self.command, "-U", f"{memory}:w:{value:#04x}:m"])

    def read_chip(self) -> None:
        fuses = () if self._settings.bootloader_bytes else MEMORIES
        reads = [word for memory in ("signature", *fuses) for word in ("-U", f"{memory}:r:-:h")]
        output = self._run(reads, self._settings.timeout_s)
        values = bytes(int(digits, 16) for digits in re.findall(r"0x([0-9a-f]{1,2})\b", output, re.IGNORECASE))
        if len(values) != 3 + len(fuses) or values[:3] != self._target.signature:
            raise RigFault(f"expected the {self._target.name}'s signature and fuses, but avrdude read: {output}")
        self.fuses = Fuses(*values[3:]) if fuses else None

    def write(self, content: bytes) -> None:
        if not 0 < len(content) <= self._target.flash_bytes:  # avrdude would cut it short and exit 0.
            raise ValueError(f"an image of {len(content)} bytes")
        timeout_s = self._settings.timeout_s + len(content) / self._settings.slowest_bytes_per_s
        # A bootloader erases page by page, and the Mega's refuses to erase the chip.
        options = ["-D"] if self._settings.bootloader_bytes else []
        options += [] if self._reads_back else ["-V"]
        is_marked = self._settings.kind == "wiring" and _MONITOR_MARK in content
        with scratch_folder() as folder:
            (folder / "image.bin").write_bytes(content)
            # The format is given, so a colon in the folder's name cannot be taken for its separator.
            self._run([*options, "-U", f"flash:w:{folder}/image.bin:r"], timeout_s, _MONITOR if is_marked else "")

    def _run(self, arguments: Sequence[str], timeout_s: float, if_silent: str = "") -> str:
        if_silent = if_silent or self._silence()
        try:
            done = run_tool([*self.command, "-q", *arguments], timeout_s=timeout_s, keep_open=self._keep_open)
        except subprocess.TimeoutExpired as late:
            cause = self._diagnose(str(late.stderr), if_silent) or if_silent
            raise RigFault(
                f"avrdude did not finish within {timeout_s:.0f} s: {cause}{_quote(str(late.stderr))}"
            ) from None
        if done.returncode:
            raise RigFault((self._diagnose(done.stderr, if_silent) or "avrdude failed.") + _quote(done.stderr))
        return done.stdout

    def _diagnose(self, output: str, if_silent: str) -> str | None:
        """Silence comes first, as avrdude 7 and 8 end a failed sync by saying that they cannot open the programmer."""
        port_key = "link.port" if self._port and not self._settings.port else "programmer.port"
        no_port = f"the programmer cannot be opened. Check its cable, {port_key}, and your permission to use it."
        diagnoses = {_SILENCE: if_silent, _NO_PORT: no_port, **_DIAGNOSES}
        return next((text for words, text in diagnoses.items() if re.search(words, output, re.IGNORECASE)), None)

    def _silence(self) -> str:
        if not self._settings.bootloader_bytes:
            return "the programmer is silent or was unplugged. Check its cable and programmer.kind."
        rate = f"{self._settings.baud} baud" if self._settings.baud else "avrdude's default rate"
        return (
            f"the bootloader does not answer at {rate}. Check programmer.baud and programmer.kind, "
            "and that no other program has the port open."
        )


def _quote(output: str) -> str:
    lines = list(
        dict.fromkeys(line.strip() for line in output.splitlines() if line.strip() and "Thank you" not in line)
    )
    return "".join(f"\n  {line}" for line in lines[-_QUOTED_LINES:])
