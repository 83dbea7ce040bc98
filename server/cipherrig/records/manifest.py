"""An implementation's impl.toml. docs/implementations.md describes each key."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from cipherrig.records.base import Hex, Name, Record

Scenario = Literal["block", "cbc", "ctr", "batch", "hash"]
Convention = Literal["callable", "bare"]
Size = Annotated[int, Field(ge=0, le=0xFFFF, strict=True)]


class KnownAnswer(Record):
    key: Hex | None = None
    plaintext: Hex | None = None
    ciphertext: Hex | None = None
    message: Hex | None = None
    digest: Hex | None = None
    source: str | None = None


class Manifest(Record):
    primitive: Annotated[Name, StringConstraints(strip_whitespace=True)]
    name: Name | None = None
    description: str = ""
    schedule_bytes: Size | None = None
    state_bytes: Size | None = None
    scenarios: tuple[Scenario, ...] | None = Field(default=None, min_length=1)
    decrypts: bool | None = None
    bare: bool = False
    key_offset_bytes: Size | None = None
    flash_schedule_bytes: Size | None = None
    batch_blocks: int = Field(default=1, ge=1, le=255)
    cbc_step_blocks: int = Field(default=1, ge=1, le=64)
    bit_order: tuple[int, ...] | None = None
    output_bit_order: tuple[int, ...] | None = None
    sources: tuple[str, ...] | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    block_bytes: int | None = Field(default=None, ge=2, le=256)
    key_bytes: int | None = Field(default=None, ge=1, le=256)
    digest_bytes: int | None = Field(default=None, ge=1, le=256)
    model: str | None = None
    vectors: tuple[KnownAnswer, ...] = Field(default=(), max_length=64)

    @property
    def standard(self) -> bool:
        return self.bit_order is None

    @field_validator("sources", "include_dirs", "model")
    @classmethod
    def _check_paths(cls, paths: tuple[str, ...] | str | None) -> tuple[str, ...] | str | None:
        for path in [paths] if isinstance(paths, str) else paths or ():
            if len(path) > 250 or re.search(r"[\x00-\x1f\\]", path):
                raise ValueError(f"{path!r:.60} is not a path of up to 250 characters, with / between its folders.")
        return paths

    @field_validator("defines", mode="before")
    @classmethod
    def _table_to_list(cls, defines: object) -> object:
        if isinstance(defines, dict):
            return [f"{name}={int(value) if isinstance(value, bool) else value}" for name, value in defines.items()]
        return defines

    @field_validator("defines")
    @classmethod
    def _check_defines(cls, defines: tuple[str, ...]) -> tuple[str, ...]:
        for define in defines:
            if not re.fullmatch(r"[A-Za-z_]\w*(=[^\x00-\x1f]*)?", define, re.ASCII):
                raise ValueError(f"{define!r} is not NAME or NAME=VALUE.")
        return defines

    @model_validator(mode="after")
    def _check_bit_orders(self) -> Self:
        if self.output_bit_order is not None and len(self.output_bit_order) != len(self.bit_order or ()):
            raise ValueError("output_bit_order needs a bit_order of the same length.")
        for field, order in ("bit_order", self.bit_order), ("output_bit_order", self.output_bit_order):
            if order is not None and (not order or sorted(order) != list(range(len(order)))):
                raise ValueError(f"{field} must list each bit number from 0 up once.")
        return self
