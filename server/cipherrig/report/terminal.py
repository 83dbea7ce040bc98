"""Tables for the terminal."""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cipherrig.records.result import Result, Run

_UNWRAPPED_COLUMNS = 10_000
_SCENARIO_ORDER = ("block", "cbc", "ctr", "batch", "hash")


def make_console(stderr: bool = False) -> Console:
    """Prints users' text as it is, and never wraps what goes to a file or a pipe."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNWRAPPED_COLUMNS
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def plain(text: str, style: str = "") -> Text:
    """Keeps control characters in a name or a compiler's message from steering the terminal."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text), style)


def make_table(columns: Iterable[str], rows: Iterable[Sequence[object]]) -> Table:
    """A column whose name ends in `>` is right-aligned. Whole numbers get separators, and None is left empty."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in columns:
        table.add_column(name.rstrip(">"), justify="right" if name.endswith(">") else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain("" if cell is None else f"{cell:,}" if type(cell) is int else str(cell)) for cell in row))
    return table


def print_results(console: Console, results: Sequence[Result]) -> None:
    """One ranked table for each scenario, then the failures and notes. Simulation and silicon never share a table."""
    groups: dict[tuple[int, str, str, str, bool], list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "passed":
            order = _SCENARIO_ORDER.index(result.scenario)
            groups[order, result.scenario, result.convention, result.target, result.simulated].append(result)
    for (_, scenario, convention, target, simulated), group in sorted(groups.items()):
        basis = "hashing 1024 bytes" if scenario == "hash" else "encryption"
        heading = f"{scenario}, {convention}, {target}, {'simulated' if simulated else 'on silicon'}"
        console.print(Text.assemble((heading, "bold"), (f"  (ranked by cycles per byte of {basis})", "dim")))
        console.print(_ranked_table(group))
        console.print()
    _print_messages(console, results)


def _ranked_table(group: list[Result]) -> Table:
    ranked = sorted(group, key=lambda result: (not result.standard, result.cycles_per_byte))
    is_hash = ranked[0].kind == "hash"
    operations = ["0", "64", "1024"] if is_hash else ["setup", "encrypt", "decrypt"]
    operations = [name for name in operations if any(name in result.operations for result in ranked)]

    def cycles(result: Result, name: str) -> int | None:
        """Both key setups share a column."""
        count = result.operations.get(name)
        return count and count + (result.operations.get("setup_decrypt", 0) if name == "setup" else 0)

    rows = [
        [
            rank if result.standard else "-",
            result.implementation + "*" * (not result.standard) + "~" * (not result.constant_cycles),
            f"{result.cycles_per_byte:,.1f}",
            *(cycles(result, name) for name in operations),
            *(result.code_bytes, result.ram_bytes, result.stack_bytes),
        ]
        for rank, result in enumerate(ranked, 1)
    ]
    headings = [f"{name} B>" if is_hash else f"{name}>" for name in operations]
    return make_table(["#>", "implementation", "c/byte>", *headings, "code>", "RAM>", "stack>"], rows)


def _print_messages(console: Console, results: Sequence[Result]) -> None:
    if any(result.status == "passed" and not result.standard for result in results):
        console.print("* non-standard bit order, so not ranked", style="dim")
    if any(result.constant_cycles is False for result in results):
        console.print("~ cycles vary with the input; the most is shown", style="dim")
    first_notes = {result.implementation: result for result in reversed(results) if result.notes}
    for result in reversed(first_notes.values()):
        for note in result.notes:
            console.print(plain(f"{result.implementation} {result.scenario}: {note}"), soft_wrap=True)
    # One cause often fails many results, so each message is printed once.
    causes: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.status != "passed":
            causes[result.status, result.message or ""][result.implementation].append(result.scenario)
    for (status, message), victims in causes.items():
        names = ", ".join(f"{name} ({', '.join(scenarios)})" for name, scenarios in victims.items())
        console.print(Text.assemble((status, "bold red"), " ", plain(names, "bold")), soft_wrap=True)
        console.print(plain("  " + message.replace("\n", "\n  ")), soft_wrap=True)


def summary(results: Sequence[Result]) -> str:
    statuses = [result.status for result in results]
    errors = f", {statuses.count('error')} not measured after a rig fault" if "error" in statuses else ""
    return f"{statuses.count('passed')} passed, {statuses.count('failed')} failed{errors}"


def runs_table(runs: Iterable[Run]) -> Table:
    rows = (
        [
            run.id,
            time.strftime("%Y-%m-%d %H:%M", time.gmtime(run.started_at)),
            run.state,
            run.passed,
            run.failed,
            run.errors,
        ]
        for run in runs
    )
    return make_table(["run", "started (UTC)", "state", "passed>", "failed>", "errors>"], rows)
