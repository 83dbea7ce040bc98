"""`cipherrig profile`."""

from enum import StrEnum
from typing import Annotated

import typer

from cipherrig.cli.bench import select_one
from cipherrig.cli.options import (
    ConventionChoice,
    ConventionOption,
    ImplementationArgument,
    JsonOption,
    ScenarioChoice,
    TargetOption,
    print_json,
)
from cipherrig.errors import UsageError


class OperationChoice(StrEnum):
    setup = "setup"
    encrypt = "encrypt"
    setup_decrypt = "setup_decrypt"
    decrypt = "decrypt"


def profile(
    selector: ImplementationArgument,
    scenario: Annotated[ScenarioChoice | None, typer.Option(help="By default, the first that it serves.")] = None,
    operation: Annotated[OperationChoice | None, typer.Option(help="Only this operation of a cipher.")] = None,
    message_bytes: Annotated[
        int | None, typer.Option("--length", metavar="BYTES", min=0, max=1024, help="Of a hash's message (1024).")
    ] = None,
    most_rows: Annotated[int, typer.Option("--top", metavar="N", min=1, help="Rows in each table.")] = 15,
    convention: ConventionOption = ConventionChoice.callable,
    target: TargetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show where the cycles go on a virtual board, by function, macro and source line."""
    from cipherrig.build.plan import HASH_LENGTHS
    from cipherrig.measure import profile as profiler
    from cipherrig.measure.tasks import Options
    from cipherrig.report.profile import profile_sheets
    from cipherrig.report.sheets import print_sheets
    from cipherrig.rig.description import load_rig

    implementation = select_one(selector)
    if implementation.kind == "cipher" and message_bytes is not None:
        raise UsageError(f"{implementation.name} is a cipher, and --length is for hashes. Choose a --scenario.")
    options = Options(tuple(each.value for each in ([scenario] if scenario else ScenarioChoice)), convention.value)
    length = max(HASH_LENGTHS) if message_bytes is None else message_bytes
    found = profiler.profile(implementation, load_rig("virtual", target), options, length)
    chosen = tuple(each for each in found.operations if operation in (None, each.operation))
    if not chosen:
        raise UsageError(f"{implementation.name} has no {operation} in {found.scenario}. Leave --operation out.")
    found = found.model_copy(update={"operations": chosen})
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print_sheets(profile_sheets(found, most_rows))
