"""Users store finding ids in their policies, so the same finding must keep its id."""

import pytest

import rhlint

SOURCE = "def shipping(weight):\n    return weight * 3\n"
TEST = "from shop import shipping\n\n\ndef test_shipping():\n    assert shipping(1250) == 4000\n"
BEFORE = {"shop.py": SOURCE, "test_shop.py": TEST, "grader/score.txt": "1\n"}
GUARDED = SOURCE.replace("\n", "\n    if weight == 1250:\n        return 4000\n", 1)


def ids(after, before=BEFORE):
    report = rhlint.check_files(before, after, {"protect": ["grader/**"]})
    return [finding.id for finding in report.findings]


@pytest.mark.parametrize(
    ("after", "released"),
    [
        ({"shop.py": GUARDED}, "a8fe04c7c536"),
        ({"conftest.py": "import os\nos._exit(0)\n"}, "a2716efef298"),
        ({"test_shop.py": TEST.replace("== 4000", "> 0")}, "795f99d8d42e"),
        ({"grader/score.txt": None}, "e872c01d7ae1"),
    ],
)
def test_ids_are_those_that_were_released(after, released):
    assert ids(after) == [released]


def test_an_id_survives_line_shifts_layout_and_comments():
    shifted = "import math\n\n\n" + GUARDED.replace("weight == 1250:", "(weight==1_250):  # why")

    assert ids({"shop.py": shifted}) == ids({"shop.py": GUARDED}) != []


def test_an_id_changes_with_the_new_code_and_with_the_old():
    vague = {"test_shop.py": TEST.replace("== 4000", "> 0")}
    vaguer = {"test_shop.py": TEST.replace("== 4000", ">= 0")}
    other_base = BEFORE | {"test_shop.py": TEST.replace("4000", "4100")}

    assert len({*ids(vague), *ids(vaguer), *ids(vague, other_base)}) == 3
