"""The commands that read stored results against each other: `rank`, `portfolio` and `papers`."""

import math
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import ConventionChoice, JsonOption, ScenariosOption, print_json
from cipherrig.errors import UsageError

if TYPE_CHECKING:
    from cipherrig.analysis.ranking import Weights
    from cipherrig.records.result import Result


class SourceChoice(StrEnum):
    bao = "bao"
    papagiannopoulos = "papagiannopoulos"
    matsui = "matsui"
    maene = "maene"
    public = "public"


NamesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME...", help="Only these primitives or implementations.", show_default=False),
]
RunOption = Annotated[str | None, typer.Option("--run", metavar="RUN", help="Use this run, not the newest results.")]
BranchOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only results from this git branch.")]
ChipOption = Annotated[str | None, typer.Option("--target", metavar="MCU", help="Only results on this chip.")]


def rank(
    names: NamesArgument = None,
    weights: Annotated[
        list[str] | None,
        typer.Option("--weights", metavar="NAME=N,...", help="Of code, ram and cycles (1 each) and energy (0)."),
    ] = None,
    scenarios: ScenariosOption = None,
    convention: Annotated[ConventionChoice | None, typer.Option(help="Only results counted this way.")] = None,
    target: ChipOption = None,
    encrypt_only: Annotated[bool, typer.Option("--encrypt-only", help="Rank key setup and encryption alone.")] = False,
    non_standard: Annotated[bool, typer.Option("--non-standard", help="Admit non-standard bit orders.")] = False,
    run: RunOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank stored results by figure of merit, and mark the Pareto front."""
    from cipherrig.analysis import ranking
    from cipherrig.report.sheets import Sheet, print_sheets
    from cipherrig.report.standings import ranking_sheet

    chosen = _parse_weights(weights or [])
    results = [
        result
        for result in _stored(names, target, run, branch)
        if (not scenarios or result.scenario in scenarios) and convention in (None, result.convention)
    ]
    rankings = ranking.rank(results, chosen, encrypt_only, non_standard)
    if as_json:
        print_json({"weights": chosen.model_dump(), "rankings": [each.model_dump(mode="json") for each in rankings]})
        return
    formula = " + ".join(f"{weight:g} {name}" for name, weight in chosen if weight)
    key = f"Score: {formula}, each over the best in its table. Lower is better."
    nothing = "No stored result that passed fits this request. Measure some, as in: cipherrig run --all"
    print_sheets([*map(ranking_sheet, rankings), Sheet("", notes=[key if rankings else nothing])])


def portfolio(
    names: NamesArgument = None,
    rom_bytes: Annotated[
        int | None, typer.Option("--rom", metavar="BYTES", min=0, help="Rank all that fits in this much flash.")
    ] = None,
    ram_bytes: Annotated[
        int | None, typer.Option("--ram", metavar="BYTES", min=0, help="The same for RAM, the stack included.")
    ] = None,
    target: ChipOption = None,
    run: RunOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the fewest cycles for each size of ROM and RAM, from stored results."""
    from cipherrig.analysis.portfolio import portfolios, shortlists
    from cipherrig.report.sheets import Sheet, print_sheets
    from cipherrig.report.standings import GRID_KEY, grid_sheet, shortlist_sheet

    results = _stored(names, target, run, branch)
    if rom_bytes is None and ram_bytes is None:
        grids = portfolios(results)
        document = {"grids": [grid.model_dump(mode="json") for grid in grids]}
        sheets = [*map(grid_sheet, grids), Sheet("", notes=[GRID_KEY])] if grids else []
    else:
        lists = shortlists(results, rom_bytes, ram_bytes)
        document = {"shortlists": [each.model_dump(mode="json") for each in lists]}
        sheets = [*map(shortlist_sheet, lists)]
    nothing = "No stored callable result of `block` or `hash` fits this request. Try: cipherrig run --all"
    if as_json:
        print_json(document)
    else:
        print_sheets(sheets or [Sheet("", notes=[nothing])])


def papers(
    sources: Annotated[
        list[SourceChoice] | None,
        typer.Argument(help="Only these sources.", case_sensitive=False, show_default=False),
    ] = None,
    run: RunOption = None,
    branch: BranchOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set stored measurements of the shipped implementations beside published figures."""
    from cipherrig.analysis.papers import Comparison, compare_hardware, compare_software
    from cipherrig.report.papers import hardware_sheets, software_sheets
    from cipherrig.report.sheets import print_sheets
    from cipherrig.store.results import Store
    from cipherrig.store.synthesis import latest_synthesis

    results = _stored(None, None, run, branch)
    with Store() as store:
        cores = compare_hardware(latest_synthesis(store))
    keys = dict.fromkeys(source.value for source in sources or SourceChoice)
    comparisons = [cores if key == cores.key else compare_software(key, results) for key in keys]
    if as_json:
        print_json({"sources": [each.model_dump(mode="json") for each in comparisons]})
    else:
        print_sheets(
            sheet
            for each in comparisons
            for sheet in (software_sheets(each) if isinstance(each, Comparison) else hardware_sheets(cores))
        )


def _stored(names: list[str] | None, target: str | None, run: str | None, branch: str | None) -> list["Result"]:
    from cipherrig.documents import suggest
    from cipherrig.store.results import Store

    with Store() as store:
        results = store.latest_results() if run is None else store.results(store.find_run(run).id)
    wanted = {name.rstrip("/").lower() for name in names or ()}
    known = {name.lower() for result in results for name in (result.primitive, result.implementation)}
    for name in sorted(wanted - known):
        raise UsageError(f"{name!r} has no stored result. Measure it with `cipherrig run`.{suggest(name, known)}")
    return [
        result
        for result in results
        if not wanted or wanted & {result.primitive.lower(), result.implementation.lower()}
        if result.target == (target or result.target).lower() and branch in (None, result.provenance.origin.branch)
    ]


def _parse_weights(options: list[str]) -> "Weights":
    from cipherrig.analysis.ranking import MOST_WEIGHT, Weights

    given = {}
    for pair in filter(str.strip, ",".join(options).lower().split(",")):
        name, _, text = map(str.strip, pair.partition("="))
        try:
            weight = float(text)
        except ValueError:
            weight = math.nan
        if name not in Weights.model_fields or name in given or not 0 <= weight <= MOST_WEIGHT:
            raise UsageError(
                f"--weights: {pair.strip()!r} cannot be used. Give code, ram, cycles or energy, each once, a weight "
                f"from 0 to {MOST_WEIGHT:,}, as in cycles=2,ram=0.5."
            )
        given[name] = weight
    weights = Weights(**given)
    if not any(weight for _, weight in weights):
        raise UsageError("--weights: at least one must be above 0.")
    return weights
