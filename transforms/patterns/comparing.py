"""Sets each pattern's recent failures against successes, and says what stands out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from failtrail.model.hashing import keyed_hash, normalised
from failtrail.model.symptoms import Cause, Symptom
from failtrail.transforms.language.concerns import hands_off
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.language.routing import languages
from failtrail.transforms.patterns import symptoms
from failtrail.transforms.patterns.contrast import Standout, Tally, Trait, contrast_each, tally
from failtrail.transforms.patterns.declines import declines_in
from failtrail.transforms.patterns.texts import says_nothing, subject_words, wording_ids

# A shorter reply may be the same by chance, and a shorter question may mean anything.
_PASSAGE_BYTES, _QUESTION_BYTES = 80, 15
# So many successes on a pattern's subject make a comparison of their own.
_COMPARABLE = 5
# A passage that fails on this many questions is at fault, and not the questions.
_MANY_QUESTIONS = 4
# For each pattern; an agent has dozens.
_FALSE_ALARMS = 0.01
# For the whole agent.
_FALSELY_SHARED = 0.1
_NO_PASSAGE = (Symptom.NO_ANSWER, Symptom.REFUSAL, Symptom.PLATFORM_ERROR, Symptom.TOOL_ERROR, Symptom.LOOP)
# Elsewhere, tools only go with the subject, or with long conversations.
_CAUSES_WITH_TOOLS = (None, Cause.FALSE_SUCCESS, Cause.LOOP)


@dataclass(frozen=True)
class Compared:
    """A row of the view `compared_items`."""

    pattern_id: str | None
    item_id: str
    quoted_id: str
    agent: str
    unit_id: str
    result: str
    question_id: str | None
    passage_id: str | None
    is_answer: bool
    is_corrected: bool | None
    agent_version: str | None
    channel: str | None
    language: str | None
    topic: str | None
    tools: list[str | None] | None
    sources: list[str] | None

    @cached_property
    def traits(self) -> set[Trait]:
        named: dict[str, Sequence[str | None] | None] = {
            "passage": [self.passage_id],
            "source": self.sources,
            # That an escalation calls the tool for it says nothing.
            "tool": [name for name in self.tools or () if name and not hands_off(name)],
            "topic": [self.topic],
            "channel": [self.channel],
            "language": [self.language],
            "version": [self.agent_version],
        }
        return {Trait(name, value) for name, values in named.items() for value in values or () if value}


@dataclass(frozen=True)
class Shared:
    """A passage or source that fails more than the agent's others do, in whichever patterns."""

    trait: Trait
    failures: int
    successes: int
    questions: int
    patterns: list[str]


@dataclass(frozen=True)
class Answered:
    """Of a pattern's distinct questions, those that got another reply which was liked or passed a test."""

    questions: int
    of_questions: int
    # Set if only this version gave such replies, and it is not one that failed.
    version: str | None


def with_traits(items: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    """Adds the columns of store.compared that the rows of `patterns/to_compare` lack."""
    question, reply = pl.col("question"), pl.col("reply")
    is_empty = (
        pl.lit(declines_in(items["reply"], listener)["is_no_answer"])
        | symptoms.is_platform_error(reply)
        | pl.col("symptom").is_in(_NO_PASSAGE).fill_null(False)
    )
    rows = items.with_columns(
        question=subject_words(question),
        is_answer=(reply.str.strip_chars() != "").fill_null(False) & ~is_empty,
    )
    texts = rows.select(
        question=pl.when(~says_nothing(question), question.str.len_bytes() >= _QUESTION_BYTES).then(question),
        passage=pl.when("is_answer", reply.str.len_bytes() >= _PASSAGE_BYTES).then(
            normalised(reply).str.replace_all(r"\W+", " ")
        ),
    )
    return rows.with_columns(
        question=texts["question"],
        # A good reply to a follow-up answers that conversation only.
        question_id=pl.when((pl.col("result") == "failed") | ~pl.col("is_follow_up").fill_null(False)).then(
            wording_ids(texts["question"].str.strip_chars(" ?.!？。！"))
        ),
        passage_id=keyed_hash(texts["passage"], ""),
        language=languages(texts["question"]),
    )


class Comparison:
    """One agent's recent failures and successes. All counts are of conversations."""

    def __init__(self, items: Sequence[Compared]) -> None:
        self._failed = [one for one in items if one.result == "failed"]
        self._fine = [one for one in items if one.result in ("liked", "clean")]
        self._failures, self._successes = _by_pattern(self._failed), _by_pattern(self._fine)
        self._answers: dict[str, list[Compared]] = defaultdict(list)
        for one in items:
            if one.result in ("liked", "passed") and one.is_answer and one.question_id:
                self._answers[one.question_id].append(one)

    def failures(self, pattern_id: str) -> list[Compared]:
        return self._failures.get(pattern_id, [])

    def standouts(self, pattern_id: str, cause: str | None) -> tuple[list[Standout], bool]:
        """Clearest first, and whether the successes are those on the pattern's own subject."""
        failed, near = _tallies(self.failures(pattern_id)), self._successes.get(pattern_id, [])
        is_on_subject = not cause and len({one.unit_id for one in near}) >= _COMPARABLE
        found = contrast_each(
            failed, _tallies(near) if is_on_subject else self._all_successes, false_alarms=_FALSE_ALARMS
        )
        if not cause and not is_on_subject:
            # A subject has its own tools, sources and askers, however well it goes.
            found = [one for one in found if Trait(one.dimension, one.value) in self._risky]
        return [one for one in found if one.dimension != "tool" or cause in _CAUSES_WITH_TOOLS], is_on_subject

    def shared(self, pattern_id: str) -> list[tuple[Shared, int]]:
        """Each with how many of the pattern's conversations have it, the commonest first."""
        own = _tally(self.failures(pattern_id)).traits
        return sorted(
            ((one, own[one.trait]) for one in self._shared if own[one.trait]), key=lambda it: -it[1]
        )

    def answered(self, pattern_id: str) -> Answered:
        asked: dict[str, list[Compared]] = defaultdict(list)
        for one in self.failures(pattern_id):
            if one.question_id:
                asked[one.question_id].append(one)
        versions: list[set[str | None]] = []
        for question_id, failed in asked.items():
            disliked = {one.passage_id for one in failed if one.passage_id}
            # Short replies have no id, so two of them may be the same reply.
            has_short = any(one.is_answer and not one.passage_id for one in failed)
            better = [
                one
                for one in self._answers.get(question_id, ())
                if one.passage_id not in disliked and (one.passage_id or not has_short)
            ]
            if better:
                versions.append({one.agent_version for one in better})
        others = set().union(*versions) - {one.agent_version for one in self.failures(pattern_id)}
        version = min((one for one in others if one and all(one in some for some in versions)), default=None)
        return Answered(len(versions), len(asked), version)

    @cached_property
    def _all_successes(self) -> dict[str, Tally]:
        return _tallies(self._fine)

    @cached_property
    def _risky(self) -> set[Trait]:
        found = contrast_each(_tallies(self._failed), self._all_successes, least_share=0)
        return {Trait(one.dimension, one.value) for one in found}

    @cached_property
    def _shared(self) -> list[Shared]:
        uses: dict[Trait, list[Compared]] = defaultdict(list)
        for one in self._failed:
            for trait in one.traits:
                if trait.dimension in ("passage", "source"):
                    uses[trait].append(one)
        questions = {trait: len({one.question_id for one in own} - {None}) for trait, own in uses.items()}
        failed = _tally(self._failed).traits
        wide = Counter({trait: failed[trait] for trait in uses if questions[trait] >= _MANY_QUESTIONS})
        # Each reply is a chance to give a passage, and a failed conversation often has several.
        sides = Tally(len(self._failed), wide), Tally(len(self._fine), _tally(self._fine).traits)
        found = contrast_each({"": sides[0]}, {"": sides[1]}, least_share=0, false_alarms=_FALSELY_SHARED)
        return [
            Shared(
                trait,
                one.failures,
                one.successes,
                questions[trait],
                sorted({use.pattern_id for use in uses[trait] if use.pattern_id}),
            )
            for one in found
            if (trait := Trait(one.dimension, one.value))
        ]


def _by_pattern(items: Iterable[Compared]) -> dict[str | None, list[Compared]]:
    groups = defaultdict(list)
    for one in items:
        groups[one.pattern_id].append(one)
    return groups


def _tally(items: Iterable[Compared]) -> Tally:
    units: dict[str, set[Trait]] = defaultdict(set)
    for one in items:
        units[one.unit_id] |= one.traits
    return tally(units.values())


def _tallies(items: Sequence[Compared]) -> dict[str, Tally]:
    """For each dimension, of the items that say anything of it: a source that names no channel is on none."""
    known = {
        "passage": [one for one in items if one.result != "clean"],
        "source": items,
        "tool": [one for one in items if one.tools is not None],
        "topic": [one for one in items if one.topic],
        "channel": [one for one in items if one.channel],
        "language": [one for one in items if one.language],
        "version": [one for one in items if one.agent_version],
    }
    return {name: _tally(some).only(name) for name, some in known.items()}
