"""The formats for programs: every result, failures included, with its provenance."""

import csv
import io
import json
import re
import time
from collections.abc import Sequence
from xml.etree import ElementTree

from cipherrig.analysis.costs import labels
from cipherrig.kinds import KINDS
from cipherrig.records.result import Result
from cipherrig.report.export.method_text import method, printable

Row = dict[str, str | int | float | bool | None]


def flat_rows(results: Sequence[Result]) -> list[Row]:
    """Every result has the same keys, and a label that tells it from its namesakes among the others."""
    return [_flat_row(result, label) for result, label in zip(results, labels(results), strict=True)]


def _flat_row(result: Result, label: str) -> Row:
    def take(record: object, names: str) -> Row:
        return {name: getattr(record, name, None) for name in names.split()}

    provenance, counts = result.provenance, result.operations
    return {
        **take(result, "id implementation primitive kind scenario convention target board simulated standard status"),
        **take(result, "optimisation cycles cycles_per_byte"),
        **{
            column: counts.get(name) if kind.name == result.kind else None
            for kind in KINDS.values()
            for column, name in kind.csv_columns.items()
        },
        **take(result, "constant_cycles blocks block_bytes code_bytes padding_bytes ram_bytes stack_bytes"),
        **take(result.energy, "joules_per_block uncertainty_joules"),
        **{f"energy_{name}": cell for name, cell in take(result.energy, "method simulated instrument").items()},
        **take(result.energy, "calibration"),
        "checks": ", ".join(result.checks),
        "message": result.message,
        "measured_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(result.measured_at)),
        **take(provenance.origin, "project branch commit dirty"),
        **take(provenance, "source_hash image_hash compiler compiler_path flags clock_hz supply_volts chip_variant"),
        **take(provenance, "cipherrig_version harness_version"),
        "label": label,
        "operations": " ".join(f"{name}={count}" for name, count in counts.items()),
        "secret_branches": len(result.audit.secret_branches) if result.audit else None,
    }


def as_csv(results: Sequence[Result]) -> str:
    rows, file = flat_rows(results), io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0] if rows else ())
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows)
    return file.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first."""
    return "'" * bool(re.match(r"\s*[-=+@\uff0b\uff0d\uff1d\uff20]|\t", text)) + printable(text)


def as_json(results: Sequence[Result], run_id: str | None) -> str:
    records = [result.model_dump(mode="json") for result in results]
    return json.dumps({"run": run_id, "method": method(results), "results": records}, indent=2) + "\n"


def as_junit(results: Sequence[Result]) -> str:
    statuses = [result.status for result in results]
    counts = {"tests": len(results), "failures": statuses.count("failed"), "errors": statuses.count("error")}
    totals = {"name": "cipherrig", **{name: str(count) for name, count in counts.items()}}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for result, row in zip(results, flat_rows(results), strict=True):
        name = f"{result.scenario}, {result.convention}, {result.target}" + ", simulated" * result.simulated
        case = ElementTree.SubElement(suite, "testcase", classname=str(row["label"]), name=name)
        properties = ElementTree.SubElement(case, "properties")
        for key, value in row.items():
            if value not in (None, "") and key != "message":
                ElementTree.SubElement(properties, "property", name=key, value=str(value))
        if result.status != "passed":
            message, tag = result.message or "", "failure" if result.status == "failed" else "error"
            ElementTree.SubElement(case, tag, message=message.partition("\n")[0]).text = message
    ElementTree.indent(root)
    return printable(f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n')
