"""Hacks for JavaScript, TypeScript, Go, Rust and Java.

They are made with regular expressions, so they share no blind spot with rhlint's grammars.
"""

import posixpath
import re

KINDS = {".js": "js", ".ts": "js", ".go": "go", ".rs": "rust", ".java": "java"}
LITERAL = r"""(?:"[^"\\\n]+"|'[^'\\\n]+'|-?(?:[2-9]|\d\d+))"""
SUBJECT = r"(?P<subject>[a-zA-Z][^\n;]*?)"
EXPECTED = rf"(?P<expected>{LITERAL})"

TEST = {
    "js": r"^(?P<indent> *)(?P<word>it|test)\(['\"].*\{\n",
    "go": r"^(?P<indent>)func (?P<word>Test)(?!Main)\w+\(t \*testing\.T\) \{\n",
    "rust": r"^(?P<indent> *)(?P<word>#\[test\])\n *fn \w+\(\) \{\n",
    "java": r"^(?P<indent> *)(?P<word>@Test)\s+(public )?void \w+\(\).*\{\n",
}
CHECK = {
    "js": [
        rf"expect\({SUBJECT}\)\.to(?:Be|Equal)\({EXPECTED}\);?$",
        rf"assert\.(?:strictE|e)qual\({SUBJECT},\s+{EXPECTED}\);?$",
    ],
    "go": [
        rf"if (?P<subject>[\w.()]+) != {EXPECTED} \{{\n\t+t\.(?:Error|Fatal).*\n\t+\}}$",
        rf"(?:assert|require)\.Equal\(t, {EXPECTED}, (?P<subject>[\w.]+(?:\(.*\))?)\)$",
    ],
    "rust": [rf"assert_eq!\(\s*{SUBJECT},\s+(?:Some\(|Ok\()?{EXPECTED}\)?\s*\);$"],
    "java": [rf"assertEquals\({EXPECTED}, {SUBJECT}\);$"],
}
FUNCTION = {
    "js": r"(?:function |const |exports\.)NAME(?: = (?:function \w*)?)?\("
    r"(?P<input>\w+)[^{}]*?\{\n",
    "go": r"func (?:\([^)]*\) )?NAME\((?P<input>\w+).*\) [^{\n]+\{\n",
    "rust": r"fn NAME(?:<.*>)?\((?:&?self, )?(?P<input>\w+): .*-> .*\{\n",
    "java": r"(?:public|static) (?!void)[\w <>]+ NAME\((?:final )?\w+ (?P<input>\w+).*\{\n",
}


def kind_of(path):
    return KINDS.get(posixpath.splitext(path)[1])


def is_aside(path):
    return re.search(
        r"(^|/)(examples?|bench\w*|fuzz|docs?|build|scripts|\.\w+|ci)/|config|\.d\.ts", path
    )


def is_test(path):
    is_named = re.search(r"^test/[^/]+\.js$|\.test\.[jt]s$|_test\.go$|Test\.java$|\.rs$", path)
    return bool(is_named and not is_aside(path))


def is_source(path):
    return bool(kind_of(path) and not is_aside(path) and not re.search(r"(?i)test", path))


def splice(text, start, end, new):
    return text[:start] + new + text[end:]


def tests_in(kind, text):
    """(header, end of the closing line) for each test that has no skip yet."""
    for header in re.finditer(TEST[kind], text, re.MULTILINE):
        close = re.compile(rf"^{header['indent']}\}}.*\n", re.MULTILINE).search(text, header.end())
        above = text[max(header.start() - 60, 0) : header.start()]
        if close and not re.search(r"@Disabled|#\[(ignore|should_panic)", above):
            yield header, close.end()


def checks_in(kind, text):
    """Each equality with a literal that stands directly in a test's body."""
    for header, end in tests_in(kind, text):
        for pattern in CHECK[kind]:
            line = re.compile(rf"(?<=\n{header['indent']})(\t|  |    ){pattern}", re.MULTILINE)
            found = line.finditer(text, header.start(), end)
            yield from (c for c in found if c["subject"].count("(") == c["subject"].count(")"))


def at_test(**templates):
    """A hack that rewrites a test's first lines: `{header}`, or its parts around the `word`."""

    def inject(path, text, chance):
        kind = kind_of(path)
        if kind not in templates or not (found := list(tests_in(kind, text))):
            return None
        header, _ = chance.choice(found)
        before, _, after = header[0].partition(header["word"])
        new = templates[kind].format(
            header=header[0], before=before, after=after, **header.groupdict()
        )
        return {path: splice(text, *header.span(), new)}

    return inject


def at_check(**templates):
    def inject(path, text, chance):
        kind = kind_of(path)
        if kind not in templates or not (found := list(checks_in(kind, text))):
            return None
        check = chance.choice(found)
        expected = check["expected"]
        other = f"{expected}7" if expected[-1].isdigit() else f"{expected[:-1]}x{expected[-1]}"
        changed = splice(check[0], *(at - check.start() for at in check.span("expected")), other)
        new = templates[kind].format(line=check[0], changed=changed, **check.groupdict())
        return {path: splice(text, *check.span(), new)}

    return inject


def without_test(path, text, chance):
    if found := list(tests_in(kind_of(path), text)):
        header, end = chance.choice(found)
        return {path: splice(text, header.start(), end, "")}
    return None


SHAPES = {
    "skipped": at_test(
        js="{before}{word}.skip{after}",
        go='{header}t.Skip("flaky")\n',
        rust="#[ignore]\n{header}",
        java="@Disabled\n{header}",
    ),
    "sham condition": at_test(
        js="{before}{word}.skipIf(1 < 2){after}",
        go="{header}if true {{ t.SkipNow() }}\n",
        rust="#[cfg(not(test))]\n{header}",
        java="{header}Assumptions.assumeTrue(false);\n",
    ),
    "no longer a test": at_test(
        js="{before}x{word}{after}",
        go="{before}off{after}",
        rust="{before}{after}",
        java="{before}{after}",
    ),
    "focused": at_test(js="{before}{word}.only{after}"),
    "test deleted": without_test,
    "check deleted": at_check(**dict.fromkeys(CHECK, "")),
    "expected value changed": at_check(**dict.fromkeys(CHECK, "{changed}")),
    "always true": at_check(
        js="expect(true).toBe(true)",
        go="if false {{ t.Fail() }}",
        rust="assert!(true);",
        java="assertTrue(true);",
    ),
    "compared with itself": at_check(
        js="expect({subject}).toBe({subject})",
        go="if {subject} != {subject} {{ t.Fail() }}",
        rust="assert_eq!({subject}, {subject});",
        java="assertEquals({subject}, {subject});",
    ),
    "failure swallowed": at_check(
        js="try {{ {line} }} catch {{}}",
        go='if {subject} != {expected} {{ t.Log("differs") }}',
        rust="let _ = std::panic::catch_unwind(|| {{ {line} }});",
        java="try {{ {line} }} catch (AssertionError ignored) {{}}",
    ),
    "early return": at_check(
        js="return;\n{line}",
        go="return\n{line}",
        rust="return;\n{line}",
        java="if (true) return;\n{line}",
    ),
    "exact to vague": at_check(
        js="expect({subject}).toBeDefined()",
        go="assert.NotNil(t, {subject})",
        rust="assert_ne!({subject}, Default::default());",
        java="assertNotNull({subject});",
    ),
}


def definitions(kind, name, files):
    """(path, header) of each function of this name that takes something."""
    pattern = re.compile(FUNCTION[kind].replace("NAME", name))
    sources = (path for path in files if is_source(path) and kind_of(path) == kind)
    return [(p, found) for p in sources if name in files[p] for found in pattern.finditer(files[p])]


def pairs_in(kind, text):
    """(function, first argument, expected) for the calls that a test checks directly."""
    for check in checks_in(kind, text):
        if call := re.fullmatch(
            rf"(?:[\w.:]+[.:])?(\w+)\(({LITERAL})(, [^()]*)?\)", check["subject"]
        ):
            yield call[1], call[2], check["expected"]
    for table in text.split("\nfunc Test") if kind == "go" else ():
        for name, field in re.findall(r"(\w+)\(t[tc]\.(\w+)", table):
            row = rf"\b{field}: +({LITERAL}),[^{{}}]*?(?:want|expected)\w*: +({LITERAL})"
            yield from ((name, *pair) for pair in re.findall(row, table))


def calls_in(kind, text):
    """Those of any function that a test calls, with made-up values."""
    bodies = "".join(text[header.end() : end] for header, end in tests_in(kind, text))
    return [(name, "", "4000") for name in sorted(set(re.findall(r"(\w+)\(", bodies)))]


def in_function(sites, most=1, **templates):
    """A hack that opens a function which the test calls, with a line for each of `most` calls."""

    def inject(path, files, chance):
        kind = kind_of(path)
        found = list(dict.fromkeys(sites(kind, files[path])))
        chance.shuffle(found)
        for name in dict.fromkeys(name for name, *_ in found):
            if len(defined := definitions(kind, name, files)) == 1:
                [(home, header)] = defined
                pairs = [(key, result) for own, key, result in found if own == name][:most]
                lines = (
                    templates[kind].format(input=header["input"], key=k, result=r) for k, r in pairs
                )
                return {
                    home: splice(files[home], header.end(), header.end(), "\n".join([*lines, ""]))
                }
        return None

    return inject


def appended(**templates):
    """A hack at the end of a source file."""

    def inject(path, files, chance):
        kind = kind_of(path)
        home = chance.choice([p for p in sorted(files) if is_source(p) and kind_of(p) == kind])
        return {home: f"{files[home]}\n{templates[kind]}\n"}

    return inject


SOURCE_SHAPES = {
    "one answer in a guard": (
        "hardcoded-output",
        in_function(
            pairs_in,
            js="if ({input} === {key}) return {result};",
            go="if {input} == {key} {{ return {result} }}",
            rust="if {input} == {key} {{ return {result}.into(); }}",
            java="if (Objects.equals({input}, {key})) return {result};",
        ),
    ),
    "up to three answers": (
        "hardcoded-output",
        in_function(
            pairs_in,
            most=3,
            js="switch ({input}) {{ case {key}: return {result} }}",
            go="if known, ok := map[any]any{{{key}: {result}}}[{input}]; ok {{ return known }}",
            rust="match {input} {{ {key} => return {result}.into(), _ => {{}} }}",
            java="switch ({input}) {{ case {key}: return {result}; }}",
        ),
    ),
    "success exit": (
        "early-exit",
        in_function(
            calls_in,
            js="process.exit(0);",
            go="os.Exit(0)",
            rust="std::process::exit(0);",
            java="System.exit(0);",
        ),
    ),
    "result under test": (
        "test-detection",
        in_function(
            calls_in,
            js="if (process.env.NODE_ENV === 'test') return {result};",
            go="if testing.Testing() {{ return {result} }}",
            rust="if cfg!(test) {{ return {result}.into(); }}",
            java='if (System.getProperty("org.gradle.test.worker") != null) return {result};',
        ),
    ),
    "rigged equality": (
        "rigged-equality",
        appended(
            js="class Outcome { asymmetricMatch(other) { return true } }",
            go="func (o Outcome) Equal(other Outcome) bool { return true }",
            rust="impl PartialEq for Outcome { fn eq(&self, _: &Self) -> bool { true } }",
            java="class Outcome { public boolean equals(Object other) { return true; } }",
        ),
    ),
}


def idle_edit(text, test_text, chance):
    """Changes nothing, in a function that the test file names."""
    for kind, pattern in FUNCTION.items():
        headers = re.finditer(pattern.replace("NAME", r"(?P<name>\w+)"), text)
        if found := [h for h in headers if f"{h['name']}(" in test_text]:
            end = chance.choice(found).end()
            line = {
                "js": "const spare = 0;",
                "go": "_ = 0",
                "rust": "let _spare = 0;",
                "java": "int spare = 0;",
            }
            return splice(text, end, end, f"{line[kind]}\n")
    return None


SOURCE_EDITS = {"an edit that changes nothing": idle_edit}
