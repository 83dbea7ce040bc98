"""Describes the dashboards and alerts. `python -m dashboards.generator` writes them."""

import json
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from dashboards.generator import alerts, energy, health, leaderboard, nightly

FOLDER = Path(__file__).resolve().parent.parent


def generate() -> dict[Path, str]:
    """Each file's text."""
    boards = (module.dashboard() for module in (nightly, leaderboard, energy, health))
    documents: dict[Path, object] = {FOLDER / "json" / f"{board.uid}.json": board for board in boards}
    documents[FOLDER / "provisioning" / "alerting" / "cipherrig.json"] = alerts.provisioning()
    return {
        path: json.dumps(each, cls=JSONEncoder, indent=1, sort_keys=True) + "\n" for path, each in documents.items()
    }
