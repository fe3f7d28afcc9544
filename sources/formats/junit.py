"""JUnit XML. A case may have the properties case_id, input, expected, actual and critical."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from failtrail.model.batch import Batch
from failtrail.model.enums import Outcome
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row
from failtrail.sources.reading.results import Results, number, whole

# A case can hold several results; the first of these decides.
_RESULTS = {"error": Outcome.ERROR, "failure": Outcome.FAIL, "skipped": Outcome.SKIPPED}
# Surefire, Gradle, nextest and others keep a test's other attempts inside it.
_RETRIES = {
    **dict.fromkeys(("flakyFailure", "rerunFailure", "rerun", "flaky"), Outcome.FAIL),
    **dict.fromkeys(("flakyError", "rerunError"), Outcome.ERROR),
}
_RERUN = "This attempt failed, and the runner tried again."
_STATUSES = {
    "notrun": Outcome.SKIPPED,
    "disabled": Outcome.SKIPPED,
    "skipped": Outcome.SKIPPED,
    "failed": Outcome.FAIL,
}


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    root = document.xml
    assert root is not None
    results = Results("junit", settings)
    cases = (attempts for suite in root.iter() for attempts in _attempts(suite))
    results.trials = [
        trial | {"line": place} for place, attempts in enumerate(cases, 1) for trial in attempts
    ]
    if absent := _absent(root):
        results.runs.append({"declared_cases": results.cases() + absent})
    times = [time for suite in root.iter() if (time := document.clock.time(suite.get("timestamp")))]
    yield results.batch(run_at=min(times, default=None))


def _attempts(suite: Element) -> Iterator[list[Row]]:
    """For each of the suite's own testcase elements, a trial for every attempt that it records."""
    cases = suite.findall("testcase")
    trials = [_trial(case, suite) for case in cases]
    # pytest writes an empty element for each attempt that it reran, and leaves those out of its count.
    declared = whole(suite.get("tests"))
    has_reruns = declared is not None and len({t["case_id"] for t in trials}) <= declared < len(trials)
    last = {(case.get("classname"), case.get("name")): case for case in cases}
    for case, trial in zip(cases, trials, strict=True):
        was_rerun = has_reruns and last[case.get("classname"), case.get("name")] is not case
        if was_rerun and trial["checks"][0]["outcome"] == Outcome.PASS:
            yield [_attempt(trial, Outcome.FAIL, _RERUN)]
            continue
        retried = [_attempt(trial, _RETRIES[part.tag], _told(part)) for part in case if part.tag in _RETRIES]
        has_passed = trial["checks"][0]["outcome"] == Outcome.PASS
        if has_passed and not retried and case.get("flaky") == "true":
            retried = [_attempt(trial, Outcome.FAIL, _RERUN)]
        yield [*retried, trial] if has_passed else [trial, *retried]


def _attempt(trial: Row, outcome: Outcome, explanation: str | None) -> Row:
    return trial | {
        "actual": None,
        "checks": [trial["checks"][0] | {"outcome": outcome, "explanation": explanation}],
    }


def _told(result: Element | None) -> str | None:
    words = [] if result is None else [result.get("message"), (result.text or "").strip()]
    return "\n".join(dict.fromkeys(filter(None, words))) or None


def _absent(suite: Element) -> int:
    """How many tests a suite declares and does not hold."""
    own = (whole(suite.get("tests")) or 0) - sum(1 for _ in suite.iter("testcase"))
    return max(own, sum(_absent(inner) for inner in suite.findall("testsuite")))


def _trial(case: Element, suite: Element) -> Row:
    stated = {item.get("name"): item.get("value", item.text) for item in case.findall("properties/property")}
    name = case.get("name") or case.get("classname") or "unnamed test"
    found = next((result for tag in _RESULTS if (result := case.find(tag)) is not None), None)
    check = {
        "outcome": _STATUSES.get(case.get("status", ""), Outcome.PASS)
        if found is None
        else _RESULTS[found.tag],
        "critical": (stated.get("critical") or "").lower() == "true",
        "explanation": _told(found),
    }
    return {
        "case_id": stated.get("case_id")
        or "::".join(filter(None, [case.get("classname") or suite.get("name"), name])),
        "input": stated.get("input") or name,
        "expected": stated.get("expected"),
        "actual": stated.get("actual"),
        "duration_seconds": number(case.get("time")),
        "checks": [check],
    }


def _recognise(document: Document) -> bool:
    return document.xml is not None and document.xml.tag in ("testsuites", "testsuite")


FORMATS = [Format("junit", _recognise, _read, rank=30)]
