"""`cipherrig reproduce`."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import CompilerOption, JsonOption, RigOption, print_json
from cipherrig.errors import UsageError

if TYPE_CHECKING:
    from cipherrig.measure.reproduce import Reproduction
    from cipherrig.records.result import Result
    from cipherrig.store.results import Store


def reproduce(
    name: Annotated[
        str, typer.Argument(metavar="RESULT", help="A result's id, or a run for all its results.", show_default=False)
    ],
    rig_name: RigOption = "virtual",
    compiler: CompilerOption = None,
    run_model: Annotated[bool, typer.Option("--run-model", help="Run the Python model stored with it.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Build a stored result again from its stored sources and flags, measure it, and compare."""
    from cipherrig.cli.progress import Notices
    from cipherrig.measure import reproduce as reproducing
    from cipherrig.measure.local import named_toolchain
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.rig.description import load_rig
    from cipherrig.store.results import Store

    outcomes = []
    with Store() as store:
        for stored in _find(store, name):
            path = stored.provenance.compiler_path
            toolchain = named_toolchain(compiler or (path if path and os.access(path, os.X_OK) else None))
            toolchain = replace(toolchain, sandboxed=_was_sandboxed(store, stored))
            rig = load_rig(rig_name, stored.target)
            outcomes.append(reproducing.reproduce(store, stored, rig, toolchain, run_model, Notices()))
            if not as_json:
                make_console().print(plain("\n".join(_lines(outcomes[-1]))), soft_wrap=True)
    matches = all(outcome.image_matches and outcome.figures_match for outcome in outcomes)
    if as_json:
        print_json({"matches": matches, "results": [outcome.model_dump(mode="json") for outcome in outcomes]})
    raise typer.Exit(0 if matches else 1)


def _find(store: "Store", name: str) -> list["Result"]:
    is_number = name.isascii() and name.isdigit() and len(name) < 18
    found = [result] if is_number and (result := store.result(int(name))) else []
    # A short number is a mistaken id, and not the start of a run's date.
    if not found and not (is_number and len(name) < 6):
        with contextlib.suppress(UsageError):
            found = store.results(store.find_run(name).id)
    if not found:
        raise UsageError(
            f"{name!r} is neither a result's id nor one run with results. `cipherrig results RUN --json` shows the ids."
        )
    if len(found) > 1:
        found = [result for result in found if result.status == "passed"]
    if not found or found[0].status == "error":
        raise UsageError(f"{name} has no figures to reproduce.")
    return found


def _was_sandboxed(store: "Store", result: "Result") -> bool:
    """What came through a server is someone else's code, unless the server itself trusted it."""
    statement = """
        SELECT 1 FROM results JOIN jobs ON jobs.id = run_id
        WHERE results.id = ? AND json_extract(jobs.work, '$.trusted') IS NOT 1
    """
    return store.connection.execute(statement, (result.id,)).fetchone() is not None


def _lines(outcome: "Reproduction") -> Iterator[str]:
    stored = outcome.stored
    image = "the image matches" if outcome.image_matches else "the image differs"
    figures = "the figures match" if outcome.figures_match else "the figures differ"
    verdict = f"{image}, {figures}" if stored.status == "passed" or not outcome.figures_match else "it fails again"
    yield f"Result {stored.id}, {stored.implementation} {stored.scenario} {stored.optimisation}: {verdict}."
    for name, (old, new) in (outcome.changed_figures | outcome.changed_conditions).items():
        yield f"  {name}: was {old}, now {new}"
    if outcome.again.message:
        yield "  " + outcome.again.message.replace("\n", "\n  ")
