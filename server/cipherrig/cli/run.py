"""`cipherrig run`."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import (
    ConventionChoice,
    ConventionOption,
    JsonOption,
    RigOption,
    ScenariosOption,
    SelectorsArgument,
    TargetOption,
    print_json,
)
from cipherrig.errors import UsageError

if TYPE_CHECKING:
    from cipherrig.measure.tasks import Options
    from cipherrig.records.result import Result


def run(
    selectors: SelectorsArgument = None,
    everything: Annotated[bool, typer.Option("--all", help="Every shipped implementation.")] = False,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
    scenarios: ScenariosOption = None,
    convention: ConventionOption = ConventionChoice.callable,
    as_json: JsonOption = False,
) -> None:
    """Build, flash, verify and measure implementations, and store the results."""
    from cipherrig.build import catalog
    from cipherrig.cli.progress import ProgressBar
    from cipherrig.measure.recording import record_run
    from cipherrig.measure.tasks import Options
    from cipherrig.records.result import exit_status
    from cipherrig.rig.description import load_rig
    from cipherrig.store.results import Store

    if bool(selectors) == everything:
        raise UsageError("Name what to run, as in `cipherrig run prince`, or give --all, but not both.")
    rig = load_rig(rig_name, target)
    implementations = catalog.select(selectors) if selectors else catalog.select_all()
    options = Options(tuple(scenario.value for scenario in scenarios or ()), convention.value)
    with Store() as store:
        run_id = store.start_run(request=_request(selectors or [], options))
        try:
            with ProgressBar() as bar:
                record_run(store, run_id, implementations, rig, options, bar)
        except KeyboardInterrupt:
            show_run(run_id, store.results(run_id), as_json)
            raise
        results = store.results(run_id)
    show_run(run_id, results, as_json)
    raise typer.Exit(exit_status(results))


def _request(selectors: Sequence[str], options: "Options") -> str:
    """The same for runs that should have the same results, however the folders were spelt."""
    names = {os.path.realpath(each) if os.path.exists(each) else each.lower() for each in selectors}  # noqa: PTH110
    return json.dumps([sorted(names), sorted(set(options.scenarios)), options.convention, options.toolchain.flags])


def show_run(run_id: str, results: Sequence["Result"], as_json: bool) -> None:
    from cipherrig.report.terminal import make_console, plain, print_results, summary

    if as_json:
        print_json({"run": run_id, "results": [result.model_dump(mode="json") for result in results]})
    else:
        console = make_console()
        print_results(console, results)
        console.print(plain(f"Run {run_id}: {summary(results)}."))
