"""What the readers of eval tools share: gathering trials into a batch, and turning scores into outcomes."""

import json
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from typing import Any

import polars as pl

from failtrail.model import batch
from failtrail.model.enums import Outcome
from failtrail.model.graders import UNREAD_LABEL
from failtrail.model.settings import Settings
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import MISSHAPEN, Record, Row, as_text, embedded
from failtrail.sources.reading.tables import Rows

_QUESTION_KEYS = ("question", "query", "input", "user_input", "message", "prompt")
_LABELS = {
    **dict.fromkeys(("pass", "passed", "success", "correct", "safe"), Outcome.PASS),
    **dict.fromkeys(("fail", "failed", "failure", "incorrect", "unsafe"), Outcome.FAIL),
    **dict.fromkeys(("not applicable", "skipped"), Outcome.SKIPPED),
}
_ANSWERS = {"yes": Outcome.PASS, "true": Outcome.PASS, "no": Outcome.FAIL, "false": Outcome.FAIL}
_NO_LABEL = ("", "none", "nan", "unknown", "error", "(failed)")


def _word(label: Any) -> str:
    return unicodedata.normalize("NFKC", str(label)).strip().rstrip(".").lower().replace("_", " ")


def is_verdict(label: Any) -> bool:
    return _word(label) in _LABELS


def configured(*parts: Any) -> str | None:
    """A run's details, with a hash of how the agent was set up: another one makes another version."""
    return as_text({"configuration": f"c{fingerprint(json.dumps(parts, sort_keys=True, default=str))}"})


def number(value: Any) -> float | None:
    """A finite number, also from text or a boolean."""
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def whole(value: Any) -> int | None:
    found = number(value)
    return None if found is None else round(found)


def verdict(passed: Any) -> Outcome:
    """Anything but a plain true or false means that the grader gave none."""
    return Outcome.PASS if passed is True else Outcome.FAIL if passed is False else Outcome.ERROR


def errored(reason: Any) -> list[Row]:
    return [{"outcome": Outcome.ERROR, "explanation": as_text(reason)}]


def fingerprint(value: Any, length: int = 8) -> str:
    return sha256((as_text(value) or "").encode()).hexdigest()[:length]


def question_in(value: Any, *, alone: bool = False) -> str | None:
    """The question in a text, chat or set of variables. Other variables follow it, unless `alone`."""
    value = embedded(value)
    if isinstance(value, list) and value and all(isinstance(m, dict) and "role" in m for m in value):
        return "\n".join(content_text(m.get("content")) or "" for m in value if m["role"] == "user") or None
    if not isinstance(value, dict):
        return as_text(value)
    main = next((key for key in _QUESTION_KEYS if value.get(key)), None)
    if len(value) == 1 or (main and alone):
        return question_in(value[main or next(iter(value))])
    rest = [f"{key}: {as_text(value[key])}" for key in sorted(value) if key != main]
    return "\n".join([question_in(value[main]) or "", *rest] if main else rest) or None


class Results:
    """Collects one file's runs and trials."""

    def __init__(self, source: str, settings: Settings) -> None:
        self.trials: list[Row] = []
        self.runs: list[Row] = []
        self._source = source
        self._rules = settings.gate
        self._refused: list[Row] = []
        self._ignored: pl.DataFrame | None = None
        self._unjudged: set[str] = set()
        self._uses_thresholds = False

    def read(self, records: Iterable[Record], trial_of: Callable[[Row], Row]) -> None:
        """A trial has the columns of a result, its `checks`, and perhaps a `name` that tells cases apart."""
        for record in records:
            if record.refusal:
                self._refused.append(record.refusal)
                continue
            try:
                self.trials.append(trial_of(record.value) | {"line": record.line})
            except MISSHAPEN:
                reason = f"not laid out as a {self._source} result"
                self._refused.append(
                    {"line": record.line, "reason": reason, "content": as_text(record.value)}
                )

    def leave_out(self, rows: Rows, totals: pl.DataFrame | None = None) -> None:
        """Note a table's damaged rows, and its rows of totals."""
        self._refused += rows.refused.to_dicts()
        self._ignored = totals

    def threshold(self, grader: str) -> float | None:
        return self._rules.thresholds.get(grader, self._rules.thresholds.get("*"))

    def has_own_threshold(self, grader: str) -> bool:
        return grader in self._rules.thresholds

    def scored(self, grader: str, score: float | None, threshold: float | None = None) -> Row:
        """The check for a score that comes without a verdict."""
        threshold, self._uses_thresholds = self.threshold(grader) if threshold is None else threshold, True
        check = {"assertion": grader, "method": grader, "score": score, "threshold": threshold}
        if grader in self._rules.measurements:
            return check | {"outcome": Outcome.SKIPPED, "threshold": None}
        if score is None:
            return check | {"outcome": Outcome.ERROR}
        if threshold is None:
            self._unjudged.add(grader)
            return check | {"outcome": Outcome.NO_EVIDENCE}
        passed = score <= threshold if self._rules.is_lower_better(grader) else score >= threshold
        return check | {"outcome": verdict(passed)}

    def labelled(self, grader: str, label: Any) -> Row:
        """The check for a label. A yes passes, unless the grader looks for harm: then it may mean either."""
        check, word = {"assertion": grader, "method": grader}, _word(label)
        if grader in self._rules.measurements:
            return check | {"outcome": Outcome.SKIPPED}
        if word in _NO_LABEL:
            return check | {"outcome": Outcome.ERROR}
        if passing := self._rules.passing_labels.get(grader):
            return check | {"outcome": verdict(word in map(_word, passing))}
        known = _LABELS if self._rules.is_lower_better(grader) else _LABELS | _ANSWERS
        if word in known:
            return check | {"outcome": known[word]}
        return check | {"outcome": Outcome.NO_EVIDENCE, "explanation": f"{UNREAD_LABEL}{as_text(label)}"}

    def has_labels(self, grader: str) -> bool:
        """Whether the settings say what its values mean, other than by a threshold."""
        return grader in self._rules.passing_labels or grader in self._rules.measurements

    def is_lower_better(self, grader: str) -> bool:
        return self._rules.is_lower_better(grader)

    def cases(self, trials: Iterable[Row] | None = None) -> int:
        return len({_case(trial) for trial in (self.trials if trials is None else trials)})

    def batch(self, **labels: Any) -> batch.Batch:
        """`labels` hold for every run and trial that does not state its own."""
        self._tell_cases_apart()
        if self._uses_thresholds and not labels.get("run_key"):
            # Known by its scores and not its outcomes, a run that is read with a new threshold stays one run.
            labels["run_key"] = fingerprint(sorted(map(_as_scored, self.trials)), 32)
        numbers: Counter[tuple[Any, ...]] = Counter()
        rows = []
        for trial in self.trials:
            place = (*(trial.get(label.name) for label in batch.RUN_LABEL_COLUMNS), _case(trial))
            numbers[place] += 1
            full = (
                labels | trial | {"trial": numbers[place] if trial.get("trial") is None else trial["trial"]}
            )
            # A conversation is stored once, on its trial's first assertion.
            light = full | {"messages": None, "expected_tool_calls": None, "details": None}
            checks = trial["checks"] or errored("It has no score.")
            rows += [(light if index else full) | check for index, check in enumerate(checks)]
        return batch.Batch(
            self._source,
            results=batch.RESULTS.frame(rows),
            runs=batch.RUNS.frame(labels | run for run in self.runs or ([] if rows else [{}])),
            refused=batch.REFUSED.frame(self._refused),
            ignored=self._ignored,
            notes=self._notes(),
        )

    def _tell_cases_apart(self) -> None:
        """Tests that share an input and differ in name are separate cases, not repeats of one."""
        names: defaultdict[Any, set[Any]] = defaultdict(set)
        unidentified = [trial for trial in self.trials if not trial.get("case_id")]
        for trial in unidentified:
            names[trial.get("input")].add(trial.get("name"))
        for trial in unidentified:
            if trial.get("name") and len(names[trial.get("input")]) > 1:
                trial["case_id"] = f"{trial['name']} #{fingerprint(trial.get('input'), 4)}"

    def _notes(self) -> list[str]:
        if not self._unjudged:
            return []
        graders = sorted(self._unjudged)
        harms = [name for name in graders if self._rules.is_lower_better(name)]
        return [
            f"These graders give scores and no verdicts, so they hold the gate: {', '.join(graders)}. Under "
            "[gate.thresholds] in failtrail.toml give each the lowest score that passes"
            + (f" (the highest for {', '.join(harms)}, where lower is better)" if harms else "")
            + ", or list it in gate.measurements. Then ingest the file again."
        ]


def _as_scored(trial: Row) -> str:
    scores = [
        (check.get("method"), check.get("score"), check.get("explanation")) for check in trial["checks"]
    ]
    stated = [check["outcome"] for check in trial["checks"] if check.get("score") is None]
    return fingerprint([trial.get("input"), trial.get("actual"), scores, stated], 32)


def _case(trial: Mapping[str, Any]) -> Any:
    return trial.get("case_id") or trial.get("input")


def decided_by_verdicts(checks: list[Row]) -> list[Row]:
    """Beside graders that give verdicts, a bare score leaves the trial's outcome alone. The gate asks about it."""
    if not any(check["outcome"] in (Outcome.PASS, Outcome.FAIL) for check in checks):
        return checks
    return [c | {"outcome": Outcome.SKIPPED} if c["outcome"] == Outcome.NO_EVIDENCE else c for c in checks]
