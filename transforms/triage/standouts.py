"""Sets a group of failed trials against the passes of the same sets, and against other versions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from failtrail.model.message import Message
from failtrail.model.triage import Failure
from failtrail.transforms.language.routing import languages
from failtrail.transforms.patterns.contrast import Tally, Trait, contrast, tally

SHOWN = 3

Case = tuple[str, str]


@dataclass(frozen=True)
class Traits:
    """A row of the query `triage/traits`."""

    trial_id: str
    eval_set: str
    case_id: str
    is_pass: bool
    tool: list[str | None] | None
    source: list[str] | None
    topic: list[str | None]
    question: str | None

    def all(self, language: str | None) -> set[Trait]:
        values = {
            "tool": self.tool,
            "source": self.source,
            "topic": self.topic,
            "language": [language],
        }
        return {Trait(name, value) for name, listed in values.items() for value in listed or () if value}


@dataclass(frozen=True)
class OtherResult:
    """A row of the query `triage/other_versions`."""

    eval_set: str
    case_id: str
    agent_version: str
    is_pass: bool


@dataclass(frozen=True)
class Passes:
    trials: Sequence[Traits]
    other_results: Sequence[OtherResult]

    def standouts(self, failures: Sequence[Failure]) -> list[Message]:
        """Counts are of cases."""
        if failures[0].bucket != "agent_quality":
            return []
        failed: dict[Case, set[Trait]] = defaultdict(set)
        for failure in failures:
            trial = self._by_id.get(failure.trial_id)
            failed[failure.eval_set, failure.case_id] |= self._traits(trial) if trial else set()
        comparable = [self._passed[name] for name in {name for name, _ in failed} & self._passed.keys()]
        passed = Tally(
            sum(one.units for one in comparable), sum((one.traits for one in comparable), Counter())
        )
        found = contrast(tally(failed.values()), passed)[:SHOWN]
        return [
            *(Message("standout", one.dimension, vars(one)) for one in found),
            *self._best_version(list(failed)),
        ]

    def _best_version(self, cases: list[Case]) -> list[Message]:
        results = [result for case in cases for result in self._other_results.get(case, ())]
        ran = Counter(result.agent_version for result in results)
        return [
            Message("standout", "version", {"value": version, "passed": passed, "ran": ran[version]})
            for version, passed in Counter(one.agent_version for one in results if one.is_pass).most_common(1)
        ]

    def _traits(self, trial: Traits) -> set[Trait]:
        return trial.all(self._languages[trial.question])

    @cached_property
    def _languages(self) -> dict[str | None, str | None]:
        questions = pl.Series([trial.question for trial in self.trials], dtype=pl.String).unique()
        return dict(zip(questions, languages(questions), strict=True))

    @cached_property
    def _by_id(self) -> dict[str, Traits]:
        return {trial.trial_id: trial for trial in self.trials if not trial.is_pass}

    @cached_property
    def _passed(self) -> dict[str, Tally]:
        sets: dict[str, dict[str, set[Trait]]] = defaultdict(lambda: defaultdict(set))
        for trial in self.trials:
            if trial.is_pass:
                sets[trial.eval_set][trial.case_id] |= self._traits(trial)
        return {name: tally(cases.values()) for name, cases in sets.items()}

    @cached_property
    def _other_results(self) -> dict[Case, list[OtherResult]]:
        by_case = defaultdict(list)
        for result in self.other_results:
            by_case[result.eval_set, result.case_id].append(result)
        return by_case
