"""An implementation with all that its build reads, so that it can be hashed, stored and sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from cipherrig.records.manifest import Manifest
from cipherrig.records.primitive import Hash, Primitive
from cipherrig.records.result import Origin

FELICS_INFO = "implementation.info"


@dataclass(frozen=True)
class Sources:
    """Paths are relative and have no `..`."""

    files: Mapping[str, bytes]
    manifest_path: str
    library: Mapping[str, bytes]
    """The headers and macros from firmware/include, or from firmware/felics, that `files` use."""

    @property
    def is_felics(self) -> bool:
        return self.manifest_path.rpartition("/")[2] == FELICS_INFO


@dataclass(frozen=True)
class Implementation:
    variant: str
    manifest: Manifest
    primitive: Primitive
    sources: Sources
    origin: Origin
    optimisation: str | None = None
    """A flag such as `-O2`, in place of the toolchain's."""
    fault: str | None = None
    """Why it cannot be built. It becomes a failed result."""

    @property
    def name(self) -> str:
        return f"{self.primitive.name}/{self.variant}"

    @property
    def kind(self) -> Literal["cipher", "hash"]:
        return "hash" if isinstance(self.primitive, Hash) else "cipher"
