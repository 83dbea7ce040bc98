import re
from xml.etree import ElementTree

import pytest

from cipherrig.analysis.portfolio import shortlists
from cipherrig.analysis.ranking import rank
from cipherrig.errors import UsageError
from cipherrig.records.audit import Audit, Finding
from cipherrig.report.export import export
from cipherrig.report.export.presentation import Presentation, parse_names
from cipherrig.report.terminal.rankings import ranking_sheet, shortlist_sheet
from cipherrig.store.results import Store
from helpers.commands import cipherrig
from helpers.history import changed, store_run
from helpers.report import cipher, crowd, encrypting

RESULTS = [changed(each, id=number) for number, each in enumerate([cipher("a/x", 900), cipher("b/y", 1700, 50)])]
PAPER = Presentation(names=parse_names(["a/x=A_1 = ours", "b=Bee"]), highlighted=["a/x"])


def text(results, file_format, presentation=None):
    return export(results, file_format, None, None, presentation).content.decode()


def test_tables_and_plots_take_display_names_and_a_highlight():
    assert re.search(r"\\textbf{A\\_1 = ours} & \\textbf{50.0} .*\n +Bee/y & 100.0 ", text(RESULTS, "latex", PAPER))
    assert re.search(
        r"\| \*\*A\\_1 = ours\*\* \| \*\*50.0\*\* .*\n\| Bee/y \| 100.0 ", text(RESULTS, "markdown", PAPER)
    )
    assert {"A_1 = ours", "Bee/y"} <= set(ElementTree.fromstring(text(RESULTS, "svg", PAPER)).itertext())


def test_each_table_has_one_label_of_its_own():
    def labels(results):
        return re.findall(r"\\caption.*\n  \\label{(.*)}", text(results, "latex", Presentation("tab:cost")))

    assert labels(crowd(40)) == ["tab:cost"]
    assert labels([*RESULTS, cipher("a/x", 900, scenario="cbc")]) == ["tab:cost:block", "tab:cost:cbc"]


@pytest.mark.parametrize(
    ("file_format", "presentation", "words"),
    [
        ("latex", Presentation("a}\\input{b"), "cannot be a LaTeX label"),
        ("markdown", Presentation("tab:a"), "needs the format latex"),
        ("csv", PAPER, "for programs"),
        ("latex", Presentation(highlighted=["a/z"]), "not among the exported results"),
    ],
)
def test_what_cannot_apply_is_refused(file_format, presentation, words):
    with pytest.raises(UsageError, match=words):
        text(RESULTS, file_format, presentation)


def test_the_command_names_what_a_plot_leaves_out_and_the_plot_that_has_it(tmp_path):
    with Store() as store:
        store_run(store, cipher("a/both", 900), encrypting(cipher("a/one-way", 500)))
    told = cipherrig("export", "-o", tmp_path / "plot.svg", "--name", "a=A", "--highlight", "a/both").stderr
    assert "Left out (does not decrypt): a/one-way." in told and "encrypt-only-cycles-code-block" in told
    assert "Left out (does not decrypt): a/one-way." in (tmp_path / "plot.svg").read_text()


def test_a_table_of_the_latest_results_is_in_the_order_of_their_names():
    with Store() as store:
        store_run(store, cipher("b/x", 900), cipher("c/x", 900), cipher("a/x", 900))
    assert re.findall(r"\| (\w)/x", cipherrig("export", "--latest").stdout) == ["a", "b", "c"]


def test_a_heading_has_one_figure_under_it_in_every_table():
    """Key setup takes 100 cycles, and each direction 400 for 8 bytes. RAM is 20 bytes, and the stack 2."""
    results = [cipher("a/x", 900)]
    sheets = [ranking_sheet(each) for alone in (False, True) for each in rank(results, encrypt_only=alone)]
    sheets += map(shortlist_sheet, shortlists(results, None, None))
    pairs = {pair for sheet in sheets for pair in zip(sheet.columns, sheet.rows[0], strict=True)}
    headings, _, row = (line.strip("| ").split(" | ") for line in text(results, "markdown").splitlines()[2:5])
    shown = {(heading.rstrip(">").lower(), str(cell)) for heading, cell in [*pairs, *zip(headings, row, strict=True)]}
    assert len(shown) == len(dict(shown))
    expected = {"c/byte": "50.0", "total c/byte": "112.5", "setup+enc c/byte": "62.5", "ram": "20", "ram+stack": "22"}
    assert expected.items() <= shown


def test_a_secret_branch_is_marked_in_rankings_and_exports():
    leaky = [changed(cipher("a/x", 900), audit=Audit(secret_branches=[Finding(routine="f", file="a.c", line=1)]))]
    assert ranking_sheet(rank(leaky)[0]).rows[0][1] == "a/x!"
    assert re.search(r"(?s)\| a/x! \|.*! The audit found a branch on a secret", text(leaky, "markdown"))
    assert re.search(r'(?s),"secret_branches"\r\n.*,1\r\n$', text(leaky, "csv"))


def with_provenance(result, **fields):
    return result.model_copy(update={"provenance": result.provenance.model_copy(update=fields)})


def test_the_method_names_every_flag_and_what_was_built_elsewhere():
    own = {"cxxflags": ("-fno-rtti",), "ldflags": ("-lm",), "command": ("make",), "prebuilt": ("libmine.a",)}
    result = with_provenance(RESULTS[0], build=RESULTS[0].provenance.build.model_copy(update=own))
    words = "for C++ -fno-rtti; for linking -lm; prebuilt by `make`, with flags of their own: libmine.a."
    assert words in text([result], "json")


@pytest.mark.parametrize("file_format", ["csv", "latex", "markdown", "junit"])
def test_a_folder_with_a_shipped_name_is_marked(file_format):
    origin = RESULTS[0].provenance.origin.model_copy(update={"project": "local", "folder": "/lab/tiny"})
    result = with_provenance(changed(RESULTS[0], implementation="aes-128/tiny"), origin=origin)
    assert "aes-128/tiny (own folder)" in text([result], file_format)


@pytest.mark.parametrize("file_format", ["csv", "latex", "markdown", "junit"])
def test_namesakes_are_told_apart_by_their_projects(file_format):
    origins = [RESULTS[0].provenance.origin.model_copy(update={"project": name}) for name in ("ours", "theirs")]
    written = text([with_provenance(RESULTS[0], origin=origin) for origin in origins], file_format)
    assert re.findall(r"a/x \((\w+)\)", written)[:1] == ["ours"]
    assert "a/x (theirs)" in written
