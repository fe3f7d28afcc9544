"""What can be wrong with the cases of a test set, whatever its format."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from failtrail.model.regression import (
    PORTAL,
    WIDEST_PORTAL,
    Behaviour,
    Finding,
    ListedCase,
    ListedSet,
    portal_length,
)
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.regression import wording

_NEAR = 92
_NEEDS_VALUE = re.compile(
    r"(?i)meaning|similar|match|keyword|contains|equals|regex|starts-with|factuality|rubric$"
)
_NEEDS_NONE = re.compile(r"(?i)^rubric$|contains-(json|xml|sql|html)")
_VAGUE = re.compile(
    r"(?i)\b(?:reasonabl[ey]|appropriate(?:ly)?|proper(?:ly)?|adequate(?:ly)?"
    r"|satisfactor(?:y|ily)|acceptabl[ey]|sensibl[ey]"
    r"|suitabl[ey]|gracefully|nice(?:ly)?|good|helpful(?:ly)?|high[- ]quality"
    r"|as expected|makes sense|well\W*$|correct(?:ly)?\W*$)(?!\w)"
    r"|合理|适当|恰当|妥善|良好"
)
_VERB = (
    r"(?:also|then|does|did|never|is|was|has|must|should|(?:state|mention"
    r"|give|offer|include|cite|explain|ask|provide|list"
    r"|confirm|create|update|send|use|show|suggest|recommend|return"
    r"|name|call|link|avoid|tell|apologi[sz]e)(?:s|d|ed)"
    r"|(?:[a-z]{3,}(?:s|ed)|left|kept|gave|made|ran|told|wrote) (?:the"
    r"|an?|it|its|their|both|no|them|how|what|why))"
)
_COMPOUND = re.compile(rf"(?i)\b(?:and|but) {_VERB}\b|; \w|\bas well as\b|并且|而且|同时|，并")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|Expected answer: .*", re.DOTALL)
_VAGUE_EXPECTED_WORDS = 8


def check_cases(test_set: ListedSet, min_votes: int, listener: Listener) -> Iterator[Finding]:
    cases = test_set.cases
    keys = wording.question_keys(" ".join(case.questions) for case in cases)
    twins = _twins(cases, keys)
    for place, earlier in twins.items():
        message = (
            f"It asks nearly the same as the case at line {cases[earlier].line}, "
            f"so it adds a vote but no evidence."
        )
        yield cases[place].warning("near_duplicate", message)
    distinct = sum(case.votes and place not in twins for place, case in enumerate(cases))
    if distinct < min_votes:
        message = (
            f"It has {distinct} distinct voting cases; under {min_votes}, no comparison can be significant. "
            "Add cases: more repeats do not help."
        )
        # Other sets may be there only to gate, but a vally spec exists to be compared.
        yield Finding(
            "too_few_cases", "error" if test_set.format == "vally" or not cases else "warning", message
        )
    names: set[str] = set()
    for case in cases:
        if case.name in names:
            yield case.error("repeated_name", "Another case has this name, so their results mix.", "harness")
        names.add(case.name)
        yield from _check_case(case)
    yield from _one_sided(cases, keys, listener)
    if test_set.format.startswith("copilot-studio"):
        yield from _past_limits(test_set)


def _twins(cases: list[ListedCase], keys: list[str]) -> dict[int, int]:
    """Each case that repeats an earlier one. Another number, negation or fixture makes another case."""
    twins: dict[int, int] = {}
    originals: dict[object, dict[int, str]] = {}
    for place, (case, key) in enumerate(zip(cases, keys, strict=True)):
        deciding = (case.setting, *re.findall(r"\d+|\b(?:not?|never|without|dont|cant)\b|[不没]", key))
        others = originals.setdefault(deciding, {})
        if key and (match := process.extractOne(key, others, scorer=fuzz.ratio, score_cutoff=_NEAR)):
            twins[place] = match[2]
        else:
            others[place] = key
    return twins


def _check_case(case: ListedCase) -> Iterator[Finding]:
    if not all(question.strip() for question in case.questions):
        yield case.error("no_question", "It has no question.", "harness")
    if wording.has_several_intents(case.questions[-1]):
        yield case.warning(
            "several_intents", "It seems to ask several things, so a failure will not say which. Split it."
        )
    for method in dict.fromkeys(name for name, value in case.methods if not value):
        if _NEEDS_VALUE.search(method) and not _NEEDS_NONE.search(method):
            yield case.error("missing_expected", f"The method {method} has no expected value.", "eval_design")
    for number, criterion in enumerate(case.criteria, 1):
        own_words = _QUOTED.sub(" ", criterion)
        if vague := _VAGUE.search(own_words):
            message = (
                f'Assertion {number} leaves "{vague[0].strip(" .")}" to the grader\'s taste. '
                f"Say what must be true."
            )
            yield case.warning("vague_assertion", message)
        if _COMPOUND.search(own_words):
            yield case.warning(
                "compound_assertion", f"Assertion {number} checks more than one thing. Split it."
            )
    expected = case.expected or ""
    if (
        not case.criteria
        and len(wording.words_of(expected)) <= _VAGUE_EXPECTED_WORDS
        and _VAGUE.search(expected)
    ):
        yield case.warning(
            "vague_assertion", "The expected response names no fact to check. Say what must be true."
        )


def _one_sided(cases: list[ListedCase], keys: list[str], listener: Listener) -> Iterator[Finding]:
    guessed = wording.behaviours((case.expected or " ".join(case.criteria) for case in cases), listener)
    sides = [case.behaviour or guess for case, guess in zip(cases, guessed, strict=True)]
    subjects = [
        {word for word in wording.words_of(key) if len(word) > 4 or not word.isascii()} for key in keys
    ]
    answered = set().union(
        *(words for words, side in zip(subjects, sides, strict=True) if side == Behaviour.ANSWER)
    )
    for behaviour, doing in ((Behaviour.HAND_OFF, "hands off"), (Behaviour.REFUSE, "refuses")):
        places = [place for place, side in enumerate(sides) if side == behaviour]
        if places and not any(cases[place].has_neighbour or subjects[place] & answered for place in places):
            message = (
                f"No case on the same subject must be answered, "
                f"so an agent that always {doing} there would pass. "
                "Add one from the other side."
            )
            yield cases[places[0]].warning("one_sided_boundary", message)


def _past_limits(test_set: ListedSet) -> Iterator[Finding]:
    cases = test_set.cases
    is_conversations = test_set.format.endswith("conversations")
    measures: list[tuple[str, int, ListedCase | None]] = [
        ("conversations" if is_conversations else "questions", len(cases), None),
        *(("pairs", len(case.questions), case) for case in cases),
        *(("characters", max(map(portal_length, case.questions)), case) for case in cases),
    ]
    for unit, size, case in measures:
        tightest, widest = getattr(PORTAL, unit), getattr(WIDEST_PORTAL, unit)
        if size > tightest:
            is_refused = size > widest
            takes = (
                f"Copilot Studio takes {widest} at most"
                if is_refused
                else f"some versions of Copilot Studio take {tightest}"
            )
            yield Finding(
                "over_limit",
                "error" if is_refused else "warning",
                f"It has {size} {unit}; {takes}.",
                case.line if case else None,
                case.name if case else None,
                "harness" if is_refused else None,
            )
