"""Verdicts: the rules, what they are applied to, and reading them back."""

from collections import defaultdict
from typing import TYPE_CHECKING

from cipherrig.records.verdict import Change, Verdict

if TYPE_CHECKING:
    from cipherrig.store.results import Store


def run_verdicts(store: "Store", run_id: str) -> list[Verdict]:
    """In the order of the run's results, and then what is missing. A run that has not finished has none."""
    changes = defaultdict(list)
    statement = "SELECT changes.* FROM verdicts JOIN changes ON verdict_id = verdicts.id WHERE run_id = ? ORDER BY 1"
    for row in store.connection.execute(statement, (run_id,)):
        changes[row["verdict_id"]].append(Change(**{name: row[name] for name in Change.model_fields}))
    columns = [name for name in Verdict.model_fields if name != "changes"]
    return [
        Verdict(**{name: row[name] for name in columns}, changes=tuple(changes[row["id"]]))
        for row in store.connection.execute("SELECT * FROM verdict_log WHERE run_id = ? ORDER BY id", (run_id,))
    ]


def needs_confirming(store: "Store", run_id: str) -> bool:
    """Whether some energy in the run is outside its band for the first time, so that a second run must decide."""
    return any(change.verdict == "unconfirmed" for each in run_verdicts(store, run_id) for change in each.changes)
