"""What a build hands to a board."""

from collections.abc import Mapping
from dataclasses import dataclass

HARNESS_VERSION = 1
"""Goes up when the protocol, the mode loops or the test inputs change."""


@dataclass(frozen=True)
class Routine:
    symbol: str
    arguments: tuple[str, ...]
    """Each names a buffer, or a value that the caller gives."""


@dataclass(frozen=True)
class Plan:
    """The routines and buffers of one scenario."""

    routines: Mapping[str, Routine]
    buffers: Mapping[str, int]
    blocks: int | None = None
    key_bytes: int | None = None
    key_offset_bytes: int | None = None
    """If the key lies inside the schedule, and so has no buffer."""

    @property
    def counted_bytes(self) -> int:
        return sum(size for name, size in self.buffers.items() if name != "message")


@dataclass(frozen=True)
class Slot:
    """A plan at its place in an image. Addresses count bytes."""

    index: int
    plan: Plan
    entries: Mapping[str, int]
    addresses: Mapping[str, int]
    stack_floor: int
    flash_schedules: Mapping[bytes, int]
    """The address of each key's expansion."""
    across_pages: "Slot | None" = None
    """The same code, with each buffer lying across a multiple of 256. Only on a chip with RAM to spare."""


@dataclass(frozen=True)
class Image:
    content: bytes
    build_id: bytes
    empty_routine: int
    delay_routine: int
    slots: tuple[Slot, ...]
