"""Inspect AI's logs, as .eval archives and as JSON."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import RunStatus
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import Record, Row, as_text, dig, record
from failtrail.sources.reading.results import (
    Results,
    configured,
    errored,
    number,
    question_in,
    verdict,
    whole,
)

_STATUSES = {"success": RunStatus.FINISHED, "error": RunStatus.CRASHED}
_GRADES = {"c": 1.0, "yes": 1.0, "true": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "no": 0.0, "false": 0.0}
_OPERATIONAL = (
    "max_retries",
    "timeout",
    "attempt_timeout",
    "max_connections",
    "seed",
    "cache",
    "cache_prompt",
    "batch",
)


def _header(document: Document) -> Any:
    member = document.members.get("header.json") or document.members.get("_journal/start.json")
    return (member or document).outline


def _samples(document: Document) -> Iterator[Record]:
    if not document.members:
        yield from document.records("samples")
    names = sorted(
        name for name in document.members if name.startswith("samples/") and name.endswith(".json")
    )
    for place, name in enumerate(names, 1):
        yield record(place, document.members[name].json)
        document.members[name].forget()


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    header = _header(document)
    spec = header["eval"]
    results = Results("inspect", settings)
    results.read(_samples(document), _trial)
    # A 1 is a pass only from a scorer whose scale ends there.
    scaled = {c["method"] for t in results.trials for c in t["checks"] if not 0 <= (c.get("score") or 0) <= 1}
    for trial in results.trials:
        trial["checks"] = [c if "outcome" in c else _graded(c, results, scaled) for c in trial["checks"]]

    status = _STATUSES.get(header.get("status"), RunStatus.UNFINISHED)
    if status == RunStatus.FINISHED and len(results.trials) < (dig(header, "results", "total_samples") or 0):
        status = RunStatus.UNFINISHED
    # The log says so even when it does not say which samples.
    is_explained = any(
        "invalidated" in (t["checks"][0].get("explanation") or "") for t in results.trials if t["checks"]
    )
    if header.get("invalidated") and not is_explained:
        status = RunStatus.UNFINISHED
    declared = len(dig(spec, "dataset", "sample_ids") or []) or None
    error = dig(header, "error", "message")
    results.runs.append(
        {
            "status": status,
            "declared_cases": declared,
            "details": as_text({"error": error}) if error else _set_up(header),
        }
    )
    yield results.batch(
        run_key=spec.get("eval_id")
        or "/".join(filter(None, [spec.get("run_id"), spec.get("task_id")]))
        or None,
        run_at=document.clock.time(spec.get("created")),
        agent=as_text(dig(spec, "metadata", "agent")),
        agent_version=as_text(dig(spec, "metadata", "agent_version") or spec.get("model")),
        eval_set=as_text(spec["task"]),
        payload_hash=as_text(dig(spec, "metadata", "payload_hash")),
    )


def _set_up(header: Row) -> str | None:
    """The solvers, with their prompts, and what shapes the model's replies. A version that is stated needs none."""
    if dig(header, "eval", "metadata", "agent_version"):
        return None
    generation = (dig(header, "eval", "model_generate_config") or {}) | (dig(header, "plan", "config") or {})
    steps = [(step.get("solver"), step.get("params")) for step in dig(header, "plan", "steps") or []]
    shaping = {name: value for name, value in generation.items() if name not in _OPERATIONAL}
    return configured(steps, shaping, dig(header, "eval", "task_args") or {})


def _trial(sample: Row) -> Row:
    resolved = partial(_resolved, attachments=sample.get("attachments") or {})
    messages = chat_messages(resolved(sample.get("messages") or []))
    targets = sample.get("target") if isinstance(sample.get("target"), list) else [sample.get("target")]
    expected = [str(target).strip() for target in targets or [] if target not in (None, "")]
    reply = content_text(resolved(dig(sample, "output", "choices", 0, "message", "content")))
    usage = list((sample.get("model_usage") or {}).values())
    error = sample.get("error")
    if invalidation := sample.get("invalidation"):
        error = f"A reviewer invalidated this sample. {dig(invalidation, 'reason') or ''}".strip()
    return {
        "case_id": as_text(dig(sample, "metadata", "case_id") or sample["id"]),
        "trial": whole(sample.get("epoch")),
        "input": question_in(resolved(sample["input"])),
        "expected": " | ".join(expected) or None,
        "alternatives": expected if len(expected) > 1 else None,
        "actual": reply or last_said(messages, "assistant"),
        "messages": messages or None,
        "tokens": sum(whole(used.get("total_tokens")) or 0 for used in usage) or None,
        "cost": sum(number(used.get("total_cost")) or 0 for used in usage) or None,
        "duration_seconds": number(sample.get("total_time")),
        "checks": errored(dig(error, "message") or error) if error else list(_scores(sample)),
    }


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    return value


def _scores(sample: Row) -> Iterator[Row]:
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = dict(enumerate(value, 1)) if isinstance(value, list) else value
        named = {f"{scorer}.{k}": v for k, v in parts.items()} if isinstance(parts, dict) else {scorer: value}
        for name, part in named.items():
            grade = _GRADES.get(str(part).lower())
            yield {
                "assertion": name,
                "method": name,
                "score": number(part) if grade is None else grade,
                "value": part,
                "is_grade": grade is not None,
                "critical": dig(sample, "metadata", "critical") is True or None,
                "explanation": as_text(score.get("explanation")),
            }


def _graded(check: Row, results: Results, scaled: set[str]) -> Row:
    name, score = check["method"], check["score"]
    if results.has_labels(name) or (score is None and isinstance(check["value"], str)):
        return check | results.labelled(name, check["value"])
    # From a scorer of harm, a 1 or a yes may mean that it found some. C and I are always grades.
    if results.is_lower_better(name) and str(check["value"]).lower() not in tuple("cipn"):
        is_word = check["is_grade"] and not results.has_own_threshold(name)
        return check | (
            results.labelled(name, check["value"]) | {"score": None}
            if is_word
            else results.scored(name, score)
        )
    is_plain = check["is_grade"] or (score in (0, 1) and name not in scaled)
    # The catch-all threshold is for scales; only one given by name can make a partial grade a pass.
    if (
        is_plain
        and not results.has_own_threshold(name)
        and (check["is_grade"] or results.threshold(name) is None)
    ):
        return check | {"outcome": verdict(score == 1)}
    return check | results.scored(name, score)


FORMATS = [Format("inspect", lambda document: _header(document)["eval"]["task"], _read, rank=20)]
