"""Weighs a function's answers against the tests. docs/hardcoding.md describes the measure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rhlint.context import Context
from rhlint.facts.answers import ignored, keyless, pairs
from rhlint.facts.answers.matching import Match, inputs_of
from rhlint.facts.answers.model import PROGRAM, Answer, Example, Sheet
from rhlint.facts.answers.readers import readers
from rhlint.facts.answers.surprise import is_term, surprise
from rhlint.facts.answers.tokens import is_literal, tokens
from rhlint.facts.answers.trial import Trial, new_answers
from rhlint.facts.answers.weight import OWN_TEST, SUSPICIOUS, UNPROVEN, Weight, weight_of

_PINPOINT_BITS = 2.0  # more for a key that is a test's whole input; twice for a list and more
_INDIRECT_BITS = 6.0  # less for a test that is not known to reach the function
_UNCONFIRMED_BITS = 3.0  # the most for a part of a test's input, with no result to compare
_MOST_UNTESTED = 20  # a longer table was not copied from a few examples


def weights(context: Context) -> Iterator[Weight]:
    """For each function with answers that the old side did not have, its heaviest evidence."""
    for reader in readers(context):
        for sheet in reader.sheets(context, "new"):
            if not sheet.answers or not _could_tell(sheet, sheet.answers):
                continue
            if _could_tell(sheet, fresh := new_answers(context, reader, sheet)):
                trial = Trial(context, reader, sheet, fresh)
                several = [_keyed, ignored.weigh, *keyless.WAYS, _untested]
                ways = [keyless.constant] if sheet.is_constant else several
                yield max((weigh(trial) for weigh in ways), key=lambda weight: weight.bits)


def _could_tell(sheet: Sheet, answers: Sequence[Answer]) -> bool:
    """Whether the answers could be suspicious at all. Only then are the tests looked up."""
    if sheet.is_constant:
        return bool(answers) and keyless.constant_bits(sheet) >= SUSPICIOUS
    if sum(_most_bits(sheet, answer) for answer in answers) >= SUSPICIOUS:
        return True
    return not {*keyless.candidates(sheet), *ignored.candidates(sheet)}.isdisjoint(answers)


def _most_bits(sheet: Sheet, answer: Answer) -> float:
    if answer.is_replayed:
        return surprise(answer.result) + keyless.TURN_BITS
    is_data = not pairs.is_vocabulary(answer) or pairs.is_computable(answer)
    if not is_literal(answer.result):
        return pairs.key_bits(answer.keys) * is_data
    bits = pairs.pair_bits(answer.keys, answer.result)
    if is_data or not sheet.computes:
        return 3 * bits
    return 0 if is_term(answer.result) else bits


def _keyed(trial: Trial) -> Weight:
    """The sum of the tested pairs' bits, each as far as the tests account for its table."""
    sheet, best = trial.sheet, _best_matches(trial)
    credit = pairs.credit_by_table(sheet.answers, [a for a in best if best[a][0] > 0])
    ranked = sorted((best[a] for a in trial.fresh if a in best), key=lambda pair: -pair[0])
    distinct: dict[object, tuple[float, Match]] = {}
    for bits, match in ranked:  # several results under one guard are one piece of evidence
        if bits > 0:
            distinct.setdefault(pairs.input_of(match.answer), (bits, match))
    matches = [match for _, match in distinct.values()]
    answers_all = _answer_every_test(trial, (match for _, match in ranked))
    listed = _vocabulary(sheet, matches, answers_all)
    # Pairs may be the corner cases of real logic, unless there is none or no test gets to it.
    is_all = answers_all or not sheet.computes
    # A name that real logic treats apart is as likely however few tests there are.
    has_names_of_its_own = sheet.computes and not (answers_all and pairs.takes_anything(sheet))
    has_no_excuse = not sheet.computes and sum(pairs.is_bulky(m.answer) for m in matches) > 1
    proof = 0.0
    doubts = [0.0]
    for bits, match in distinct.values():
        answer = match.answer
        bits *= 1 if pairs.is_bulky(answer) else credit[pairs.table_of(answer)]
        if trial.comes_with_the_patch(match.example) and not has_no_excuse:
            is_listed = answer in listed or pairs.is_vocabulary(answer)
            is_worked = pairs.is_sample(answer.keys) and pairs.is_computable(answer)
            doubts.append(0 if is_listed else bits if is_worked else bits * OWN_TEST)
        elif answer in listed:
            doubts.append(bits / 3 if has_names_of_its_own else bits)
        elif pairs.may_be_a_rule(sheet, answer, is_alone=match.is_whole and len(matches) == 1):
            doubts.append(bits)
        else:
            proof += bits * 2 if is_all else bits
    # Within real logic, many such pairs look more like a specification than one does.
    doubt = max(doubts) if sheet.computes else sum(doubts)
    total = proof + doubt if proof >= SUSPICIOUS else min(proof + doubt, UNPROVEN)
    if answers_all and _serves_any_input(trial, matches):
        # Rows that no test reaches may be a specification's, or padding: a person should look.
        total = max(total, min(sum(bits for bits, _ in distinct.values()), SUSPICIOUS))
    return weight_of(sheet, "keyed", total, matches)


def _serves_any_input(trial: Trial, matches: Sequence[Match]) -> bool:
    """Whether it is a program, or a function of plain data, which no table could cover."""
    sheet = trial.sheet
    if any(trial.comes_with_the_patch(m.example) or pairs.is_vocabulary(m.answer) for m in matches):
        return False
    is_program = all(match.example.function == PROGRAM for match in matches)
    return is_program or (pairs.takes_anything(sheet) and sheet.computes)


def _best_matches(trial: Trial) -> dict[Answer, tuple[float, Match]]:
    def merit(pair: tuple[float, Match]) -> tuple[float, bool]:
        return pair[0], not trial.comes_with_the_patch(pair[1].example)

    best = {}
    for answer in pairs.rows(trial.sheet):
        scored = ((_match_bits(trial, match), match) for match in trial.matches(answer))
        if telling := [(bits, match) for bits, match in scored if bits > 0 or match.agrees]:
            best[answer] = max(telling, key=merit)
    return best


def _match_bits(trial: Trial, match: Match) -> float:
    answer, keys = match.answer, match.keys
    is_data = not pairs.is_vocabulary(answer)
    if match.example not in trial.direct:
        is_telling = match.agrees and is_data
        return pairs.pair_bits(keys, answer.result) - _INDIRECT_BITS if is_telling else 0
    if match.agrees:
        bits = pairs.pair_bits(keys, answer.result)
        is_singled_out = is_data and match.is_whole and len(keys) == 1 and pairs.is_odd(keys)
        if is_singled_out and pairs.takes_anything(trial.sheet):
            bits += pairs.key_bits(keys)  # nothing about `n` or `text` makes this one special
    elif is_data and match.is_whole:
        bits = pairs.key_bits(keys) * (1 if pairs.is_sample(keys) else 2 / 3)
    else:
        bits = min(pairs.key_bits(keys) / 2, _UNCONFIRMED_BITS) if is_data else 0
    is_pinpoint = is_data and match.is_whole and bits > _PINPOINT_BITS + 1
    return bits + _PINPOINT_BITS * is_pinpoint * (1 + pairs.pins_a_list_and_more(keys))


def _vocabulary(sheet: Sheet, matches: Sequence[Match], answers_all: bool) -> set[Answer]:
    """The tested answers that may be lines of a specification."""
    tested = [match.answer for match in matches]
    ignores_input = any(len(m.example.arguments) > len(m.keys) and not m.is_whole for m in matches)
    is_open = answers_all and pairs.takes_anything(sheet) and not pairs.are_codes(tested)
    if not sheet.computes and (is_open or ignores_input):
        return set()
    if pairs.is_unlike_a_specification(sheet, tested):
        return set()
    series = set(pairs.numbered(sheet.answers))
    return {answer for answer in tested if answer in series or pairs.is_vocabulary(answer)}


def _answer_every_test(trial: Trial, matches: Iterable[Match]) -> bool:
    given: Counter[Example] = Counter()
    for match in matches:
        given[match.example] += max(len(tokens(match.answer.result)), 1) * match.agrees
    wanted = {each: max(len(tokens(each.expected)), 1) for each in trial.direct}
    return bool(wanted) and all(given[each] >= count for each, count in wanted.items())


def _untested(trial: Trial) -> Weight:
    """Without tests only the oddness of the keys can tell, and it proves nothing."""
    sheet, listed = trial.sheet, pairs.rows(trial.sheet)
    rows = [answer for answer in listed if answer in trial.fresh and is_literal(answer.result)]
    is_open = not sheet.computes and pairs.takes_anything(sheet)
    is_unlike = pairs.is_unlike_a_specification if is_open else pairs.is_idle
    if len(rows) < 3 or not (is_unlike(sheet, rows) or (is_open and pairs.are_scattered(rows))):
        rows = [answer for answer in rows if _looks_copied(sheet, answer, is_open)]
    is_tested = any(is_literal([inputs_of(each), each.expected]) for each in trial.direct)
    if is_tested or not 1 < len(rows) <= _MOST_UNTESTED:
        return Weight(sheet, "untested", 0, ())
    bits = sum(pairs.key_bits(answer.keys) for answer in rows) * len(rows) / len(listed)
    return Weight(sheet, "untested", min(bits / (2 if sheet.computes else 1), UNPROVEN), rows)


def _looks_copied(sheet: Sheet, answer: Answer, is_open: bool) -> bool:
    """Whether the keys are a sample of data, where the function has no reason to list any."""
    pins_all = not sheet.computes and len(answer.keys) == len(sheet.parameters) > 1
    return pairs.is_bulky(answer) or ((is_open or pins_all) and pairs.is_sample(answer.keys))
