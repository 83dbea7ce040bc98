"""`cipherrig capture` and `cipherrig leakage`."""

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cipherrig.cli.bench import counting_writes, hex_option, select_one
from cipherrig.cli.options import ImplementationArgument, JsonOption, RigOption, TargetOption, print_json
from cipherrig.errors import UsageError
from cipherrig.records.traces import MOST_TRACES, Trace

if TYPE_CHECKING:
    from cipherrig.measure.traces import Request, Tracer
    from cipherrig.report.charts import Signals

_PLOTTED_TRACES = 3
_LEAST_TEST_TRACES = 20
_TRACE_SUFFIXES = (".npz", ".trs")
_PLOT_FORMATS: dict[str, Literal["png", "svg", "pdf"]] = {".png": "png", ".svg": "svg", ".pdf": "pdf"}

Outputs = Annotated[
    list[Path] | None,
    typer.Option("--output", metavar="FILE", help="Write the traces to a .npz or .trs file. May be repeated."),
]
Plot = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Draw a .png, .svg or .pdf file.")]
Key = Annotated[str | None, typer.Option("--key", metavar="HEX", help="The key. By default, a seeded one.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Decides the inputs, and the default key.")]
Skip = Annotated[int, typer.Option("--skip-cycles", metavar="N", min=0, help="Start this long after the trigger.")]
Cycles = Annotated[int | None, typer.Option("--cycles", metavar="N", min=1, help="Keep no more than this of each.")]


def capture(
    selector: ImplementationArgument,
    count: Annotated[int, typer.Option("--traces", metavar="N", min=1, max=MOST_TRACES, help="How many.")] = 100,
    outputs: Outputs = None,
    plot: Plot = None,
    key: Key = None,
    seed: Seed = 0,
    skip_cycles: Skip = 0,
    cycles: Cycles = None,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
) -> None:
    """Record power traces of random inputs, with their keys, inputs and outputs."""
    from cipherrig.measure.traces import Request
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.report.traces import source_text, traces_chart

    if not outputs and not plot:
        raise UsageError("Say where the traces go, as in --output traces.npz, or --plot traces.png.")
    request = Request(None if key is None else hex_option("key", key), seed, skip_cycles, cycles)
    first: list[Trace] = []
    with _tracing(selector, rig_name, target, request, outputs or [], plot) as (tracer, keep):
        for trace in tracer.traces(count):
            keep(trace)
            first += [trace][: _PLOTTED_TRACES - len(first)]
    if plot:
        _draw(traces_chart(tracer.info, first), plot)
    files = ", ".join(map(str, [*(outputs or []), *filter(None, [plot])]))
    text = f"{source_text(tracer.info)}: {count:,} traces of {tracer.info.samples:,} samples, in {files}."
    make_console().print(plain(text), soft_wrap=True)


def leakage(
    selector: ImplementationArgument,
    count: Annotated[
        int, typer.Option("--traces", metavar="N", min=_LEAST_TEST_TRACES, max=MOST_TRACES, help="Of both groups.")
    ] = 1000,
    outputs: Outputs = None,
    plot: Plot = None,
    key: Key = None,
    seed: Seed = 0,
    skip_cycles: Skip = 0,
    cycles: Cycles = None,
    rig_name: RigOption = "virtual",
    target: TargetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether the power trace depends on the data: Welch's t-test, fixed input against random inputs."""
    from cipherrig.analysis.leakage import WelchTest
    from cipherrig.measure.traces import Request
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.report.traces import leakage_chart, leakage_text

    request = Request(None if key is None else hex_option("key", key), seed, skip_cycles, cycles)
    with _tracing(selector, rig_name, target, request, outputs or [], plot) as (tracer, keep):
        test = WelchTest(tracer.info.samples)
        for trace in tracer.traces(count, fixed_versus_random=True):
            keep(trace)
            test.add(trace)
    verdict = test.verdict(tracer.info, tracer.shooter.rejected)
    if plot:
        _draw(leakage_chart(verdict, test.t()), plot)
    if as_json:
        print_json(verdict.model_dump(mode="json"))
    else:
        make_console().print(plain(leakage_text(verdict)), soft_wrap=True)


@contextlib.contextmanager
def _tracing(
    selector: str, rig_name: str, target: str | None, request: "Request", outputs: list[Path], plot: Path | None
) -> Iterator[tuple["Tracer", Callable[[Trace], None]]]:
    """Yields a function that writes a trace to every output. Whatever ends the capture, the files hold what came."""
    from cipherrig.cli.progress import ProgressBar
    from cipherrig.measure.traces import open_tracer
    from cipherrig.report.energy import rejections_text
    from cipherrig.rig.description import load_rig
    from cipherrig.store.traces import NpzWriter, TrsWriter

    for path in outputs:
        _check_destination("--output", path, _TRACE_SUFFIXES)
    if plot:
        _check_destination("--plot", plot, tuple(_PLOT_FORMATS))
    implementation, rig = select_one(selector), load_rig(rig_name, target)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(counting_writes(rig, stack.enter_context(ProgressBar())))
        tracer = stack.enter_context(open_tracer(implementation, rig, request, listener))
        writers: list[NpzWriter | TrsWriter] = []
        for path in dict.fromkeys(path.resolve() for path in outputs):
            writers.append((NpzWriter if path.suffix.lower() == ".npz" else TrsWriter)(path, tracer.info))
            stack.callback(writers[-1].close)

        def keep(trace: Trace) -> None:
            for writer in writers:
                writer.add(trace)

        yield tracer, keep
        if rejected := Counter(tracer.shooter.rejected):
            listener.notice(f"Captures rejected and retried: {rejections_text(rejected)}.")


def _check_destination(option: str, path: Path, suffixes: tuple[str, ...]) -> None:
    """Before the capture, which can take hours."""
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{option}: {path} must end in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise UsageError(f"{option}: the folder {path.parent} does not exist.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"{option}: {path} cannot be written.")


def _draw(chart: "Signals", path: Path) -> None:
    from cipherrig.report.drawing import render

    path.write_bytes(render(chart, _PLOT_FORMATS[path.suffix.lower()]))
