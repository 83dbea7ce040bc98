"""Finds what a folder's figures were when it was last run."""

from collections.abc import Iterable

from cipherrig.records.result import Result
from cipherrig.store.results import Store
from cipherrig.store.rows import result_from_row

_EARLIER = """
    SELECT results.id, record FROM results JOIN series ON series.id = series_id
    WHERE implementation = :implementation AND scenario = :scenario AND convention = :convention
        AND target = :target AND simulated = :simulated AND substr(flags, 1, length(:level)) = :level
        AND status = 'passed' AND results.id < :id AND json_extract(record, '$.provenance.origin.folder') = :folder
    ORDER BY results.id DESC LIMIT 1
"""


def earlier_results(store: Store, results: Iterable[Result]) -> dict[int, Result]:
    """By a result's id, the last that passed before it from the same folder, in any commit or branch."""
    earlier = {}
    for result in results:
        if result.id and result.status == "passed" and (folder := result.provenance.origin.folder):
            values = {**dict(result), "level": f"{result.optimisation} ", "folder": folder}
            if row := store.connection.execute(_EARLIER, values).fetchone():
                earlier[result.id] = result_from_row(row)
    return earlier
