"""One measurement, or one failure to measure. docs/results.md describes each field."""

from collections.abc import Iterable
from typing import Literal, Protocol

from pydantic import Field

from cipherrig.records.base import Record
from cipherrig.records.energy import Energy
from cipherrig.records.manifest import Convention, Scenario

Status = Literal["passed", "failed", "error"]

BARE_FREE_STACK_BYTES = 6
WEB_URL_PATTERN = r"^https?://[A-Za-z0-9.:-]+(/[A-Za-z0-9._~%+-]+)+$"


class Origin(Record):
    """Where the sources came from."""

    project: str
    branch: str = ""
    commit: str | None = None
    dirty: bool = False
    folder: str | None = None
    default_branch: str | None = None
    web_url: str | None = Field(default=None, pattern=WEB_URL_PATTERN)
    """The repository's page, for links to commits."""


class Provenance(Record):
    origin: Origin
    source_hash: str
    compiler: str
    compiler_path: str | None = None
    """If another than the avr-gcc on the PATH was named."""
    flags: str
    cipherrig_version: str
    harness_version: int
    clock_hz: int
    chip_variant: str | None = None
    supply_volts: float
    fuses: str | None = None
    timer_overhead_cycles: int | None = None
    image_hash: str | None = None
    """Of the implementation's own flash contents, linked at address 0."""
    artifacts: dict[str, str] = Field(default_factory=dict)
    """The hashes of the stored `sources`, `log` and `elf`."""


class Footprint(Record):
    code_bytes: int
    ram_bytes: int
    stack_bytes: int


class Result(Record):
    id: int | None = None
    """Given when it is stored."""
    implementation: str
    primitive: str
    kind: Literal["cipher", "hash"]
    scenario: Scenario
    convention: Convention
    target: str
    board: str
    simulated: bool
    standard: bool
    status: Status
    message: str | None = None
    operations: dict[str, int] = Field(default_factory=dict)
    operations_min: dict[str, int] = Field(default_factory=dict)
    cycles: int | None = None
    blocks: int | None = None
    block_bytes: int
    constant_cycles: bool | None = None
    code_bytes: int | None = None
    padding_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    operation_code_bytes: dict[str, int] = Field(default_factory=dict)
    encrypt_only: Footprint | None = None
    energy: Energy | None = None
    checks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    measured_at: int
    provenance: Provenance

    @property
    def cycles_per_byte(self) -> float | None:
        """Of encryption, or of hashing the longest message."""
        if self.status != "passed":
            return None
        if self.blocks is None:
            longest = max(self.operations, key=int)
            return self.operations[longest] / int(longest)
        return self.operations["encrypt"] / (self.blocks * self.block_bytes)

    @property
    def optimisation(self) -> str:
        """Such as `-Os`."""
        return self.provenance.flags.partition(" ")[0]

    @property
    def ranked_ram_bytes(self) -> int | None:
        """RAM with the stack, as its convention counts it in rankings."""
        if self.ram_bytes is None or self.stack_bytes is None:
            return None
        return self.ram_bytes + max(0, self.stack_bytes - (BARE_FREE_STACK_BYTES if self.convention == "bare" else 0))


class Run(Record):
    id: str
    started_at: int
    finished_at: int | None
    state: Literal["running", "done", "interrupted"]
    passed: int
    failed: int
    errors: int


class _Outcome(Protocol):
    @property
    def status(self) -> Status: ...


def exit_status(results: Iterable[_Outcome]) -> int:
    statuses = {result.status for result in results}
    return 3 if "error" in statuses else 1 if "failed" in statuses else 0
