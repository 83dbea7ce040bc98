"""What the server and its workers tell each other. Both ends run the same version, so this may change freely."""

from typing import Literal

from cipherrig.records.base import Name
from cipherrig.records.result import Origin, Result
from cipherrig.records.rig import Rig
from cipherrig.service.messages import Choices, Message

LOCAL_WORKER = "server"
SIMULATED, SILICON, ENERGY, UPLOADS = "simulated", "silicon", "energy", "uploads"


class Offer(Message):
    """A board, as its worker presents it."""

    name: Name
    target: str
    simulated: bool
    tags: tuple[str, ...]
    flash_endurance: int
    worker: str


class Heartbeat(Message):
    offer: Offer
    version: str
    shares_database: bool
    process: str
    working_on: str | None
    known: str | None
    """The attempt named in the last reply. The server holds its reply for a while if it has no news."""
    leaving: bool = False


class Assignment(Message):
    attempt: str | None
    """What the board should be doing. Anything else is to be stopped."""


class WorkItem(Message):
    variant: str
    origin: Origin
    source_hash: str
    fault: str | None


class Work(Message):
    items: tuple[WorkItem, ...]
    choices: Choices
    trusted: bool
    """Whether it needs no sandbox: its sources are shipped, or from a repository that the operator trusts."""


class Order(Message):
    """With no work, it asks for a power cycle and a self-test."""

    work: Work | None = None
    archives: dict[str, str]
    timeout_s: float


class Event(Message):
    kind: Literal["notice", "progress", "flash_write", "power_cycle"]
    text: str = ""
    count: int = 0
    total: int = 0


class Events(Message):
    first: int
    """How many came before these, so that a batch can be sent twice."""
    events: tuple[Event, ...]


class Outcome(Message):
    kind: Literal["done", "fault", "refused", "stopped"]
    """`fault` blames the board, `refused` blames the job, and `stopped` blames neither."""
    message: str = ""
    results: tuple[Result, ...] = ()
    artifacts: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)
    """In base64, by hash."""


def offer_of(rig: Rig, worker: str, takes_uploads: bool) -> Offer:
    abilities = {
        SIMULATED: rig.is_simulated,
        SILICON: not rig.is_simulated,
        ENERGY: rig.gives_joules,
        UPLOADS: takes_uploads,
    }
    own = {rig.name, *rig.tags} - abilities.keys()
    return Offer(
        name=rig.name,
        target=rig.chip.target,
        simulated=rig.is_simulated,
        tags=tuple(sorted(own | {tag for tag, able in abilities.items() if able})),
        flash_endurance=rig.chip.flash_endurance,
        worker=worker,
    )
