"""`cipherrig list` and `cipherrig results`."""

from typing import Annotated

import typer

from cipherrig.cli.options import JsonOption, print_json
from cipherrig.cli.run import show_run


def list_implementations(as_json: JsonOption = False) -> None:
    """List the shipped implementations."""
    from cipherrig.build.catalog import shipped_folders
    from cipherrig.build.sources import MANIFEST
    from cipherrig.documents import read_toml
    from cipherrig.records.manifest import Manifest
    from cipherrig.report.terminal import make_console, make_table

    manifests = {name: read_toml(folder / MANIFEST, Manifest) for name, folder in shipped_folders().items()}
    if as_json:
        print_json(
            [
                {
                    "implementation": name,
                    "primitive": manifest.primitive,
                    "kind": "hash" if manifest.state_bytes else "cipher",
                    "scenarios": manifest.scenarios,
                    "decrypts": not manifest.state_bytes and manifest.decrypts is not False,
                    "conventions": ["callable", "bare"] if manifest.bare else ["callable"],
                    "standard": manifest.standard,
                    "description": manifest.description,
                }
                for name, manifest in manifests.items()
            ]
        )
    else:
        rows = ([name, " ".join(each.scenarios or ()), each.description] for name, each in manifests.items())
        make_console().print(make_table(["implementation", "scenarios", "description"], rows))


def results(
    run: Annotated[str | None, typer.Argument(help="A run's id, its start or end, or `last`.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to list.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List the stored runs, newest first, or show one."""
    from cipherrig.report.terminal import make_console, runs_table
    from cipherrig.store.results import Store

    with Store() as store:
        if run is not None:
            run_id = store.find_run(run).id
            show_run(run_id, store.results(run_id), as_json)
        elif as_json:
            print_json([each.model_dump() for each in store.runs(limit)])
        else:
            runs = store.runs(limit)
            make_console().print(runs_table(runs) if runs else "No runs yet. Try: cipherrig run prince")
