import os
import re
import subprocess
import sys
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_leads_from_nothing_to_a_latex_table(tmp_path):
    """Each `sh` block is run, and must print the `text` block that follows it."""
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, block in re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", TUTORIAL.read_text(encoding="utf-8")):
        if language == "sh":
            command = ["bash", "-ec", block]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
            printed = done.stdout
            assert done.returncode == 0, block + printed + done.stderr
        else:
            assert [line for line in block.splitlines() if line not in printed] == [], printed

    rows = re.findall(r"(?m)^ +(\S+ \(-O.\)) & [\d,.& ]+\\\\$", (tmp_path / "table.tex").read_text())
    assert rows == [f"{name} (-O{level})" for name in ("xtea/c", "speck-64-128/reference") for level in "s2"]
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
