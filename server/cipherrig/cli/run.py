"""`cipherrig run`."""

from typing import Annotated

import typer

from cipherrig.cli.gate import AgainstOption, CommentOption, GateOptions, JunitOption, show_run
from cipherrig.cli.options import (
    AdLengthsOption,
    AuditOption,
    CompilerOption,
    ConventionChoice,
    ConventionOption,
    JsonOption,
    LengthsOption,
    OptOption,
    ScenariosOption,
    SelectorsArgument,
    TargetOption,
)
from cipherrig.cli.stored import ThresholdOption
from cipherrig.errors import UsageError
from cipherrig.kinds.length_options import parse_lengths


def run(
    context: typer.Context,
    selectors: SelectorsArgument = None,
    everything: Annotated[bool, typer.Option("--all", help="Every shipped implementation.")] = False,
    rig_names: Annotated[
        list[str],
        typer.Option("--rig", metavar="NAME|FILE", help="The rig to use. Repeat it for boards that share the run."),
    ] = ["virtual"],  # noqa: B006
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Virtual boards at once. Default: two for each core."),
    ] = None,
    target: TargetOption = None,
    scenarios: ScenariosOption = None,
    convention: ConventionOption = ConventionChoice.callable,
    energy: Annotated[bool, typer.Option("--energy", help="Also measure energy, with the rig's instruments.")] = False,
    audit: AuditOption = False,
    levels: OptOption = None,
    lengths: LengthsOption = None,
    ad_lengths: AdLengthsOption = None,
    compiler: CompilerOption = None,
    against: AgainstOption = None,
    comment: CommentOption = None,
    junit: JunitOption = None,
    limits: ThresholdOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build, flash, verify and measure implementations, and store the results."""
    from cipherrig.arch import warming_up
    from cipherrig.rig.rig_file import load_rig

    if bool(selectors) == everything:
        raise UsageError("Name what to run, as in `cipherrig run prince`, or give --all, but not both.")
    gate = GateOptions(against, comment, junit, limits)
    thresholds = gate.check()
    rig, *more_rigs = (load_rig(name, target) for name in rig_names)
    context.with_resource(warming_up(rig))
    from cipherrig.build.toolchain import named_toolchain
    from cipherrig.cli.progress import ProgressBar
    from cipherrig.measure.tasks import Options, usual_jobs
    from cipherrig.records.result import exit_status
    from cipherrig.runs import run as running

    options = Options(
        tuple(map(str, scenarios or ())),
        convention.value,
        named_toolchain(compiler),
        energy,
        parse_lengths(lengths, ad_lengths),
        audit,
        jobs or usual_jobs(),
        tuple(more_rigs),
    )
    request = running.RunRequest(tuple(selectors or ()), rig, options, tuple(levels or ()))
    try:
        with ProgressBar() as bar:
            if against is None:
                done, comparison = running.run(request, bar), None
            else:
                from cipherrig.runs.gate import run_against

                done, comparison = run_against(request, against, thresholds, bar)
    except running.Interrupted as interrupted:
        show_run(interrupted.run.record, as_json)
        raise
    show_run(done.record, as_json, done.previous, comparison)
    raise typer.Exit(gate.conclude(comparison) if comparison else exit_status(done.results))
