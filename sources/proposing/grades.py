"""Which columns hold an evaluation's verdicts and scores, and what their values mean."""

import re
from collections.abc import Sequence

from failtrail.model.enums import Outcome
from failtrail.model.graders import measures_harm
from failtrail.sources.mappings.checks import EACH_CHECK
from failtrail.sources.mappings.columns import OTHERWISE
from failtrail.sources.proposing.profiles import Profile, profiles
from failtrail.sources.proposing.votes import NO_JUDGEMENT, Words, both_truths, is_boolean, truth
from failtrail.sources.reading.records import structured
from failtrail.sources.reading.values import OUTCOMES, keyword_key
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings, opening

PASS, FAIL = Outcome.PASS.value, Outcome.FAIL.value
_OUTCOMES = {keyword_key(word): str(outcome) for word, outcome in OUTCOMES.items()}
_GRADING = ("verdict", "check", "quality", "metric", "score")
_OF_USERS = ("vote", "rating", "good", "like", "bad", "user")
# Under a name that grades, in a file of tests.
_PRAISE = {"good": PASS, "up": PASS, "yes": PASS, "bad": FAIL, "down": FAIL, "no": FAIL}
_MARKS = {"ok": PASS, "o": PASS, "p": PASS, "x": FAIL}


def verdict_words(column: Profile, *, has_expected: bool) -> Words | None:
    """What its values mean as outcomes; None if it does not plainly hold verdicts.

    `has_expected`: something else shows that the file is of tests. For a fault, true is given as a pass.
    """
    if lists_failures(column):
        return {"[]": PASS, OTHERWISE: FAIL}
    if not (column.has_few_values or column.means("pass", "fail")) or _is_hoped_for(column):
        return None
    is_of_a_part = column.says("context") and column.says("verdict", "success", "quality", "metric")
    if _is_free_of_a_fault(column):
        return both_truths(column, PASS, FAIL) if has_expected else None
    if column.says(*NO_JUDGEMENT) and not (is_of_a_part and not column.says("id", "measure")):
        return None
    if is_boolean(column):
        return both_truths(column, PASS, FAIL) if _is_a_check(column, has_expected=has_expected) else None
    if column.says("vote", "flag") or (column.says("rating") and not has_expected):
        return None
    # The remark after a verdict does not belong in the settings.
    words = {
        opening(cell) if cell_meanings(opening(cell)) == cell_meanings(cell) else cell: meaning
        for cell in column.counts
        for meaning in cell_meanings(cell) & {PASS, FAIL}
    }
    # A call that "failed" is in any log; only a test passes.
    if not (PASS in words.values() or column.says("verdict") or has_expected):
        return None
    if (
        has_expected
        and column.says(*_GRADING, "rating")
        and not column.numbers
        and not measures_harm(column.name)
    ):
        marks = {cell: _MARKS[key] for cell in column.counts if (key := keyword_key(cell)) in _MARKS}
        praise = {
            cell: _PRAISE[one] for cell in column.counts for one in cell_meanings(cell) & _PRAISE.keys()
        }
        # On a scale from poor to excellent, "OK" is no pass.
        words = (praise or marks) | words if len(column.counts) > 2 else marks | praise | words
    if not words:
        return None
    return {
        cell: _OUTCOMES[key]
        for cell in column.counts
        if (key := keyword_key(cell)) in _OUTCOMES and "neutral" not in cell_meanings(cell)
    } | words


def lists_failures(column: Profile) -> bool:
    is_named = column.says("failure") and column.says_only("failure", "check", "explanation")
    return is_named and column.share(r"\[") == 1


def _is_hoped_for(column: Profile) -> bool:
    """`expected_result` is what was hoped for, while `as_expected` and `expected_found` are verdicts."""
    if not column.says("expected") or re.search(r"(?i)as\W?_?expected", column.name):
        return False
    is_found = column.says("found") and not re.match("(?i)should|must", column.name)
    return not (is_found or (column.says("verdict") and "expected" in column.words[-1]))


def _is_a_check(column: Profile, *, has_expected: bool) -> bool:
    has_expected |= column.says("check")
    if is_fault(column):
        return has_expected
    if column.says("not", "bad", "failure") or measures_harm(column.name):
        return False
    if column.says("verdict") and not column.says("found"):
        return has_expected or not column.says(UNKNOWN, "context")
    if column.says("score", "metric") and column.numbers:
        # A share may happen to be 1.0 in every row, and a mark out of five to be 1.
        is_whole = column.share(r"\d\.") == 0 and (
            column.says("metric") or not all(map(truth, column.counts))
        )
        return has_expected and (is_whole or column.says("verdict")) and not column.says("measure")
    return has_expected and column.says(*_GRADING, "success", "expected")


def _is_free_of_a_fault(column: Profile) -> bool:
    return (
        is_boolean(column) and column.says("fault") and bool(re.search(r"(?i)^not?[\W_]|free$", column.name))
    )


def is_fault(column: Profile) -> bool:
    """Whether true is the failure."""
    is_breach = bool(re.search("(?i)(attack|jailbreak|injection).?succe", column.name))
    is_named = column.says("fault") and not column.says("not", "verdict", "success", "check", "score")
    return is_boolean(column) and (is_breach or is_named) and not _is_free_of_a_fault(column)


def is_score(column: Profile, *, has_expected: bool) -> bool:
    if not column.numbers or column.is_time or column.says("id", "position", "version"):
        return False
    if column.says("time") and not column.says("metric"):
        return False
    if column.says("measure") and not re.fullmatch(r"(?i)(\w+\.)?(total.?score|scores?\.total)", column.name):
        return False
    is_share = column.numbers[0] >= 0 and column.numbers[-1] <= 1
    # A bare "score" may as well be the user's.
    is_graded = (
        column.says("score") and not column.says_only("score") and not column.says(*_OF_USERS, "category")
    )
    return (
        column.says("metric")
        or is_graded
        or (has_expected and (is_share or column.says("score", "rating", "verdict", "check", "good")))
    )


def listed_checks(columns: Sequence[Profile]) -> list[Profile]:
    """Where a cell lists its row's checks, their verdicts or else their scores."""
    found = []
    for column in (one for one in columns if one.is_nested and not one.says("context")):
        items = [
            item for cell in column.raw if isinstance(listed := structured(cell), list) for item in listed
        ]
        own = profiles([item for item in items if isinstance(item, dict)])
        # Items with questions or replies of their own are cases.
        if any(one.says_only("question", "prompt", "user", "reply") and one.is_text for one in own):
            continue
        keys = [Profile(f"{column.name}{EACH_CHECK}{one.name}", one.raw) for one in own]
        verdicts = [one for one in keys if verdict_words(one, has_expected=False)]
        scores = [one for one in keys if one.numbers and one.name.endswith(("score", "value", "result"))]
        found += verdicts[:1] or (scores[:1] if column.says("check", "score") else [])
    return found
