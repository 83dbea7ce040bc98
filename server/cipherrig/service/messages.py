"""What the API takes and gives."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Discriminator, Field, StringConstraints, Tag

from cipherrig.records.base import Name, Record
from cipherrig.records.manifest import Convention, Scenario
from cipherrig.records.result import WEB_URL_PATTERN, Result
from cipherrig.records.verdict import Verdict

JobState = Literal["queued", "running", "done", "cancelled", "error"]
Line = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$")]
Item = TypeVar("Item")


class Message(Record):
    """FastAPI needs its models built before their first use."""

    model_config = ConfigDict(defer_build=False)


class Upload(Message):
    """An implementation's folder, and where it came from."""

    name: Name = Field(description="The folder's name.")
    files: dict[str, str] = Field(description="Contents by relative path.")
    encoding: Literal["utf-8", "base64"] = "utf-8"
    manifest: Line = Field(default="impl.toml", description="The manifest's path among the files.")
    fault: str | None = Field(
        default=None, max_length=10_000, description="In place of files: why a folder of a tree could not be read."
    )
    project: Name = "local"
    branch: Line = ""
    commit: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{7,64}$", to_lower=True)] | None = None
    dirty: bool = False
    default_branch: Line | None = Field(default=None, description="The branch whose regressions raise alerts.")
    web_url: str | None = Field(default=None, max_length=300, pattern=WEB_URL_PATTERN)


class Choices(Message):
    """How to measure, and on what."""

    scenarios: tuple[Scenario, ...] = Field(default=(), max_length=10, description="Empty for all that each serves.")
    convention: Convention = "callable"
    opt: tuple[Line, ...] = Field(default=(), max_length=10, description="Optimisation levels, as for `run --opt`.")
    energy: bool = False
    target: Name | None = Field(default=None, description="The chip. Needed only if the boards hold several kinds.")
    tags: tuple[Name, ...] = Field(default=(), max_length=20, description="The board must have them all.")


def _kind(entry: object) -> str:
    return "name" if isinstance(entry, str) else "upload"


Entry = Annotated[Annotated[Line, Tag("name")] | Annotated[Upload, Tag("upload")], Discriminator(_kind)]


class JobRequest(Choices):
    implementations: tuple[Entry, ...] = Field(
        min_length=1,
        max_length=1000,
        description='Uploads, and the names of shipped primitives or implementations. "*" stands for all of those.',
        examples=[["prince"]],
    )


ORIGIN_FIELDS = {"project", "branch", "commit", "dirty", "default_branch", "web_url"}


class Progress(BaseModel):
    stage: str
    done: int
    total: int


class JobSummary(BaseModel):
    """Times are UTC seconds."""

    id: str
    state: JobState
    waiting_for: str | None = Field(description="Why a queued job has not started.")
    message: str | None = Field(description="Why it ended in an error, or who cancelled it.")
    progress: Progress | None
    board: str | None
    attempts: int
    submitted_at: int
    started_at: int | None
    finished_at: int | None
    submitter: str
    nightly: str | None
    project: str
    branch: str
    commit: str | None
    implementations: list[str]
    target: str
    passed: int
    failed: int
    errors: int


class Job(JobSummary):
    jobs_ahead: int | None = Field(description="How many older jobs also wait for this kind of chip.")
    results: list[Result]
    verdicts: list[Verdict]


class LogLine(BaseModel):
    id: int
    logged_at: int
    text: str


class BoardStatus(BaseModel):
    name: str
    target: str
    simulated: bool
    tags: list[str]
    worker: str
    state: Literal["offline", "idle", "busy", "maintenance"]
    health: Literal["healthy", "suspect", "quarantined"]
    cause: str | None = Field(description="Why it is suspect or quarantined.")
    maintenance: str | None = Field(description="Why the operator has taken it out.")
    job_id: str | None
    seen_at: int | None
    flash_writes: int
    flash_endurance: int


class BoardEvent(BaseModel):
    id: int
    happened_at: int
    event: str
    cause: str
    job_id: str | None


class Maintenance(Message):
    reason: Annotated[Line, StringConstraints(min_length=1)]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="Give it as `before` for the next page. Null on the last page.")


class Problem(BaseModel):
    detail: str
