"""promptfoo's results as JSON, JSON Lines or CSV. Each provider and prompt is a version of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome, RunStatus
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row, as_text, dig
from failtrail.sources.reading.results import (
    Results,
    configured,
    errored,
    fingerprint,
    number,
    question_in,
    verdict,
    whole,
)
from failtrail.sources.reading.tables import Rows, Table

_ERROR = 2
_PATHS = (("results", "results"), ("results", "outputs"), ("results",), ())
_REFERENCES = ("equals", "contains", "icontains", "similar", "factuality", "contains-all", "icontains-all")
_COLUMN = re.compile(r"\[(.+?)\] ?(.*)", re.DOTALL)
_VERDICT = r"^\[(?P<verdict>PASS|FAIL|ERROR)\]"
_CELL = re.compile(
    _VERDICT + r" ?(?:\((?P<score>-?[0-9.]+|NaN|undefined)(?:, [^\n]*)?\)(?=\s|$))?"
    r"(?:(?P<graded>.*)\n *(?:Pass|Fail) Reason: (?P<reason>.*)|(?P<rest>.*))",
    re.DOTALL,
)


class _Arm(NamedTuple):
    column: int
    provider: str = ""
    settings: str = ""
    prompt_id: str = ""


def _path(document: Document) -> tuple[str, ...] | None:
    for path in _PATHS:
        row = document.first(*path)
        if "success" in row and "provider" in row and {"vars", "testCase", "gradingResult"} & row.keys():
            return path
    return _PATHS[0] if dig(document.outline, "evalId") and dig(document.outline, *_PATHS[0]) == [] else None


def _version(provider: str, prompt: str | None) -> str:
    """A prompt without a label of its own is known by a hash of its text."""
    if not prompt:
        return provider
    is_label = re.fullmatch(r"[\w.-]{1,32}", prompt)
    return f"{provider} {prompt if is_label else fingerprint(prompt.strip())}"


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    top = document.outline if isinstance(document.outline, dict) else {}
    results = Results("promptfoo", settings)
    results.read(document.records(*_path(document) or ()), _trial)
    _tell_arms_apart(results.trials)
    stats = dig(top, "results", "stats") or {}
    stated = sum(whole(stats.get(kind)) or 0 for kind in ("successes", "failures", "errors"))
    status = RunStatus.UNFINISHED if stated > len(results.trials) else RunStatus.FINISHED
    facts = {"status": status, "payload_hash": as_text(dig(top, "config", "metadata", "payload_hash"))}
    for trial in results.trials:
        trial["run_key"] = top.get("evalId") and f"{top['evalId']}/{trial['agent_version']}"
    for trial in {trial["agent_version"]: trial for trial in results.trials}.values():
        labels = {name: trial[name] for name in ("run_key", "agent_version")}
        results.runs.append(labels | facts | {"details": _set_up(top, trial["arm"])})
    yield results.batch(run_at=document.clock.time(dig(top, "results", "timestamp")))


def _tell_arms_apart(trials: list[Row]) -> None:
    """Two columns of a result table may have one provider and one label, and differ in their configuration."""
    arms: defaultdict[str, set[_Arm]] = defaultdict(set)
    for trial in trials:
        arms[trial["agent_version"]].add(trial["arm"])
    for trial in trials:
        if len(alike := arms[trial["agent_version"]]) > 1:
            trial["agent_version"] += f" #{sorted(alike).index(trial['arm']) + 1}"


def _set_up(top: Row, arm: _Arm) -> str | None:
    """The prompt's text and the provider's settings, which may change while their labels stay."""
    providers = dig(top, "config", "providers")
    listed = [one for one in providers if isinstance(one, dict)] if isinstance(providers, list) else []
    settings = [one["config"] for one in listed if one.get("id") == arm.provider and one.get("config")]
    prompt = dig(top, "results", "prompts", arm.column, "raw")
    return configured(prompt, arm.provider, arm.settings or settings) if prompt else None


def _trial(row: Row) -> Row:
    test, provider = row.get("testCase") or {}, row["provider"]
    name = provider if isinstance(provider, str) else provider.get("label") or provider["id"]
    # Old files have `display` for the label, or only the prompt's id.
    version = _version(name, dig(row, "prompt", "label") or dig(row, "prompt", "display"))
    column, settings = whole(row.get("promptIdx")), as_text(dig(provider, "config") or None) or ""
    prompt_id = "" if column is not None else as_text(row.get("promptId") or dig(row, "prompt", "id")) or ""
    arm = _Arm(column or 0, dig(provider, "id") or name, settings, prompt_id)
    case_id = as_text(dig(test, "metadata", "case_id") or dig(row, "metadata", "case_id"))
    variables = {k: v for k, v in (test.get("vars") or row.get("vars") or {}).items() if k[:1] != "_"}
    description = as_text(test.get("description") or row.get("description"))
    wanted = test.get("assert") or []
    references = [as_text(a.get("value")) or "" for a in wanted if a.get("type") in _REFERENCES]
    latency = number(row.get("latencyMs"))
    critical = {"critical": True} if dig(test, "metadata", "critical") is True else {}
    return {
        "arm": arm,
        "agent_version": version,
        "case_id": case_id,
        "name": description or (f"assertions {fingerprint(wanted)}" if wanted else None),
        "input": question_in(variables, alone=bool(case_id))
        or description
        or as_text(dig(row, "prompt", "raw")),
        "expected": "; ".join(filter(None, references)) or None,
        "actual": as_text(dig(row, "response", "output")),
        "cost": number(row.get("cost")),
        "tokens": whole(dig(row, "response", "tokenUsage", "total")),
        "duration_seconds": None if latency is None else latency / 1000,
        "checks": [check | critical for check in _checks(row, test)],
    }


def _checks(row: Row, test: Row) -> list[Row]:
    grading = row.get("gradingResult") or {}
    # `error` is filled for failed assertions too; without a reason code, a missing grade tells them apart.
    if row.get("failureReason") == _ERROR or (
        row.get("error") and not grading and not row.get("failureReason")
    ):
        return errored(row.get("error"))
    if grading.get("reason") == "No assertions":
        return [{"outcome": Outcome.SKIPPED, "explanation": "The test has no assertions."}]
    checks = [_check(part) for part in _leaves(grading)]
    checks = [check for place, check in enumerate(checks) if check not in checks[:place]]
    # With weights and thresholds a test can pass although a part fails, or fail although none does.
    if row["success"] is True:
        checks = [
            c | {"outcome": Outcome.SKIPPED} if c["outcome"] == Outcome.FAIL and not c["critical"] else c
            for c in checks
        ]
    outcomes = {check["outcome"] for check in checks}
    is_explained = Outcome.ERROR in outcomes or verdict(row["success"]) in outcomes
    if test.get("threshold") is not None or not is_explained:
        overall = {"assertion": "overall score", "threshold": number(test.get("threshold"))}
        outcome = Outcome.ERROR if Outcome.ERROR in outcomes else verdict(row["success"])
        reason = as_text(grading.get("reason") or row.get("error"))
        checks.append(
            overall | {"outcome": outcome, "score": number(row.get("score")), "explanation": reason}
        )
    return checks


def _leaves(grading: Row) -> Iterator[Row]:
    for part in grading.get("componentResults") or []:
        is_group = part.get("componentResults") and dig(part, "assertion", "type") in (None, "assert-set")
        yield from _leaves(part) if is_group else [part]


def _check(part: Row) -> Row:
    assertion = part.get("assertion") or {}
    method, reason = as_text(assertion.get("type")), as_text(part.get("reason"))
    is_broken = dig(part, "metadata", "graderError")
    return {
        "assertion": ": ".join(filter(None, [method, as_text(assertion.get("value"))])) or None,
        "method": method,
        "evidence": Evidence.TOOL_CALL if re.search("tool|function-call", method or "") else Evidence.REPLY,
        "critical": dig(assertion, "config", "critical") is True,
        "threshold": number(assertion.get("threshold")),
        "outcome": Outcome.ERROR if is_broken else verdict(part.get("pass")),
        "score": number(part.get("score")),
        "explanation": reason,
    }


def _table(document: Document) -> Table | None:
    table = document.table("Status", "Grader Reason")
    return table if table and any(_COLUMN.match(name) for name in table.header) else None


def _older_table(document: Document) -> Table | None:
    table = document.table() if document.syntax in ("text", "xlsx") else None
    return table if table and _verdict_columns(next(table.stretches())) else None


def _verdict_columns(rows: Rows) -> list[int]:
    """The columns of the older layout, in which each cell opens with its verdict."""
    shares = (cells.drop_nulls().str.contains(_VERDICT).cast(pl.Float64).mean() for cells in rows.cells)
    return [
        place
        for place, (name, share) in enumerate(zip(rows.header, shares, strict=True))
        if isinstance(share, float) and share > (0 if _COLUMN.match(name) else 0.9)
    ]


def _from_columns(own: Row, reply: str | None) -> Row:
    outcome = verdict({"PASS": True, "FAIL": False}.get(own["Status"]))
    check = {"outcome": outcome, "score": number(own.get("Score")), "explanation": own.get("Grader Reason")}
    return {"actual": reply, "checks": [check]}


def _from_cell(own: Row, cell: str | None) -> Row:
    if not (found := _CELL.fullmatch(cell or "")):
        return {"actual": cell, "checks": errored("It has no verdict.")}
    reply, reason = found["graded"] or found["rest"], found["reason"] or own.get("Grader Reason")
    outcome = verdict({"PASS": True, "FAIL": False}.get(found["verdict"]))
    if outcome == Outcome.FAIL and not reason and "\n---\n" in reply:
        reason, _, reply = reply.strip().partition("\n---\n")
    # Before [ERROR] existed, a provider's error was a [FAIL] that no grader had seen.
    if outcome == Outcome.ERROR or (outcome == Outcome.FAIL and found["score"] and not reason):
        return {"checks": errored(reason or reply)}
    outcome = Outcome.SKIPPED if reason == "No assertions" else outcome
    check = {"outcome": outcome, "score": number(found["score"]), "explanation": reason}
    return {"actual": (reply or "").strip() or None, "checks": [check]}


def _read_table(document: Document, settings: Settings) -> Iterator[Batch]:
    current = _table(document)
    table = current or _older_table(document)
    assert table is not None
    rows, header = table.whole(), table.header
    statuses = (place for place, name in enumerate(header) if name == "Status")
    starts = (
        [at - 1 for at in statuses if _COLUMN.match(header[at - 1])] if current else _verdict_columns(rows)
    )
    # The first versions put the variables last.
    inputs = range(starts[0]) or range(starts[-1] + 1, 0 if current else len(header))
    results = Results("promptfoo", settings)
    for line, *cells in zip(rows.lines, *rows.cells, strict=True):
        variables = {header[place]: cells[place] for place in inputs}
        description = variables.pop("Description", None)
        question = question_in({name: cell for name, cell in variables.items() if cell}) or description
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            own: dict[str, Any] = dict(zip(header[start:end], cells[start:end], strict=True))
            version = _version(*next(iter(_COLUMN.findall(header[start])), ("prompt", header[start])))
            case = {"line": line, "name": description, "input": question, "agent_version": version}
            graded = (_from_columns if current else _from_cell)(own, cells[start])
            results.trials.append(case | graded | {"arm": _Arm(start)})
    _tell_arms_apart(results.trials)
    results.leave_out(rows)
    yield results.batch()


FORMATS = [
    Format("promptfoo", lambda document: _path(document) is not None, _read, rank=30),
    Format("promptfoo", _table, _read_table, rank=30),
    Format("promptfoo", _older_table, _read_table, rank=80),
]
