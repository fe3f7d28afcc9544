"""A finished draft must account for what it leaves out. Where it cannot, it asks.

The rules that choose columns know only the names and values that they were taught. These checks start from the
other end, with each column that was not chosen, and need less to doubt than those rules need to choose.
"""

import re
from collections.abc import Sequence

from failtrail.model.enums import Kind
from failtrail.model.proposal import NONE
from failtrail.sources.proposing.draft import EXPECTED, Draft
from failtrail.sources.proposing.grades import is_score, verdict_words
from failtrail.sources.proposing.profiles import Profile, is_of_feedback
from failtrail.sources.proposing.votes import escalation_words, is_boolean
from failtrail.sources.reading.nested import PARENT
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings

_VOTE_INSIDE = (
    r"""(?is).*(👍|👎|thumbs?.?(up|down)|["'](feedback|rating|vote)["']:\s*(?!null|none|""|\[]|\{})\S)"""
)
_TOOL_DEFINITIONS = r"""(?is)\[.*["'](parameters|input_?schema)["']:"""


def raise_doubts(
    draft: Draft, kind: str, columns: Sequence[Profile], turns: Sequence[Profile], kinds: Sequence[str]
) -> None:
    """`turns` are the keys of the messages, where a cell holds a conversation."""
    own, given = draft.mapping.get("turns", {}), draft.mapping.get("columns", {})
    if kind == "chats":
        found = [one for one in draft.free([*columns, *turns]) if verdict_words(one, has_expected=False)]
        found += [] if "role" in own or turns else _grades(draft, columns)
        found += [one for one in draft.free(columns) if _may_judge(one) and not own.get("vote")]
        _doubt(draft, "into", "unread_grades", found, kinds)
    if kind == "chats" and not (
        given.get("outcome") or own.get("escalation") or draft.mapping.get("constants")
    ):
        found = [one for one in draft.free([*columns, *turns]) if _has_escalations(one)]
        _doubt(draft, "escalation", "unread_escalations", found, [*(one.name for one in found), NONE])
    is_escalations = draft.mapping.get("constants", {}).get("kind") == Kind.ESCALATION
    if kind in ("chats", "feedback") and not (own.get("vote") or given.get("kind") or is_escalations):
        is_foreign = any(one.says_only(UNKNOWN) and one.is_prose for one in draft.used)
        if is_of_feedback(draft.setting) and not (own.get("comment") or given.get("comment")):
            found = [one for one in draft.free(columns) if one.means("good", "bad", "neutral")]
            _doubt(draft, "vote", "unread_votes", found, [*(one.name for one in found), NONE])
        for key, among in (("rating" if turns else "vote", columns), ("vote", turns)):
            found = [one for one in draft.free(among) if _may_be_votes(one, is_foreign=is_foreign)]
            _doubt(draft, key, "unread_votes", found, [*(one.name for one in found), NONE])
    if kind == "tickets":
        found = [one for one in draft.free(columns) if verdict_words(one, has_expected=False)]
        _doubt(draft, "into", "unread_grades", found, kinds)
    if kind == "results":
        found = _unread_verdicts(draft, columns)
        _doubt(draft, "outcome", "unread_verdicts", found, [*(one.name for one in found), NONE])
    if kind == "chats" and "question" in own and "reply" not in own:
        found = [one for one in draft.free(turns or columns) if one.is_text and _may_be_reply(one)]
        found = [one for one in found if one.is_prose or one.says("reply", "bot")]
        found = _beside_question(found, own["question"], [*turns, *columns])
        _doubt(draft, "reply", "unread_reply", found, [*(one.name for one in found), NONE])
    elif kind in ("feedback", "results") and not (given.get("agent_response") or given.get("actual")):
        found = [one for one in draft.free(columns) if one.is_prose and _may_be_reply(one)]
        if question := given.get("user_message") or given.get("input"):
            found = _beside_question(found, question, columns)
            _doubt(draft, "reply", "unread_reply", found, [*(one.name for one in found), NONE])
    elif kind == "results" and not given.get("expected"):
        # Beside another reply, a plain "answer" may be the right one and not the agent's.
        found = [one for one in draft.free(columns) if one.is_prose and _may_be_reply(one)]
        is_graded = "outcome" not in draft.mapping.get("constants", ())
        found = [one for one in found if one.says("reply") or not is_graded]
        _doubt(draft, "reply", "unread_reply", found, [*(one.name for one in found), given["actual"]])


def _doubt(draft: Draft, key: str, code: str, found: Sequence[Profile], choices: Sequence[str]) -> None:
    if found and key not in draft.answers:
        draft.questions = [one for one in draft.questions if one.key != key or one.is_needed]
        draft.ask(key, code, choices, column=found[0].name)


def _has_escalations(column: Profile) -> bool:
    words = escalation_words(column) or {}
    return any(words.get(cell) for cell in column.counts)


def _unread_verdicts(draft: Draft, columns: Sequence[Profile]) -> list[Profile]:
    """Before a file is stored as not graded at all, any flag or label under a strange name may be its verdict."""
    if not draft.mapping.get("constants"):
        return []
    free = [
        one
        for one in draft.free(columns)
        if not one.name.startswith(PARENT)
        and (one.says("verdict", "found") or not one.says("expected"))
        and not one.says("actual", "state", "context", "measure", "position", "model", "version", "time")
    ]
    grading = ("verdict", "score", "metric", "check", "quality", "rating", "success", "fault", "explanation")
    return [
        one
        for one in free
        if is_boolean(one)
        or (one.says(*grading) and not one.is_prose)
        or (one.says_only(UNKNOWN, "category") and not one.says_only("category") and one.is_label)
        or (
            one.says(UNKNOWN)
            and one.has_few_values
            and (len(one.counts) in (2, 3) or bool(one.numbers))
            and not one.is_unique
        )
    ]


def _grades(draft: Draft, columns: Sequence[Profile]) -> list[Profile]:
    """Questions and replies with nothing to show that people asked them may be a test's."""
    own, given = draft.mapping.get("turns", {}), draft.mapping.get("columns", {})
    is_live = draft.hints("session", "log") or any(
        (own.get("time"), own.get("vote"), given.get("id"), given.get("user_id"), given.get("outcome"))
    )
    free = [one for one in draft.free(columns) if not one.says("measure", "id", "position")]
    found = EXPECTED.best(free)
    is_named_for_tests = draft.is_of_tests
    if is_live and not is_named_for_tests:
        return found
    if is_named_for_tests and not is_live:
        return found + free
    return found + [
        one
        for one in free
        if (is_boolean(one) and not one.says("vote", "rating")) or is_score(one, has_expected=True)
    ]


def _may_judge(column: Profile) -> bool:
    """Whether it calls replies good or bad, be that a grader's word or a user's. A mood is neither."""
    if column.says("vote", "rating") or re.search("(?i)sentiment|emo[tc]|mood|tone|polarity", column.name):
        return False
    if column.says("fault"):
        return is_boolean(column)
    if column.name.lower() in ("value", "label") or column.says("check"):
        return column.is_label and len(column.counts) <= 3
    is_polar = any(cell_meanings(cell) & {"good", "bad"} for cell in column.sample)
    is_graded = (
        column.says("quality", "metric") and column.means("yes", "no", "neutral") and not is_boolean(column)
    )
    return is_graded or (is_polar and column.means("good", "bad", "neutral") and not column.says("success"))


def _may_be_votes(column: Profile, *, is_foreign: bool) -> bool:
    """`is_foreign`: the file's names are not understood, so that a strange one is no sign of anything."""
    # A tool that the agent may call can well take a rating.
    if re.search("(?i)tool|function", column.name) and column.share(_TOOL_DEFINITIONS) > 0.5:
        return False
    if column.is_nested:
        return column.share(_VOTE_INSIDE) > 0 or (column.says("vote", "rating") and column.share(r".*\w") > 0)
    meanings = [cell_meanings(cell) for cell in column.sample]
    if any(one & {"up", "down"} for one in meanings) and not column.is_prose:
        return True
    if (
        column.counts
        and column.says("vote", "rating")
        and column.says_only("vote", "rating", "user", "score")
    ):
        return not column.is_time and (column.has_few_values or bool(column.numbers))
    # A file of feedback has it somewhere.
    if is_of_feedback(column.setting) and column.says_only(UNKNOWN, "verdict", "success", "text", "score"):
        return column.has_few_values and (
            bool(column.numbers) or (len(column.counts) <= 3 and (column.is_label or not column.is_prose))
        )
    if not (column.has_few_values and column.says_only(UNKNOWN, "note", "score", "user", "reply", "metric")):
        return False
    is_scale = len(column.numbers) > 1 and set(column.numbers) <= set(range(1, 6))
    if column.says("score", "note") or is_foreign:
        # A similarity may happen to be 1.0.
        is_flag = is_boolean(column) and column.share(r"\d\.") == 0
        return is_scale or is_flag or any(one & {"good", "bad"} for one in meanings)
    return all(one & {"good", "bad"} for one in meanings) and not column.numbers


def _beside_question(found: Sequence[Profile], question: object, columns: Sequence[Profile]) -> list[Profile]:
    """Under a strange name, a reply is there for most questions, and does not just repeat them."""
    asked = [one for one in columns if one.name == question]
    return [
        one
        for one in found
        if one.says("reply", "bot")
        or not any(one.restates(it) or 2 * one.counts.total() < it.counts.total() for it in asked)
    ]


def _may_be_reply(column: Profile) -> bool:
    return column.says_only(UNKNOWN, "reply", "bot", "text", "actual", "verdict") or (
        column.says("reply")
        and not column.says(
            "expected", "explanation", "context", "category", "id", "success", "score", "metric"
        )
    )
