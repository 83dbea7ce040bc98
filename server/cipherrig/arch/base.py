"""The seam for a family of chips. docs/architecture.md shows how to add one."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from cipherrig import paths
from cipherrig.build.toolchain import Toolchain, ToolchainChoice
from cipherrig.errors import UsageError
from cipherrig.harness.chip import Adapter
from cipherrig.harness.device import Checks, Device, Simulator
from cipherrig.harness.monitor import Monitor
from cipherrig.harness.secret_tracker import SecretTracker
from cipherrig.records.image import Harness
from cipherrig.records.listener import Listener
from cipherrig.records.rig import Rig
from cipherrig.records.target import Target


class Architecture(ABC):
    """All that differs between an AVR and any other processor. A package of `arch` exports one as `ARCHITECTURE`."""

    name: str
    simulator_name: str
    """This follows "in", in the description of a method."""
    targets: Mapping[str, Target]
    virtual_rig_file: str = "virtual.toml"

    def check_rig(self, rig: Rig) -> None:  # noqa: B027 (an architecture may have nothing to check)
        """Raises ValueError, with the key and the mend, if the rig file does not suit the chip."""

    def virtual_settings(self, target: Target) -> Mapping[str, Mapping[str, object]]:
        """Gives the keys, by section, that a virtual rig of another architecture needs for this chip."""
        shipped = tomllib.loads((paths.RIGS / self.virtual_rig_file).read_text(encoding="utf-8"))
        return {section: shipped[section] for section in ("chip", "programmer", "link")}

    @abstractmethod
    def toolchain(self, choice: ToolchainChoice) -> Toolchain: ...

    def install_tools(self, tell: Callable[[str], None]) -> None:  # noqa: B027 (most tools come as packages)
        """Builds the tools that no distribution ships, unless they are there, and tells of its progress."""

    @abstractmethod
    def build_harness(self, rig: Rig) -> Harness: ...

    @abstractmethod
    def open_device(
        self, rig: Rig, lock: int | None, listener: Listener, sandboxed: bool = False, flash_file: Path | None = None
    ) -> AbstractContextManager[Device]:
        """Opens the board, after starting it if it is virtual.

        A programmer inherits `lock`. A virtual board keeps its flash in the home. With a `flash_file` it is instead a
        passing copy, which has no injected faults.
        """

    def secret_tracker(self) -> Callable[[Simulator], SecretTracker]:
        """Gives what the audit follows secrets with, on one of this architecture's virtual boards."""
        raise UsageError(
            f"{self.name} code cannot be audited: there are no rules for following secrets through its instructions."
        )

    def monitor(self) -> Callable[[Simulator, Harness], Monitor] | None:
        """Gives the way to follow calls on its virtual board. Without one, stacks and overruns are judged by paint."""
        return None

    def use_adapter(self, rig: Rig, device: Device, adapter: Adapter) -> None:
        """Hands the instrument the jobs that the rig file gives it. `check_rig` refuses them if this cannot."""
        raise NotImplementedError

    def has_rc_clock(self, rig: Rig, device: Device) -> bool:
        """Says whether the configuration that the device has read selects an RC oscillator."""
        return False

    def host_checks(self, rig: Rig) -> Checks:
        """Gives `doctor` its checks of this computer's tools."""
        return {"compiler": lambda: self.toolchain(ToolchainChoice()).version}

    def build_simulator(self) -> object:
        """Compiles the virtual board, if it needs that and has not been compiled yet."""
        return None
