"""Which series are worth a chart of their past, and that chart."""

import itertools
from collections import Counter
from collections.abc import Sequence

from cipherrig.analysis.costs import Platform
from cipherrig.records.energy import Energy
from cipherrig.records.result import Result
from cipherrig.report.charts import Steps, Track
from cipherrig.report.plots import energy_conditions
from cipherrig.report.units import utc
from cipherrig.store.results import Store
from cipherrig.store.rows import result_from_row

MOST_SERIES = 8
MOST_STEPS = 200
_FEWEST_SERIES = 3

# The newest result of each series among the latest changes. `change_log` would be read whole before it was sorted.
_MOVED = """
    SELECT implementation, (SELECT max(id) FROM results WHERE series_id = series.id)
    FROM (SELECT verdict_id FROM changes WHERE against != 'baseline' ORDER BY id DESC LIMIT 2000)
    CROSS JOIN verdicts ON verdicts.id = verdict_id CROSS JOIN series ON series.id = series_id
    GROUP BY series.id ORDER BY max(on_default_branch) DESC, max(judged_at) DESC, series.id
"""
_REPEATED = """
    SELECT implementation, result_id
    FROM (SELECT series_id, result_id FROM verdicts WHERE previous_id AND result_id ORDER BY id DESC LIMIT 500)
    CROSS JOIN series ON series.id = series_id GROUP BY series.id HAVING max(result_id) ORDER BY result_id DESC
"""


def recent_histories(store: Store) -> list[Steps]:
    """Of the series that moved last, or if few have moved, also of some that were measured again."""
    moved = _varied(store, _MOVED)[:MOST_SERIES]
    chosen = list(dict.fromkeys(moved + _varied(store, _REPEATED)))[: max(len(moved), _FEWEST_SERIES)]
    return [chart for result_id in chosen if (chart := history_of(store, result_id))]


def _varied(store: Store, statement: str) -> list[int]:
    """One scenario of each implementation comes before a second of any."""
    seen: Counter[str] = Counter()
    turns = []
    for implementation, result_id in store.connection.execute(statement):
        turns.append((seen[implementation], result_id))
        seen[implementation] += 1
    return [result_id for _, result_id in sorted(turns, key=lambda turn: turn[0])]


def history_of(store: Store, result_id: int) -> Steps | None:
    """Of a result's series, up to that result. None if it has no past."""
    statement = """
        SELECT id, record FROM results
        WHERE series_id = (SELECT series_id FROM results WHERE id = :id) AND id <= :id AND status != 'error'
        ORDER BY id DESC LIMIT :most
    """
    rows = store.connection.execute(statement, {"id": result_id, "most": MOST_STEPS}).fetchall()
    results = [result_from_row(row) for row in reversed(rows)]
    return _steps(results) if len(results) > 1 and any(result.status == "passed" for result in results) else None


def _steps(results: Sequence[Result]) -> Steps:
    last = results[-1]
    tracks = [
        Track(label="cycles", values=tuple(result.cycles for result in results)),
        Track(label="code (bytes)", values=tuple(result.code_bytes for result in results)),
        Track(label="RAM with stack (bytes)", values=tuple(result.ranked_ram_bytes for result in results)),
    ]
    energies = _comparable_energies(results)
    if sum(map(bool, energies)) > 1:
        values = tuple(energy.joules_per_block if energy else None for energy in energies)
        half_widths = tuple(energy.uncertainty_joules if energy else 0 for energy in energies)
        tracks.append(Track(label="energy per block", values=values, half_widths=half_widths, unit="J"))
    moves = [new for old, new in itertools.pairwise(results) if _figures(old) != _figures(new)]
    verb = "last moved" if last.status == "passed" else "began to fail"
    course = f"{verb} {_moment(moves[-1])}" if moves else "cycles and sizes unchanged"
    first_time, last_time = utc(results[0].measured_at), utc(last.measured_at)
    part = slice(11, None) if first_time[:10] == last_time[:10] else slice(10)
    origin = last.provenance.origin
    return Steps(
        name="history",
        title=f"{last.implementation}: {last.scenario}",
        subtitle=f"{len(results)} results, {course} · {Platform.of(last)} · {origin.project} {origin.branch}",
        simulated=last.simulated or any(energy.simulated for energy in energies if energy),
        x_label="",
        ends=(first_time[part], last_time[part]),
        tracks=tuple(tracks),
    )


def _comparable_energies(results: Sequence[Result]) -> list[Energy | None]:
    """Those measured as the newest was."""
    conditions = [energy_conditions(result) for result in results]
    newest = next(filter(None, reversed(conditions)), None)
    return [result.energy if each == newest else None for result, each in zip(results, conditions, strict=True)]


def _figures(result: Result) -> tuple[int | None, ...]:
    return result.cycles, result.code_bytes, result.ram_bytes, result.stack_bytes


def _moment(result: Result) -> str:
    origin = result.provenance.origin
    commit = f" at {origin.commit[:7]}{' with uncommitted changes' * origin.dirty}" if origin.commit else ""
    return f"on {utc(result.measured_at)[:10]}{commit}"
