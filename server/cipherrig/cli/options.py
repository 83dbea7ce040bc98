"""Options that several commands share."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class ScenarioChoice(StrEnum):
    block = "block"
    cbc = "cbc"
    ctr = "ctr"
    batch = "batch"
    hash = "hash"


class ConventionChoice(StrEnum):
    callable = "callable"
    bare = "bare"


RigOption = Annotated[str, typer.Option("--rig", metavar="NAME|FILE", help="The rig to use.")]
TargetOption = Annotated[str | None, typer.Option("--target", metavar="MCU", help="Give a virtual rig this chip.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ConventionOption = Annotated[ConventionChoice, typer.Option("--convention", help="How to count.")]
ScenariosOption = Annotated[
    list[ScenarioChoice] | None, typer.Option("--scenario", help="Only this scenario. May be repeated.")
]
OptOption = Annotated[
    list[str] | None,
    typer.Option("--opt", metavar="LEVELS", help="Measure at each optimisation level, as in 2,s. `all` is 1,2,3,s."),
]
CompilerOption = Annotated[str | None, typer.Option("--compiler", metavar="PATH", help="Another avr-gcc.")]
SelectorsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SELECTOR...", help="A primitive, an implementation, a folder or a tree.", show_default=False
    ),
]
ImplementationArgument = Annotated[
    str, typer.Argument(metavar="IMPLEMENTATION", help="An implementation or a folder.", show_default=False)
]


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
