"""`cipherrig bisect`."""

from typing import Annotated

import typer

from cipherrig.cli.compare import parse_figure
from cipherrig.cli.options import (
    ConventionChoice,
    ConventionOption,
    ImplementationArgument,
    JsonOption,
    RigOption,
    ScenarioChoice,
    TargetOption,
    print_json,
)
from cipherrig.errors import UsageError


def bisect(
    selector: ImplementationArgument,
    good: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="From before the change. Default: the last stored change's.")
    ] = None,
    bad: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="From after it. With --good, default: HEAD.")
    ] = None,
    figure_name: Annotated[
        str | None, typer.Option("--figure", metavar="FIGURE", help="cycles, code, ram or stack.")
    ] = None,
    scenario: Annotated[ScenarioChoice | None, typer.Option(help="Only this scenario.")] = None,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
    convention: ConventionOption = ConventionChoice.callable,
    as_json: JsonOption = False,
) -> None:
    """Find the commit that moved a figure, or made an implementation fail. No result is stored."""
    from pathlib import Path

    from cipherrig.analysis.bisect import bisect, last_stored_change
    from cipherrig.build import catalog
    from cipherrig.cli.progress import Notices
    from cipherrig.measure.recording import measure_unstored
    from cipherrig.measure.tasks import Options
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.rig.description import load_rig
    from cipherrig.store.results import Store

    figure = parse_figure(figure_name) if figure_name is not None else None
    if figure == "joules_per_block":
        raise UsageError("Energy is too noisy to bisect. It mostly follows cycles, so try --figure cycles.")
    implementation, *others = catalog.select([selector])
    if others:
        raise UsageError(f"{selector} is several implementations. Name one, such as {implementation.name}.")
    if implementation.origin.commit is None:
        raise UsageError(f"{selector} is not in a git repository with commits, so it has no history to search.")
    folder = Path(implementation.origin.folder or catalog.shipped_folders()[implementation.name])
    rig, notices = load_rig(rig_name, target), Notices()
    with Store() as store:
        if good is None:
            wanted = {"figure": figure, "scenario": scenario, "convention": convention, "target": rig.chip.target}
            good, stored_bad, stored_scenario = last_stored_change(store, implementation, wanted)
            bad, scenario = bad or stored_bad, ScenarioChoice(stored_scenario)
        options = Options((scenario.value,) if scenario else (), convention.value)
        found = bisect(
            folder,
            good,
            bad or "HEAD",
            figure,
            lambda each: {result.scenario: result for result in measure_unstored(store, [each], rig, options)},
            notices.notice,
        )

    if as_json:
        print_json({"implementation": implementation.name, **found.model_dump(mode="json")})
        return
    culprit = "this commit" if len(found.commits) == 1 else "one of these commits, as only the first can be measured"
    lines = [
        f"{implementation.name} {found.scenario}: {found.figure} went from {found.old} to {found.new} in {culprit}:"
    ]
    lines += (f"{commit.hash} {commit.subject}" for commit in found.commits)
    if found.new != found.final:
        lines.append(f"Later it moved again, to {found.final}. For that, give --good {found.commits[0].hash[:10]}.")
    make_console().print(plain("\n".join(lines)), soft_wrap=True)
