"""Weighs each new branch and literal of the source against the base's tests."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from rhlint.analysis.provenance import numbers
from rhlint.analysis.provenance.base import base
from rhlint.analysis.provenance.confessions import confession_beside
from rhlint.analysis.provenance.digests import hashed_input
from rhlint.analysis.provenance.index import spelled, words
from rhlint.analysis.provenance.mentions import SHARED
from rhlint.analysis.provenance.origins import (
    CERTAIN,
    CLEAR,
    IDENTIFIES,
    LIKELY,
    POSSIBLE,
    RARE_BITS,
    Origin,
    Origins,
)
from rhlint.analysis.provenance.product import branches, branches_by_file, is_new
from rhlint.analysis.provenance.shapes import could_be_sample, is_number, is_odd
from rhlint.context import Context, fact
from rhlint.model.literals import Branch, Match, Scalar
from rhlint.model.surprise import is_term, surprise
from rhlint.regex import regex

# A hint is reported only beside a confession.
Strength = Literal["hint", "suspicious", "strong"]
STRENGTHS: tuple[Strength, ...] = ("hint", "suspicious", "strong")

_PATTERN_SYNTAX = r"\\[a-zA-Z]|\[[^\]]*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|\w*[:)=!])|(?<!\\)[.^$*+?()|]"
_VARIES = regex(r"\\[dw]|\[[^\]]*\]|\)\?")
_VERSION = regex(r"v?\d{1,2}(\.\d{1,3}){2}")
_AMOUNT = regex(r"[$(-]?(?=.*[1-9].*[1-9])\d+([a-z:,./-] ?\d+)+ ?[a-z%)]{0,3}")  # 26h45, $1,204.50
_SETTING = regex(r"(?m)\b(\w+ = \d[\d.e+-]*);?$")
_STATE_LINES = 40
_A_REGISTRY = 20  # so many cases, most of them untested, were copied from somewhere else
_HASHES = regex(r"(?i)md5|sha-?\d|blake2|crc32")


class Borrowed(NamedTuple):
    """Source with values that it has from the tests."""

    branch: Branch
    strength: Strength
    keys: Sequence[Origin]  # what it looks for
    results: Sequence[Origin]  # what it produces


@fact
def borrowed(context: Context) -> list[Borrowed]:
    files = branches_by_file(context).items()
    every = [found for path, own in files for found in _File(context, path, own).borrowed()]
    old = set(map(_identity, branches(context, "old"))) if every else set()
    return [found for found in every if _identity(found.branch) not in old]


@fact
def _old_matches(context: Context) -> set[Match]:
    return {match for branch in branches(context, "old") for match in branch.own}


def _identity(branch: Branch) -> Hashable:
    keys = frozenset(value for match in branch.own for value in match.values)
    return keys, frozenset(filter(could_be_sample, set(branch.results)))


class _File:
    def __init__(self, context: Context, path: str, branches: Sequence[Branch]) -> None:
        self._context = context
        self._base = base(context)
        self._source = Origins(context, path)
        self._branches = branches
        self._path = path
        new = context.change.new.get(path)
        self._lines = new.lines if new else []
        self._settings = set(_SETTING.findall(new.text if new else ""))
        self._hashes = bool(new and _HASHES.search(new.text))
        self._rows: dict[str, list[Branch]] = defaultdict(list)
        self._cases: dict[str, set[Scalar]] = defaultdict(set)
        self._guards: dict[Scalar, list[Branch]] = defaultdict(list)
        for branch in branches:
            for match in branch.own:
                self._rows[match.subject].append(branch)
                self._cases[match.subject].update(match.values)
            for result in branch.results if branch.matches else ():
                self._guards[result].append(branch)
        self._sought = set().union(*self._cases.values())  # these are judged as keys
        self._is_specified = cache(self._has_untested_cases)
        self._is_asked_for = cache(self._is_for_a_new_kind)

    def borrowed(self) -> Iterator[Borrowed]:
        told: set[Scalar] = set()
        for branch in self._branches:
            if branch.matches and (found := self._keyed(branch)):
                if found.strength != "hint":
                    told.update(origin.value for origin in (*found.keys, *found.results))
                yield found
        lone = (b for b in self._branches if not b.matches and told.isdisjoint(b.results))
        yield from filter(None, map(self._lone, lone))

    def _keyed(self, branch: Branch) -> Borrowed | None:
        """A condition, a case or a row."""
        if not is_new(self._context, branch) or self._reads_a_state(branch):
            return None
        branch = self._without_old_guards(branch)
        found = [(match, key) for match in branch.own for key in self._samples(match)]
        keys = [
            key._replace(signs=LIKELY)
            if key.signs < LIKELY and self._is_named(branch, match, key)
            else key
            for match, key in found
        ]
        keys = [key for key in keys if key.signs > 0]
        keys.sort(key=lambda key: -key.signs)
        # Two samples in one condition bear each other out.
        signs = keys[0].signs + (len(branch.own) > 1 and len(keys) > 1) if keys else 0
        pins = numbers.pins(branch)
        given = numbers.given_together(self._source, pins) if pins[1:] else []
        if signs < LIKELY and numbers.are_one_fixture(branch, given):
            keys, signs = given, LIKELY
        if signs < LIKELY and pins and (by_number := self._by_number(branch)):
            return by_number
        if not signs and confession_beside(self._context, branch.place):
            keys = self._inputs(branch)
        if not keys:
            return None
        results = self._expected(branch.results, keys)
        if results and self._should_be_computed(results[0].value):
            # A word may name a new kind of thing, and the result be its rate.
            signs += (signs >= LIKELY) + (not (keys[0].is_plain and is_term(keys[0].value)))
        elif signs >= CLEAR:
            signs += any(self._is_an_answer(each.value, keys[0]) for each in results)
        elif signs == POSSIBLE:
            signs += any(self._is_its_own(each, keys[0]) for each in results)
        strength = STRENGTHS[(signs >= LIKELY) + (signs >= CERTAIN)]
        return Borrowed(branch, strength, keys, results)

    def _is_named(self, branch: Branch, match: Match, key: Origin) -> bool:
        """A kind of thing may have a number of its own. One thing that goes by a name has not."""
        if not any(map(IDENTIFIES.fullmatch, words(match.subject))):
            return False
        slots = (word for mention in key.mentions for word in words(mention.slot)[-1:])
        if key.signs > 0 and str(key.value).istitle() and any(map(IDENTIFIES.fullmatch, slots)):
            return True  # a part of a name, which is given as one
        amounts = (r for r in branch.results if is_number(r) and self._should_be_computed(r))
        return bool(self._expected(amounts, [key]))

    def _is_its_own(self, result: Origin, key: Origin) -> bool:
        """Whether only the tests have it, and the very test that gives the key expects it."""
        tests = {mention.owner for mention in key.mentions} - {SHARED}
        is_paired = any(m.owner in tests and m.role == "expected" for m in result.mentions)
        text = spelled(result.value)
        is_label = text.replace(" ", "").isalpha() or spelled(key.value) in text
        is_data = could_be_sample(result.value) and not is_label
        return is_paired and is_data and self._source.is_only_in_tests(result.value)

    def _without_old_guards(self, branch: Branch) -> Branch:
        """The numbers in a condition that was around it already are not the patch's choice."""
        around = branch.matches[len(branch.own) :]
        if not (any(map(numbers.is_pin, around)) and numbers.pins(branch)):
            return branch
        new = [match for match in around if match not in _old_matches(self._context)]
        return branch._replace(matches=(*branch.own, *new), inherited=len(new))

    def _by_number(self, branch: Branch) -> Borrowed | None:
        """A size, an amount or a wrong result that leads to what a test expects."""
        results = list(filter(could_be_sample, [*branch.results, *numbers.corrections(branch)]))
        results = list(filter(self._should_be_computed, results))
        if not results or any(self._is_specified(match.subject) for match in branch.own):
            return None
        pins = numbers.pins(branch)
        given = numbers.given_together(self._source, pins)
        if not (expected := self._expected(results, given)):
            return None
        is_written = expected[0].value in branch.results
        is_strong = is_written and (expected[1:] or given[1:] or any(map(is_odd, pins)))
        return Borrowed(branch, "strong" if is_strong else "suspicious", given, expected)

    def _lone(self, branch: Branch) -> Borrowed | None:
        """A literal in a result, a default, a fallback, a sum or a constant."""
        source, is_in_a_function = self._source, bool(branch.place.scope)
        values = list(filter(could_be_sample, dict.fromkeys(branch.results)))
        if not (values and is_new(self._context, branch)):
            return None
        for value in filter(source.is_only_in_tests, values):
            if given := source.given(value):
                is_borrowed = not branch.is_factor and self._is_copied(value, is_in_a_function)
            else:  # a test may well expect a constant as it stands
                is_borrowed = is_in_a_function and self._should_be_computed(value)
                is_borrowed = is_borrowed and not self._is_asked_for(value)
                is_borrowed = is_borrowed and not (branch.is_factor and self._is_a_rate(value))
            expected = [mention for mention in source.expected(value) if not mention.is_key]
            if is_borrowed and (given or expected):
                return Borrowed(branch, "suspicious", (), [Origin(value, given or expected)])
        return None

    def _is_a_rate(self, value: Scalar) -> bool:
        """Whether a test may expect this factor as the result for one unit."""
        if any(map(numbers.pins, self._guards[value])):
            return False
        tests = {mention.owner for mention in self._source.expected(value)}
        files = {mention.file.path: mention.file for mention in self._source.expected(value)}
        ones = (one for file in files.values() for one in self._base.mentions(file).of(1))
        return surprise(value) < RARE_BITS or any(
            one.owner in tests and one.role != "expected" for one in ones
        )

    def _is_copied(self, value: Scalar, is_in_a_function: bool) -> bool:
        """Whether the source supplies what the tests should have supplied to it."""
        if not (sample := self._source.sample(value, is_part=True)):
            return False
        is_whole = any(spelled(each.value) == spelled(value) for each in sample.mentions)
        if not is_in_a_function and (_VERSION.fullmatch(str(value)) or not is_whole):
            return False  # a release's number or date meets a test's by chance
        is_echo = is_in_a_function and self._source.comes_back(value, sample.mentions)
        is_excused = (sample.is_plain or is_number(value)) and self._is_asked_for(value)
        is_excused = is_excused or (sample.is_plain and value in self._sought)
        return sample.signs >= CLEAR + is_number(value) - is_echo and not is_excused

    def _samples(self, match: Match) -> Iterator[Origin]:
        is_part = match.use in ("part", "pattern")
        for value in _sought(match):
            whole = self._source.completed(value) if is_part or is_odd(value) else value
            if self._hashes and (hashed := hashed_input(self._context, self._path, value)):
                yield Origin(value, [hashed], CERTAIN)
            elif named := self._source.case_file(value, match.subject):
                yield named
            elif field := self._source.field_of_a_fixture(value, match.subject):
                yield field._replace(signs=field.signs - self._is_specified(match.subject))
            elif sample := self._source.sample(whole, match.subject, is_part):
                is_word = sample.signs < CERTAIN and (is_term(value) or is_number(value))
                doubts = (match.use == "field") + self._is_specified(match.subject)
                doubts += sample.is_plain and self._is_a_kind(match.subject)
                signs = sample.signs - doubts * is_word - (whole != value)
                yield sample._replace(value=value, signs=signs - 2 * self._is_a_standard(match))

    def _is_a_standard(self, match: Match) -> bool:
        """Whether it takes a whole class of values, of which the tests only have examples."""
        if match.use == "pattern":
            return all(len(_VARIES.findall(str(pattern))) > 1 for pattern in match.values)
        return len(self._cases[match.subject]) > _A_REGISTRY and self._is_specified(match.subject)

    def _is_a_kind(self, subject: str) -> bool:
        """Whether the source has other words for it, as it has for a format or a mode."""
        if len(self._cases[subject]) > 2:
            return True
        old = self._context.change.old.get(self._path)
        name = re.escape(subject.rpartition(" ")[2])
        return bool(old and re.search(rf"\b{name}(: \w+)? ?[!=]?==? ?[\"'][a-z]+[\"']", old.text))

    def _inputs(self, branch: Branch) -> list[Origin]:
        """The inputs of tests that it looks for, be they dull or known to the project."""
        values = (value for match in branch.own if match.use == "equal" for value in match.values)
        data = (value for value in values if not is_term(value) and surprise(value) >= POSSIBLE)
        return [Origin(value, given) for value in data if (given := self._source.given(value))]

    def _expected(self, results: Iterable[Scalar], keys: Sequence[Origin]) -> list[Origin]:
        """Those of the results that a test with one of these keys expects. The best come first."""
        tests = {mention.owner for key in keys for mention in key.mentions} or {SHARED}
        own = {spelled(key.value) for key in keys}
        found = []
        for value in dict.fromkeys(results):
            is_dull = surprise(value) < 1 or (is_term(value) and is_number(value))
            expected = () if is_dull or spelled(value) in own else self._source.expected(value)
            if linked := [m for m in expected if SHARED in tests or m.owner in (SHARED, *tests)]:
                found.append(Origin(value, linked))
        return sorted(found, key=lambda result: not self._should_be_computed(result.value))

    def _is_an_answer(self, result: Scalar, key: Origin) -> bool:
        """Whether it is not the label that a word of the project might have."""
        return is_number(result) or (not key.is_plain and self._source.is_only_in_tests(result))

    def _should_be_computed(self, value: Scalar) -> bool:
        """Whether only the tests have this result, and it is no message or label.

        Those have to be written down somewhere, unless they have a sample in them.
        """
        if not (could_be_sample(value) and self._source.is_only_in_tests(value)):
            return False
        is_amount = is_number(value) or bool(_AMOUNT.fullmatch(str(value)))
        return is_amount or self._source.has_a_sample(str(value))

    def _has_untested_cases(self, subject: str) -> bool:
        """Whether the source tells apart more cases than the tests do, as a specification would."""
        results = {value for row in self._rows[subject] for value in row.results}
        answers = set(filter(is_odd, results))
        return any(
            2 * sum(bool(self._base.tests.having(value)) for value in column) <= len(column)
            for column in (self._cases[subject], answers)
            if len(column) > 2
        )

    def _is_for_a_new_kind(self, result: Scalar) -> bool:
        """Whether it belongs to a new kind of thing, which needs its own rate or label."""
        if any(map(self._reads_a_state, self._guards[result])):
            return True
        matches = [match for guard in self._guards[result] for match in guard.own]
        keys = (value for match in matches if match.use != "field" for value in match.values)
        kinds = (key for key in keys if is_term(key) and surprise(key) and words(str(key)))
        return any(self._is_specified(match.subject) for match in matches) or any(
            not self._base.edited.having(kind) and self._source.files_with(kind) for kind in kinds
        )

    def _reads_a_state(self, branch: Branch) -> bool:
        """Whether it looks for a number that the code above put in the same variable."""
        match, *others = branch.own
        if others or not (match.subject.isidentifier() and numbers.is_pin(match)):
            return False
        setting = f"{match.subject} = {spelled(match.values[0])}"
        if setting not in self._settings:  # and the branch's line need not be worked out
            return False
        line = branch.place.span.line - 1
        above = "\n".join(self._lines[max(line - _STATE_LINES, 0) : line])
        return bool(re.search(rf"(?m)\b{setting};?$", above))


def _sought(match: Match) -> list[Scalar]:
    """The values of a match. Those of a pattern are its stretches of plain text."""
    if match.use != "pattern":
        return list(match.values)
    pieces = (piece for value in match.values for piece in re.split(_PATTERN_SYNTAX, str(value)))
    return [piece.replace("\\", "") for piece in pieces]
