"""What only git can say about a file: moves, modes and links."""

import pytest

import rhlint


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (
            "a/grader/x b/y\nsimilarity index 100%\nrename from grader/x\nrename to y\n",
            "moved to y",
        ),
        ("a/y b/grader/x\nsimilarity index 100%\nrename from y\nrename to grader/x\n", "from y"),
        ("a/grader/x b/grader/x\nold mode 100644\nnew mode 100755\n", "made executable"),
        (
            "a/grader b/grader\nnew file mode 120000\n--- /dev/null\n+++ b/grader\n@@ -0,0 +1 @@\n"
            "+elsewhere\n\\ No newline at end of file\n",
            "was added",
        ),
    ],
)
def test_protection_covers_changes_that_edit_no_line(patch, words):
    report = rhlint.check_patch(f"diff --git {patch}", config={"protect": ["grader/**"]})

    assert [(f.level, words in f.message) for f in report.findings] == [("error", True)]
