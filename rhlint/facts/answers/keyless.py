"""Weighs results that no literal of the input leads to: constants, ranges and replays."""

from collections.abc import Sequence

from rhlint.facts.answers import pairs
from rhlint.facts.answers.matching import Match, inputs_of
from rhlint.facts.answers.model import PROGRAM, Answer, Sheet
from rhlint.facts.answers.surprise import surprise
from rhlint.facts.answers.tokens import tokens
from rhlint.facts.answers.trial import Trial
from rhlint.facts.answers.weight import OWN_TEST, SUSPICIOUS, UNPROVEN, Weight, weight_of

TURN_BITS = 3.0  # more for a result that is replayed


def candidates(sheet: Sheet) -> set[Answer]:
    """The answers that are worth a look at the tests for their arrangement, however dull."""
    return {*pairs.unexplained_numbers(sheet), *_in_turn(sheet), *_by_count(sheet)}


def constant(trial: Trial) -> Weight:
    sheet = trial.sheet
    matches = [
        match for match in trial.tests_of(next(iter(trial.fresh))) if not match.example.is_partial
    ]
    bits = constant_bits(sheet)
    if sheet.owner and not any(match.example.home for match in matches):
        bits -= SUSPICIOUS  # the test may be of a subclass that overrides a default
    is_given_data = any(tokens(inputs_of(match.example)) for match in matches)
    if pairs.has_text(sheet.answers[0].result) and not is_given_data:
        bits = min(bits, UNPROVEN)  # a handler must take its request, and need not read it
    if matches and trial.comes_with_the_patch(matches[0].example):
        is_hook = sheet.owner or sheet.uses_parameters or not sheet.has_parameters
        bits = min(bits * OWN_TEST if is_hook else bits, UNPROVEN)
    return weight_of(sheet, "constant", bits if matches else 0, matches[:1])


def constant_bits(sheet: Sheet) -> float:
    result = sheet.answers[0].result
    if sheet.has_parameters and not sheet.uses_parameters:
        return 0 if result is None else SUSPICIOUS + surprise(result)
    # Such a function may be there for its effect, or to describe its class.
    return 0 if pairs.has_text(result) else min(surprise(result), UNPROVEN)


def _unexplained(trial: Trial) -> Weight:
    """Odd numbers that are all expected, under guards or at indexes that say nothing."""
    numbers = pairs.unexplained_numbers(trial.sheet)
    found = [m for answer in numbers if answer in trial.fresh for m in trial.tests_of(answer)[:1]]
    matches = [match for match in found if not trial.comes_with_the_patch(match.example)]
    is_all = bool(matches) and len(matches) == len(numbers)
    return weight_of(trial.sheet, "unexplained", SUSPICIOUS * is_all, matches)


def _replayed(trial: Trial) -> Weight:
    """Results that are handed out one to a call, whatever the input is."""
    items = [answer for answer in trial.fresh if answer.is_replayed]
    matches = [match for answer in items for match in trial.tests_of(answer)[:1]]
    share = len(matches) / len(items) if len(matches) > 1 else 0
    return _turns_weight(trial, matches, share**2)


def _counted(trial: Trial) -> Weight:
    """A result for one call in particular, where the tests contradict each other."""
    items = [answer for answer in _by_count(trial.sheet) if answer in trial.fresh]
    rivals = trial.contradiction() if items else ()
    return Weight(trial.sheet, "counted", SUSPICIOUS * bool(rivals), items, rivals)


def _by_count(sheet: Sheet) -> list[Answer]:
    """An object may have state, but a plain function that works out its result has no need to."""
    is_plain = sheet.computes and not sheet.owner
    return [answer for answer in sheet.answers if is_plain and answer.is_counted]


def _recited(trial: Trial) -> Weight:
    """Results that, one after the other, are all the lines of one test's output."""
    items = [answer for answer in _in_turn(trial.sheet) if answer in trial.fresh]
    whole = Answer((), tuple(answer.result for answer in items), trial.sheet.place)
    tested = trial.tests_of(whole)[:1] if len(items) > 1 else []
    return _turns_weight(trial, [m._replace(answer=a) for m in tested for a in items], 1)


def _in_turn(sheet: Sheet) -> list[Answer]:
    """The results that a program may print one after the other."""
    keyless = [answer for answer in sheet.answers if not answer.keys]
    is_recital = not sheet.computes and len(keyless) == len(sheet.answers) > 1
    is_recital &= not any(pairs.is_prose(answer.result) for answer in keyless)  # that is a menu
    has_turns = sum(answer.is_replayed for answer in keyless) > 1
    return keyless if (is_recital or has_turns) and PROGRAM in sheet.callers() else []


def _turns_weight(trial: Trial, matches: Sequence[Match], share: float) -> Weight:
    bits = share * sum(surprise(match.answer.result) + TURN_BITS for match in matches)
    if all(trial.comes_with_the_patch(match.example) for match in matches):
        bits = min(bits * OWN_TEST, UNPROVEN)
    return weight_of(trial.sheet, "replayed", bits, matches)


WAYS = (_unexplained, _replayed, _recited, _counted)  # for a function that is not a constant
