"""`cipherrig run`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import (
    CompilerOption,
    ConventionChoice,
    ConventionOption,
    JsonOption,
    OptOption,
    RigOption,
    ScenariosOption,
    SelectorsArgument,
    TargetOption,
    print_json,
)
from cipherrig.errors import UsageError

if TYPE_CHECKING:
    from cipherrig.records.result import Result


def run(
    selectors: SelectorsArgument = None,
    everything: Annotated[bool, typer.Option("--all", help="Every shipped implementation.")] = False,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
    scenarios: ScenariosOption = None,
    convention: ConventionOption = ConventionChoice.callable,
    energy: Annotated[bool, typer.Option("--energy", help="Also measure energy, with the rig's instruments.")] = False,
    levels: OptOption = None,
    compiler: CompilerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build, flash, verify and measure implementations, and store the results."""
    from cipherrig.rig.description import load_rig
    from cipherrig.virtual.board import building_simulator_meanwhile

    if bool(selectors) == everything:
        raise UsageError("Name what to run, as in `cipherrig run prince`, or give --all, but not both.")
    rig = load_rig(rig_name, target)
    with building_simulator_meanwhile(rig):
        from cipherrig.cli.progress import ProgressBar
        from cipherrig.measure.bench import require_energy
        from cipherrig.measure.local import load_local, name_request, named_toolchain
        from cipherrig.measure.recording import record_run
        from cipherrig.measure.tasks import Options
        from cipherrig.records.result import exit_status
        from cipherrig.store.earlier import earlier_results
        from cipherrig.store.results import Store

        if energy:
            require_energy(rig)
        implementations = load_local(selectors or [], levels or [])
    options = Options(
        tuple(scenario.value for scenario in scenarios or ()), convention.value, named_toolchain(compiler), energy
    )
    with Store() as store:
        run_id = store.start_run(request=name_request(selectors or [], levels or [], options))
        try:
            with ProgressBar() as bar:
                record_run(store, run_id, implementations, rig, options, bar)
        except KeyboardInterrupt:
            show_run(run_id, store.results(run_id), as_json)
            raise
        results = store.results(run_id)
        earlier = earlier_results(store, results)
    show_run(run_id, results, as_json, earlier)
    raise typer.Exit(exit_status(results))


def show_run(
    run_id: str, results: Sequence["Result"], as_json: bool, earlier: Mapping[int, "Result"] | None = None
) -> None:
    from cipherrig.report.terminal import make_console, plain, print_results, summary

    if as_json:
        print_json({"run": run_id, "results": [result.model_dump(mode="json") for result in results]})
    else:
        console = make_console()
        print_results(console, results, earlier)
        console.print(plain(f"Run {run_id}: {summary(results)}."))
