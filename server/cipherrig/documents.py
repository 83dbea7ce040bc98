"""Reads the TOML files that users write, and names the file, the field and the mend when one is wrong."""

import difflib
import tomllib
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from cipherrig.errors import UsageError

Model = TypeVar("Model", bound=BaseModel)

MOST_BYTES = 1 << 20


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def read_toml(path: Path, model: type[Model]) -> Model:
    with path.open("rb") as file:
        return parse_toml(file.read(MOST_BYTES + 1), model, str(path))


def parse_toml(content: bytes, model: type[Model], where: str) -> Model:
    if len(content) > MOST_BYTES:
        raise UsageError(f"{where}: the file is over the limit of {MOST_BYTES:,} bytes.")
    try:
        return validate(tomllib.loads(content.decode("utf-8-sig")), model, where)
    except UnicodeDecodeError:
        raise UsageError(f"{where}: the file is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{where}: not valid TOML: {error}.") from None


def validate(document: object, model: type[Model], where: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise UsageError("\n".join(f"{where}: {_explain(model, detail)}" for detail in error.errors())) from None


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in detail["loc"]).lstrip(".")
    if detail["type"] == "extra_forbidden":
        known = _keys(model, detail["loc"][:-1])
        return f"{field} is not a known key." + (suggest(str(detail["loc"][-1]), known) or f" Use: {', '.join(known)}.")
    if detail["type"] == "missing":
        return f"{field} is missing. Add it."
    if detail["type"] == "value_error":
        reason = str(detail["ctx"]["error"])
    else:
        reason = f"{detail['msg'][0].lower()}{detail['msg'][1:]}, not {detail['input']!r:.60}."
    return f"{field}: {reason}" if field else reason


def _keys(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if isinstance(part, str) and part in model.model_fields:
            annotation = model.model_fields[part].annotation
            inner = (annotation, *typing.get_args(annotation))
            model = next((each for each in inner if isinstance(each, type) and issubclass(each, BaseModel)), model)
    return list(model.model_fields)
