"""The operator's choices: the configuration file, and the flags of `serve`.

docs/how-to/service.md describes each key.
"""

import zoneinfo
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from croniter import CroniterError, croniter
from pydantic import Field, field_validator, model_validator

from cipherrig.errors import UsageError
from cipherrig.records.base import Name, Record, TextLine
from cipherrig.records.rig import Rig
from cipherrig.service.schemas import CheckedOptions
from cipherrig.sources.catalog import level_flags
from cipherrig.system.toml_files import read_toml


class Limits(Record):
    request_bytes: int = Field(default=48 << 20, gt=0)
    files: int = Field(default=10_000, gt=0)
    queued_jobs: int = Field(default=1000, gt=0)
    wait_s: float = Field(default=24 * 3600, gt=0)
    run_s: float = Field(default=4 * 3600, gt=0, le=7 * 24 * 3600)
    silence_s: float = Field(default=15, ge=1, le=3600)

    @property
    def pulse_s(self) -> float:
        """How often a worker says that it is alive, and how often an idle server looks at its deadlines."""
        return min(3.0, self.silence_s / 4)


class Nightly(CheckedOptions):
    name: Name
    cron: str
    timezone: str = "UTC"
    repository: str | None = Field(default=None, min_length=1)
    ref: TextLine = Field(default="HEAD", min_length=1)
    project: Name | None = None
    selectors: tuple[TextLine, ...] = ()
    trusted: bool = False

    @field_validator("opt")
    @classmethod
    def _check_levels(cls, levels: tuple[str, ...]) -> tuple[str, ...]:
        try:
            level_flags(levels)
        except UsageError as error:
            raise ValueError(str(error).removeprefix("--opt: ")) from None
        return levels

    @field_validator("cron")
    @classmethod
    def _check_cron(cls, cron: str) -> str:
        try:
            croniter(cron).get_next()
        except CroniterError:
            raise ValueError(f'{cron!r} is not a cron time that ever comes. Write it as in "30 2 * * *".') from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        if name != "UTC" and name not in zoneinfo.available_timezones():
            raise ValueError(f'{name!r} is not a time zone. Write it as in "Europe/Berlin".')
        return name


class Config(Record):
    anonymous_read: bool = False
    limits: Limits = Limits()
    nightly: tuple[Nightly, ...] = ()

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if len({entry.name for entry in self.nightly}) < len(self.nightly):
            raise ValueError("two nightly entries have the same name. Give each its own.")
        return self


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    rigs: tuple[Rig, ...] = ()
    database_url: str | None = None
    sandbox: bool = True
    webhook_url: str | None = None
    config: Config = field(default_factory=Config)


def read_config(path: Path) -> Config:
    """A repository on this machine may be named relative to the file."""
    config = read_toml(path, Config)

    def placed(entry: Nightly) -> Nightly:
        if entry.repository is None or ":" in entry.repository.partition("/")[0]:
            return entry
        return entry.model_copy(
            update={"repository": str((path.parent / Path(entry.repository).expanduser()).resolve())}
        )

    return config.model_copy(update={"nightly": tuple(map(placed, config.nightly))})
