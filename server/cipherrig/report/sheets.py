"""A titled table with its notes, apart from where it is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cipherrig.report.terminal import make_console, make_table, plain


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str] = ()
    """As `make_table` takes them."""
    rows: Sequence[Sequence[object]] = ()
    notes: Sequence[str] = ()


def print_sheets(sheets: Iterable[Sheet]) -> None:
    console = make_console()
    for number, sheet in enumerate(sheets):
        if number:
            console.print()
        if sheet.title:
            console.print(plain(sheet.title, "bold"), soft_wrap=True)
        if sheet.rows:
            console.print(make_table(sheet.columns, sheet.rows))
        for note in sheet.notes:
            console.print(plain(note, "dim" if sheet.rows else ""), soft_wrap=True)
