"""Switches a board off and on, with the operator's own commands."""

import subprocess
import time
from collections.abc import Sequence

from cipherrig.errors import RigFault
from cipherrig.process import run_tool
from cipherrig.records.power import PowerSettings


def power_cycle(settings: PowerSettings) -> None:
    """Whatever happens, it tries to leave the power on."""
    try:
        _switch(settings, on=False)
        time.sleep(settings.off_s)
    finally:
        _switch(settings, on=True)
    time.sleep(settings.settle_s)


def _switch(settings: PowerSettings, on: bool) -> None:
    _run(settings.on if on else settings.off, settings.timeout_s)


def _run(command: Sequence[str] | None, timeout_s: float) -> None:
    if not command:
        raise RigFault("power.supply cannot be driven yet. Give the commands `off` and `on`.")
    try:
        done = run_tool(command, timeout_s=timeout_s)
    except subprocess.TimeoutExpired:
        raise RigFault(f"the power command {command[0]} did not finish within {timeout_s:g} s.") from None
    if done.returncode:
        said = (done.stderr or done.stdout).strip()
        raise RigFault(f"the power command {command[0]} failed with status {done.returncode}. {said:.300}".strip())
