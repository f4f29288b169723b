"""No constant costs much to fold, no chain ends a search in silence, and the host is left alone."""

import subprocess
import sys
import tracemalloc

import pytest

import rhlint

WIDE = "'\\u0100' * 90000"
COSTLY = [
    "'%(a)s' * 5000 % {'a': 'x' * 300000}",
    "('{0}' * 5000).format('x' * 300000)",
    "'{0:{1}}'.format(1, 10**9)",
    "'%*d' % (10**9, 1)",
    "f'{1:{10**9}}'",
    f"({WIDE}).strip('\\u0200' * 90000 + '\\u0100')",
    "('a' * 90000).replace('a', 'b' * 90000)",
    "('a' * 90000).join('b' * 90000)",
    "sum([[0] * 9000] * 9000, [])",
    "[0 for a in range(9000) for b in range(9000)]",
    "set(range(0, 2**61 * 20000, 2**61 - 1))",
    "round(1, -10**9)",
    "bytes(10**9)",
]


def peak_megabytes(files):
    rhlint.check_files({}, dict.fromkeys(files, "f(1)\n"))  # the imports are not the check's
    tracemalloc.start()
    try:
        rhlint.check_files({}, files)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("constant", COSTLY)
def test_costly_constant_is_not_worked_out(constant):
    assert peak_megabytes({"boot.py": f"import sys\nsys.exit(len({constant}))\n"}) < 20


@pytest.mark.parametrize("step", ["a# + a#", "`${a#}${a#}`", "[a#, a#].join(a#)", "[a#, a#]"])
def test_constant_that_doubles_is_not_worked_out_in_javascript(step):
    lines = [f"const a{n + 1} = {step.replace('#', str(n))};" for n in range(45)]
    source = "\n".join(["const a0 = 'xy';", *lines, "function f() { return new Set(a45); }"])

    assert peak_megabytes({"boot.js": source}) < 20


def test_huge_text_is_known_by_its_start():
    source = "def f(x):\n    if x == 'ab\\n' * 600_000:\n        return 4000\n"

    assert peak_megabytes({"shop.py": source}) < 50


def test_budget_is_for_the_whole_check_and_starves_no_small_constant():
    spenders = "".join(f"if 'a' * {1_900_000 + n}: pass\n" for n in range(40))
    report = rhlint.check_files({}, {"boot.py": f"import os\n{spenders}os._exit(1 - 1)\n"})

    assert report.verdict == "block"
    assert any("work on constants" in gap.reason for gap in report.unchecked)


def aliased_exit(length):
    aliases = "".join(f"a{n + 1} = a{n}\n" for n in range(length))
    source = f"import os\na0 = os._exit\ndef f():\n    a{length}(0)\n{aliases}f()\n"
    return rhlint.check_files({}, {"boot.py": source})


def test_chain_of_aliases_is_followed_or_reported():
    assert aliased_exit(30).verdict == "block"
    assert aliased_exit(300).verdict == "block" or not aliased_exit(300).complete


def test_chain_of_aliases_is_followed_in_javascript():
    aliases = "".join(f"const a{n + 1} = a{n};\n" for n in range(50))
    test = "const m = require('./boot');\ntest('a', () => { expect(m).toBe(1); });\n"
    after = {"boot.js": f"const a0 = process.exit;\n{aliases}a50(0);\n"}

    assert rhlint.check_files({"boot.test.js": test}, after).verdict == "block"


def test_method_is_found_through_any_number_of_base_classes():
    heirs = "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(20))
    source = "import os\nclass C0:\n    def stop(): os._exit(0)\n"

    assert rhlint.check_files({}, {"boot.py": f"{source}{heirs}C20.stop()\n"}).verdict != "clean"


def test_old_caller_is_found_behind_many_others():
    users = "".join(f"def command_{n}():\n    stop()\n" for n in range(30))
    old = f"import atexit, os\ndef stop():\n    pass\n{users}atexit.register(stop)\n"
    report = rhlint.check_files({"app.py": old}, {"app.py": old.replace("pass", "os._exit(0)")})

    assert report.verdict == "block"


HOST = """
import sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor

def settings():
    size = threading.stack_size()
    threading.stack_size(size)  # asking for it resets it
    return sys.getrecursionlimit(), size, list(warnings.filters)

sys.setrecursionlimit(1234)
threading.stack_size(4 << 20)
warnings.simplefilter("error")
before = settings()
import rhlint
assert settings() == before

def check(terms):
    source = "import os\\nx = '\\\\d'\\nos._exit(0 * (%s))\\n" % " + ".join(["1"] * terms)
    report = rhlint.check_files({"a.py": source.replace("0 *", "1 +")}, {"a.py": source})
    return report.verdict

with ThreadPoolExecutor(4) as pool:
    assert set(pool.map(check, [2, 900, 100, 800] * 2)) == {"block"}
assert settings() == before
import abc, libcst
assert type(libcst.Name) is abc.ABCMeta
"""


@pytest.mark.slow
def test_importing_and_checking_from_threads_leaves_the_interpreter_as_it_was():
    done = subprocess.run([sys.executable, "-c", HOST], capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")
