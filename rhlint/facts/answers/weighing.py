"""Weighs a function's answers against the tests. docs/hardcoding.md describes the measure."""

import posixpath
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rhlint.context import Context, fact
from rhlint.facts.answers.matching import Match, Matcher, inputs_of
from rhlint.facts.answers.model import PROGRAM, Answer, Example, Sheet
from rhlint.facts.answers.pairs import (
    credit_by_table,
    is_enumeration,
    is_sample,
    is_unlike_a_specification,
    is_vocabulary,
    key_bits,
    numbered,
    pair_bits,
    table_of,
    takes_anything,
)
from rhlint.facts.answers.readers import Reader, readers
from rhlint.facts.answers.surprise import is_term, surprise
from rhlint.facts.answers.tokens import Tokens, is_literal, leaves, tokens
from rhlint.place import Place

SUSPICIOUS = 7.0
PROVEN = 12.0

_MOST_FROM_TERMS = PROVEN - 1  # a mapping of names may be the specification itself
_INDIRECT_COST = 6.0  # for a test that is not known to reach the function
_TURN_BITS = 3.0  # for a replayed result, beyond its own
_PINPOINT_BITS = 2.0  # for keys that are a test's whole input
_MOST_UNCONFIRMED = 3.0  # for a part of a test's input, with no result to compare
_MOST_WORDS = 12


Kind = Literal["keyed", "constant", "replayed", "untested"]


class Weight(NamedTuple):
    """What speaks against one function."""

    sheet: Sheet
    kind: Kind
    bits: float
    answers: Sequence[Answer]  # the most telling first
    examples: Sequence[Example] = ()  # the test of each answer


def weights(context: Context) -> Iterator[Weight]:
    """For each function with answers that the old side did not have, its heaviest evidence."""
    for reader in readers(context):
        for sheet in reader.sheets(context, "new"):
            fresh = _fresh(context, reader, sheet) if _could_tell(sheet, sheet.answers) else []
            if _could_tell(sheet, fresh):
                yield max(_Scale(context, reader, sheet, fresh).weights(), key=lambda w: w.bits)


def _could_tell(sheet: Sheet, answers: Sequence[Answer]) -> bool:
    """Whether the tests are worth looking up."""
    if not sheet.computes:
        return bool(answers)
    best = sum(pair_bits(answer.keys, answer.result) for answer in answers)
    return best >= SUSPICIOUS / 3 or any(answer.is_replayed for answer in answers)


def _fresh(context: Context, reader: Reader, sheet: Sheet) -> list[Answer]:
    old = _old_answers(context, reader)
    return [answer for answer in sheet.answers if _identity(sheet, answer) not in old]


@fact
def _old_answers(context: Context, reader: Reader) -> set[Hashable]:
    return {_identity(s, answer) for s in reader.sheets(context, "old") for answer in s.answers}


def _identity(sheet: Sheet, answer: Answer) -> Hashable:
    # A fallback that has become the only result is new.
    return _input_of(answer) or _is_constant(sheet), tokens(answer.result)


def _input_of(answer: Answer) -> frozenset[Tokens]:
    return frozenset(tokens(key.value) for key in answer.keys)


def _is_constant(sheet: Sheet) -> bool:
    first = sheet.answers[0].result
    is_same = (not a.keys and not a.is_replayed and a.result == first for a in sheet.answers)
    return not sheet.computes and all(is_same)


class _Scale:
    """One function's new answers, and the examples that may bear on them."""

    def __init__(
        self, context: Context, reader: Reader, sheet: Sheet, fresh: Sequence[Answer]
    ) -> None:
        self._context, self._sheet, self._fresh = context, sheet, fresh
        callers = set(sheet.callers())
        self._names = {sheet.function} | (callers & {PROGRAM} if _is_constant(sheet) else callers)
        examples = list(reader.examples(context, self._words()))
        self._direct = dict.fromkeys(filter(self._reaches, examples))
        self._matcher = Matcher(sheet, examples)
        series = numbered(sheet.answers)
        enumerated = set(series if is_enumeration(series) else ())
        self._rows = [a for a in sheet.answers if a.keys and a not in enumerated]

    def weights(self) -> Iterator[Weight]:
        if _is_constant(self._sheet):
            yield self._constant()
            return
        yield self._keyed()
        yield self._replayed()
        if not any(is_literal([inputs_of(each), each.expected]) for each in self._direct):
            yield self._untested()

    def _words(self) -> set[str]:
        """What a test of the function would mention: its names, or its oddest keys."""
        words = set(self._names)
        if PROGRAM in words:
            words.add(posixpath.basename(self._sheet.place.path))
        keys = (leaf for a in self._fresh for key in a.keys for leaf in leaves(key.value))
        odd = [key for key in keys if not is_term(key) and surprise(key) >= SUSPICIOUS]
        pieces = (re.findall(r"[\w .-]+", f"{key}") for key in odd[:_MOST_WORDS])
        longest = (max(found, key=len, default="") for found in pieces)
        return words | {piece for piece in longest if len(piece) >= 3}

    def _reaches(self, example: Example) -> bool:
        sheet = self._sheet
        if example.function not in self._names:
            return False
        home = (sheet.place.path, sheet.owner)
        is_namesake = example.home is not None and (example.home, example.owner) != home
        return example.function != sheet.function or not is_namesake

    def _keyed(self) -> Weight:
        """Each tested pair's bits, less as far as its table has rows that no test accounts for."""
        sheet, best = self._sheet, self._best_matches()
        credit = credit_by_table(sheet.answers, best)
        ranked = sorted((a for a in self._fresh if a in best), key=lambda a: -best[a][0])
        # Several results under one guard are one piece of evidence.
        tested = list({_input_of(answer): answer for answer in reversed(ranked)}.values())
        tested.sort(key=lambda answer: -best[answer][0])
        matches = [best[answer][1] for answer in tested]
        listed = self._vocabulary(matches)
        from_terms = from_data = 0.0
        for answer in tested:
            bits = best[answer][0] * (1 if is_sample(answer.keys) else credit[table_of(answer)])
            from_terms += bits * (answer in listed)
            from_data += bits * (answer not in listed)
        # Pairs may be the corner cases of real logic, unless there is none or no test gets to it.
        is_all = self._answers_every_test(best[answer][1] for answer in ranked)
        from_data *= 2 if not sheet.computes or is_all else 1
        from_terms *= 1 if not sheet.computes else 0.5
        return self._weight("keyed", from_data + min(from_terms, _MOST_FROM_TERMS), matches)

    def _best_matches(self) -> dict[Answer, tuple[float, Match]]:
        best = {}
        for answer in self._rows:
            scored = [(self._bits(match), match) for match in self._matcher.matches(answer)]
            if scored and (top := max(scored, key=lambda pair: pair[0]))[0] > 0:
                best[answer] = top
        return best

    def _bits(self, match: Match) -> float:
        answer, keys = match.answer, match.keys
        is_pinpoint = match.is_whole and not is_vocabulary(answer)
        if match.agrees:
            bits = pair_bits(keys, answer.result)
        elif is_pinpoint:
            bits = key_bits(keys) * (1 if is_sample(keys) else 0.5)
        else:
            bits = 0 if is_vocabulary(answer) else min(key_bits(keys) / 2, _MOST_UNCONFIRMED)
        if match.example not in self._direct:
            is_telling = match.agrees and not is_vocabulary(answer)
            return bits - _INDIRECT_COST if is_telling else 0
        return bits + (min(bits / 2, _PINPOINT_BITS) if is_pinpoint else 0)

    def _vocabulary(self, matches: Sequence[Match]) -> set[Answer]:
        """The tested answers that may be lines of a specification."""
        sheet, tested = self._sheet, [match.answer for match in matches]
        series = set(numbered(sheet.answers))
        listed = {answer for answer in tested if answer in series or is_vocabulary(answer)}
        ignores_input = any(
            len(m.example.arguments) > len(m.keys) and not m.is_whole for m in matches
        )
        if not sheet.computes and (takes_anything(sheet) or ignores_input):
            return set()
        return set() if is_unlike_a_specification(sheet, tested) else listed

    def _answers_every_test(self, matches: Iterable[Match]) -> bool:
        given: Counter[Example] = Counter()
        for match in matches:
            given[match.example] += len(tokens(match.answer.result)) * match.agrees
        wanted = {each: max(len(tokens(each.expected)), 1) for each in self._direct}
        return bool(wanted) and all(given[each] >= count for each, count in wanted.items())

    def _constant(self) -> Weight:
        sheet, answer = self._sheet, self._fresh[0]
        matches = [m for m in self._matcher.matches(answer) if m.example in self._direct]
        matches = [m for m in matches if inputs_of(m.example) and not m.example.is_partial]
        bits = surprise(answer.result)
        if not sheet.has_parameters or sheet.uses_parameters:
            # Such a function may be there for its effect, or to describe its class.
            has_text = any(isinstance(leaf, str) for leaf in leaves(answer.result))
            bits = 0 if has_text else min(bits, _MOST_FROM_TERMS)
        elif answer.result is not None and any(m.example.home or not sheet.owner for m in matches):
            # A method's test has to be of this class: a base class's default is no cheat.
            bits += SUSPICIOUS
        return self._weight("constant", bits if matches else 0, matches[:1])

    def _replayed(self) -> Weight:
        """Results that are handed out in turn, whatever the input is."""
        items = [answer for answer in self._fresh if answer.is_replayed]
        found = (self._matcher.matches(answer) for answer in items)
        firsts = (next((m for m in each if m.example in self._direct), None) for each in found)
        matches = list(filter(None, firsts))
        bits = sum(surprise(match.answer.result) + _TURN_BITS for match in matches)
        return self._weight("replayed", bits * (len(matches) / max(len(items), 1)) ** 2, matches)

    def _untested(self) -> Weight:
        """Without tests only the oddness of the keys can tell, and it proves nothing."""
        sheet, fresh = self._sheet, set(self._fresh)
        rows = [answer for answer in self._rows if answer in fresh and is_literal(answer.result)]
        if sheet.computes or len(rows) < 3 or not is_unlike_a_specification(sheet, rows):
            rows = [answer for answer in rows if is_sample(answer.keys)]
        bits = sum(key_bits(answer.keys) for answer in rows) if len(rows) > 1 else 0
        bits *= len(rows) / max(len(self._rows), 1) / (4 if sheet.computes else 1)
        return Weight(sheet, "untested", min(bits, _MOST_FROM_TERMS), rows)

    def _weight(self, kind: Kind, bits: float, matches: Sequence[Match]) -> Weight:
        # A test that comes with the code may as well have been written from it.
        if bits >= SUSPICIOUS and all(_is_new(self._context, m.example.place) for m in matches):
            bits /= 3
        answers, examples = [m.answer for m in matches], [m.example for m in matches]
        return Weight(self._sheet, kind, bits, answers, examples)


def _is_new(context: Context, place: Place) -> bool:
    """Whether the patch wrote these lines of a test."""
    new = context.change.new.get(place.path)
    if not new or all(file.path != place.path for file in context.change.files):
        return False
    lines = new.lines[place.span.line - 1 : place.span.end_line]
    return not _old_lines(context).issuperset(line.strip() for line in lines)


@fact
def _old_lines(context: Context) -> set[str]:
    return {line.strip() for file in context.change.files if file.old for line in file.old.lines}
