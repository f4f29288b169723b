"""rhlint's own programs tune LibCST and dataclasses for speed. That changes no report."""

import json
import subprocess
import sys

import pytest
from cases import CASES

import rhlint


@pytest.mark.slow
def test_a_worker_reports_on_each_fixture_as_the_library_does(tmp_path):
    cases = {str(case): case for case in CASES if not case.config}
    records = ({"id": name, "before": c.before, "after": c.after} for name, c in cases.items())
    source = tmp_path / "records.jsonl"
    source.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    command = [sys.executable, "-m", "rhlint", "batch", source, "--jobs=1"]

    rows = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout.splitlines()

    assert len(rows) == len(cases)
    for row in map(json.loads, rows):
        case = cases[row["id"]]
        report = rhlint.check_files(case.before, case.after).to_dict()
        assert {key: row[key] for key in report} == report, row["id"]


@pytest.mark.slow
def test_the_library_leaves_libcst_and_dataclasses_as_they_are():
    program = """
import dataclasses, rhlint
decorator = dataclasses.dataclass
rhlint.check_files({"shop.py": "x = 1"}, {"shop.py": "x = 2"})
import libcst
print(dataclasses.dataclass is decorator, isinstance(libcst.Comma(), libcst.Comma))
"""

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True True\n"
