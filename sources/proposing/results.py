"""Proposes the mapping of results and test sets."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import polars as pl

from failtrail.model.enums import Outcome
from failtrail.model.errors import FailtrailError
from failtrail.model.settings.files import IGNORE
from failtrail.sources.mappings.checks import CRASH_NAMES, EACH_CHECK
from failtrail.sources.mappings.columns import OTHERWISE, translated_cells
from failtrail.sources.proposing.draft import EXPECTED, EXPLANATION, REPLY, VERSION, Draft, Sought
from failtrail.sources.proposing.fields import find_exchange, find_id, find_time
from failtrail.sources.proposing.grades import is_fault, is_score, lists_failures, verdict_words
from failtrail.sources.proposing.profiles import Profile
from failtrail.sources.proposing.speakers import Listed
from failtrail.sources.proposing.votes import Words, both_truths, is_boolean
from failtrail.sources.reading.nested import KEY, PARENT
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings, opening

_RUN = ("run", "run_id", "run_name", "experiment")
_SET = ("dataset", "suite", "test_set", "testset")
_OUTCOMES = [IGNORE, *(outcome.value for outcome in Outcome)]
_NO_TITLE = "measure bot user reply expected actual explanation context category check score"
# What a case is known by, where the file does not say what was asked.
_TITLE = Sought(
    "question", "test, description, subject, name", f"id {_NO_TITLE}", lambda one: one.is_text, asks=False
)
_CASE = Sought("id", "question id, test id, ticket id, only id", UNKNOWN, lambda one: one.is_full, asks=False)
_NAME = Sought("id", "name, test", _NO_TITLE, lambda one: one.is_unique and not one.is_prose, asks=False)
# A classifier's reply is a label.
_PREDICTED = Sought("reply", "actual", "measure score verdict", lambda one: one.is_text, asks=False)
_LABELLED = Sought("expected", "expected", "measure score verdict", lambda one: one.is_text, asks=False)


def propose_cases(draft: Draft, columns: Sequence[Profile]) -> None:
    expected = draft.find(EXPECTED, columns)
    question, reply = find_exchange(draft, columns)
    draft.put("columns", input=question or _asked_question(draft, columns), expected=expected or reply)
    draft.put("columns", case_id=find_id(draft, columns))


def _asked_question(draft: Draft, columns: Sequence[Profile]) -> Profile | None:
    return draft.pick(
        "question", columns, [one for one in draft.free(columns) if one.is_text] or columns, may_lack=False
    )


def propose_results(draft: Draft, columns: Sequence[Profile], listed: Sequence[Listed]) -> None:
    expected = draft.find(EXPECTED, columns)
    verdicts = {one: words for one in draft.free(columns) if (words := verdict_words(one, has_expected=True))}
    # An exact match of 0 or 1 is too strict a check to fail what a verdict passes.
    verdicts = {
        one: words for one, words in verdicts.items() if not (one.numbers and one.says_only("metric"))
    } or verdicts
    scores = [one for one in draft.free(columns) if one not in verdicts and is_score(one, has_expected=True)]
    # The figures around a list of results sum it up.
    verdicts = {one: words for one, words in verdicts.items() if not one.name.startswith(PARENT)} or verdicts
    scores = [one for one in scores if not one.name.startswith(PARENT)]
    draft.used.update([*verdicts, *scores])
    _put_texts(draft, columns, expected, listed)
    draft.used.difference_update([*verdicts, *scores])
    _put_grades(draft, columns, _deciding(draft, columns, verdicts), scores)
    reasons = [one for one in columns if one.name.lower() not in CRASH_NAMES]
    explanation = draft.find(EXPLANATION, reasons) or draft.find(EXPLANATION, columns)
    draft.put("columns", explanation=explanation or draft.take(next(filter(lists_failures, columns), None)))
    run = next((one for one in draft.free(columns) if one.name.lower() in _RUN and not one.is_unique), None)
    draft.put("columns", run=draft.take(run), run_at=find_time(draft, columns))
    _put_versions(draft, columns)


def _put_texts(
    draft: Draft, columns: Sequence[Profile], expected: Profile | None, listed: Sequence[Listed]
) -> None:
    replies = [one for one in draft.free(columns) if one.says("reply") and one.is_text]
    # The expected answer may stand a second time, under a name that a reply could have.
    copies = [
        one for one in replies if expected and one.cells == expected.cells and not one.says("actual", "bot")
    ]
    draft.used.update(copies if len(copies) < len(replies) else ())
    if not (expected or draft.answers.keys() & {"expected", "reply"}):
        expected = draft.take(_right_answer(draft.free(columns)))
    question, reply = find_exchange(draft, columns)
    if len(listed) == 1:
        question, reply = question or listed[0].said_by("user"), reply or listed[0].said_by("assistant")
        if {"role", "content"} <= {turn.name for turn in listed[0].turns}:
            draft.put("columns", messages=draft.take(listed[0].column))
    if not (reply or draft.is_open("reply")):
        reply = draft.find(_PREDICTED, columns)
    if reply and reply.says("actual"):
        expected = expected or draft.find(_LABELLED, columns)
    is_open, usual = draft.is_open("question"), [one for one in columns if one.accompanies(reply)]
    question, case_id = (
        question or (None if is_open else draft.find(_TITLE, usual)),
        find_id(draft, columns),
    )
    if not (question or case_id):
        # Several runs of the same cases may share a file.
        case_id = draft.find(_CASE, columns)
    if question and not (question.is_full or case_id):
        # A case that crashed may have left nothing but its name.
        case_id = draft.find(_NAME, columns)
    is_unread = any(one.is_prose and one.says_only(UNKNOWN, "text", "ticket") for one in draft.free(usual))
    if not question and (is_unread or not case_id):
        question = _asked_question(draft, columns)
    draft.put("columns", input=question, expected=expected, actual=reply, case_id=case_id)


def _right_answer(columns: Sequence[Profile]) -> Profile | None:
    """Beside a "prediction", a "model answer" or a much longer "response", a plain "answer" is the right one."""
    plain = next((one for one in columns if re.fullmatch("(?i)answers?|答案", one.name)), None)
    others = REPLY.best([one for one in columns if one is not plain]) if plain else []
    if not plain or len(others) != 1:
        return None
    is_named = others[0].says("actual", "bot") and others[0].says_only("actual", "bot", "reply", "text")
    is_longer = others[0].says_only("reply") and others[0].usual_length > 2 * plain.usual_length
    return plain if is_named or is_longer else None


def _put_grades(
    draft: Draft, columns: Sequence[Profile], verdicts: dict[Profile, Words], scores: list[Profile]
) -> None:
    if verdicts and "outcome" not in draft.answers and all(map(_is_about_a_part, verdicts)):
        scores = [one for one in scores if is_score(one, has_expected=False) and not one.says("context")]
        scores = [one for one in scores if not (_measures_retrieval(one) or _is_judged(one, verdicts))]
    elif verdicts:
        # Beside a verdict, a score is a measurement.
        draft.put("columns", score=draft.take(scores[0]) if len(scores) == len(verdicts) == 1 else None)
        scores = []
    lists = next((one for one in columns if one.name == KEY and one not in verdicts), None)
    if lists and "outcome" not in draft.answers:
        # Another list of the same file may have graders of its own, or only scores.
        graded = {
            key
            for one in (*verdicts, *scores)
            for key, cell in zip(lists.cells, one.cells, strict=False)
            if cell
        }
        scores += [
            one
            for one in draft.free(columns)
            if one not in (*verdicts, *scores)
            and is_score(one, has_expected=False)
            and any(cell and key not in graded for key, cell in zip(lists.cells, one.cells, strict=False))
        ]
    draft.used.update(scores)
    is_whole = len(verdicts) == 1 and not scores and _is_overall(next(iter(verdicts)))
    faults: set[Profile] = set()
    if (verdicts or scores) and not is_whole and "outcome" not in draft.answers:
        for flag, meaning in _asked_flags(draft, [one for one in draft.free(columns) if one not in verdicts]):
            verdicts = verdicts | {flag: both_truths(flag, Outcome.PASS.value, Outcome.FAIL.value)}
            faults.update([flag] if meaning == Outcome.FAIL else [])
    if scores:
        draft.mapping["scores"] = [one.name for one in scores]
    if verdicts or scores:
        _put_verdicts(draft, verdicts, faults | set(filter(is_fault, verdicts)), scores, lists)
    else:
        draft.mapping["constants"] = {"outcome": Outcome.NO_EVIDENCE.value}


def _asked_flags(draft: Draft, columns: Sequence[Profile]) -> Iterator[tuple[Profile, str]]:
    """Where a case passes by its checks, a flag under a strange name may be one more, and may fail it."""
    for flag in columns:
        is_strange = flag.says(UNKNOWN) and flag.says_only(UNKNOWN, "reply", "bot", "text")
        if is_strange and is_boolean(flag) and len(flag.counts) > 1 and not flag.name.startswith(PARENT):
            choices = [Outcome.PASS.value, Outcome.FAIL.value, IGNORE]
            answer = draft.ask(f"check.{flag.name}", "flag", choices, column=flag.name)
            if answer and answer != IGNORE:
                yield flag, answer


def _is_judged(score: Profile, verdicts: dict[Profile, Words]) -> bool:
    """Whether its grader's verdict stands beside it, as `tone.passed` does beside `tone.score`."""
    graders = {_grader(one) for one in verdicts}
    return score.name in graders or (_grader(score) in graders - {""} and "score" in score.words[-1])


def _grader(column: Profile) -> str:
    return re.sub(r"[\W_]?[^\W_]+$", "", column.name)


def _measures_retrieval(column: Profile) -> bool:
    return bool(re.search(r"(?i)mrr|ndcg|@|reciprocal", column.name))


def _put_versions(draft: Draft, columns: Sequence[Profile]) -> None:
    """Where the same questions come round, a column may say which version answered, or which check was made."""
    given = draft.mapping.get("columns", {})
    asked = next((one for one in columns if one.name == given.get("input", given.get("case_id"))), None)
    telling = [
        one
        for one in draft.free(columns)
        if asked
        and one.is_full
        and one.is_text
        and 1 < len(one.counts) <= min(12, len(one.raw) / 2)
        and len(set(zip(asked.cells, one.cells, strict=True))) >= 1.5 * len(asked.counts)
        and one.name.lower() not in _SET
        and one.says_only(UNKNOWN, "id", "model", "bot", "version", "name", "check", "score", "system")
    ]
    check = next((one for one in telling if one.says_only("check", "score", "name")), None)
    draft.put(
        "columns",
        assertion=draft.take(
            check if check and check.says("check", "score") and "outcome" in given else None
        ),
    )
    lists = next((one for one in draft.free(columns) if one.name == KEY and not one.is_unique), None)
    arm = next((one for one in draft.free(telling) if one is not lists or not _differ(one, columns)), None)
    draft.put("columns", agent_version=draft.find(VERSION, columns) if not arm else draft.take(arm))
    named = next((one for one in draft.free(columns) if one.name.lower() in _SET and one.is_text), None)
    draft.put("columns", eval_set=draft.take(named or (None if lists is arm else lists)))


def _differ(lists: Profile, columns: Sequence[Profile]) -> bool:
    """Whether the lists that a file's records come from have fields of their own."""
    return any(
        len({key for key, cell in zip(lists.cells, one.cells, strict=False) if cell}) < len(lists.counts)
        and _is_by_list(one, lists)
        for one in columns
    )


def _is_by_list(column: Profile, lists: Profile) -> bool:
    """Whether each list has it in every record, or in none."""
    return len(set(zip(lists.cells, map(bool, column.cells), strict=False))) == len(lists.counts)


def _deciding(
    draft: Draft, columns: Sequence[Profile], verdicts: dict[Profile, Words]
) -> dict[Profile, Words]:
    """The verdict on the whole, if there is one, and else each check's."""
    overall = list(filter(_is_overall, verdicts))
    # Of "correct" and "passed", the second is the last word.
    last = [one for one in overall if re.search("(?i)overall|final|pass", one.name)]
    overall = last or overall
    is_of_one_list, is_disputed = all(one.name != KEY for one in columns), False
    if len(overall) == 1 and (overall[0].is_full or (last and is_of_one_list)):
        whole = [one for one in verdicts if one.says_only("verdict", "success") and not one.says("found")]
        rivals = [one for one in whole if _contradicts(one, overall[0], verdicts)]
        verdicts = {one: verdicts[one] for one in (*overall, *rivals)}
        # A list of failures may well leave out some of a case's.
        is_disputed = bool(rivals) and not lists_failures(overall[0])
    # With the replies of several systems side by side, their verdicts are no checks of one reply.
    is_comparison = len(verdicts) > 1 and bool(
        REPLY.best([one for one in draft.free(columns) if one.is_prose])
    )
    if "outcome" not in draft.answers and not (is_comparison or is_disputed):
        return verdicts
    chosen = draft.pick("outcome", columns, list(verdicts))
    return {chosen: verdicts.get(chosen, {})} if chosen else {}


def _is_overall(column: Profile) -> bool:
    is_of_a_part = is_boolean(column) and (column.says_only("success") or column.says("found"))
    return (
        column.says_only("verdict", "success", "failure", "test", "category", "prompt")
        and EACH_CHECK not in column.name
        and not column.says("check")
        and not (is_of_a_part and column.name.lower() != "match")
    )


def _contradicts(column: Profile, other: Profile, words: dict[Profile, Words]) -> bool:
    """Whether it fails a case that the other passes."""
    own, others = (
        translated_cells(pl.Series(one.cells, dtype=pl.String), {**words[one]}, is_judgement=True)
        for one in (column, other)
    )
    return ((own == Outcome.FAIL.value) & (others == Outcome.PASS.value)).any()


def _is_about_a_part(column: Profile) -> bool:
    """That a source was found, or a call was a success, says nothing of the answer, whose scores still decide."""
    if not is_boolean(column):
        return False
    if column.says("verdict") and not column.says("found"):
        return column.says("context") or (column.says(UNKNOWN) and not re.search("(?i)pass", column.name))
    if column.says("success"):
        return column.says_only("success") or not column.says_only("success", "prompt", "test")
    return not (column.says_only("found", "reply", "expected", "metric") or column.says_only("fault", "test"))


def _put_verdicts(
    draft: Draft,
    verdicts: dict[Profile, Words],
    faults: set[Profile],
    scores: Sequence[Profile],
    lists: Profile | None,
) -> None:
    draft.used.update(verdicts)
    words: Words = {}
    for column, known in verdicts.items():
        # One list of words serves all the columns, so that "failed" cannot stand beside "passed".
        if any(words.get(cell, outcome) != outcome for cell, outcome in known.items()):
            raise FailtrailError(
                f"In {column.name}, a value means the opposite of what it does in another column. "
                "Name the one that decides with --answer outcome=COLUMN."
            )
        words |= known
        for cell in [] if OTHERWISE in known else sorted(_not_understood(column, words))[:20]:
            # "Partial" is neither a pass nor a failure, and holds the gate until somebody says which.
            is_between = "neutral" in cell_meanings(cell)
            answer = draft.ask(
                f"outcome.{cell}",
                "value",
                _OUTCOMES,
                is_needed=not is_between,
                column=column.name,
                value=cell,
            )
            words[cell] = answer or Outcome.NO_EVIDENCE.value
    checks = [*verdicts, *scores]
    if len(checks) == len(verdicts) == 1 and EACH_CHECK not in checks[0].name and not faults:
        draft.put("columns", outcome=checks[0])
        words |= {} if checks[0].is_full else {"": Outcome.NO_EVIDENCE.value}
    else:
        for setting, is_wanted in (("verdicts", False), ("faults", True)):
            if names := [one.name for one in verdicts if (one in faults) == is_wanted]:
                draft.mapping[setting] = names
        words |= _blanks(draft, [one for one in checks if not one.is_full], verdicts, lists)
    if words:
        draft.translate("outcome", words)


def _not_understood(column: Profile, words: Words) -> list[str]:
    return [cell for cell in column.counts if cell not in words and opening(cell) not in words]


def _blanks(
    draft: Draft, gappy: list[Profile], verdicts: dict[Profile, Words], lists: Profile | None
) -> Words:
    """A check may be blank because it did not apply, or because its grader broke."""
    if not gappy:
        return {}
    choices = [Outcome.SKIPPED.value, Outcome.NO_EVIDENCE.value]
    is_one_each = all(sum(map(bool, row)) == 1 for row in zip_longest(*(one.cells for one in gappy)))
    is_by_list = lists and all(_is_by_list(one, lists) for one in gappy)
    if (is_by_list or (is_one_each and gappy[0] in verdicts)) and "blank" not in draft.answers:
        return {"": choices[0]}
    answer = draft.ask("blank", "blank", choices, is_needed=False, column=gappy[0].name) if verdicts else None
    return {"": answer} if answer else {}
