"""Labels, identifies, redacts and validates a batch. It needs no warehouse, so it can run on any worker."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl

from failtrail.model import batch as shapes
from failtrail.model.batch import Batch
from failtrail.model.enums import RunStatus
from failtrail.model.health import UNLINKED
from failtrail.model.schema import Column, Shape
from failtrail.model.tables import facts
from failtrail.transforms.ingest.graders import with_broken_graders
from failtrail.transforms.ingest.identity import NATIVE, RUN_LABELS, Identifier
from failtrail.transforms.ingest.labels import Labelling
from failtrail.transforms.ingest.redact import pseudonyms
from failtrail.transforms.ingest.redact.redactor import Redactor
from failtrail.transforms.ingest.row_rules import refusal_reason

_SHAPES = (shapes.RESULTS, shapes.CONVERSATIONS, shapes.SIGNALS, shapes.CASES, shapes.TRAFFIC, shapes.REVIEWS)


@dataclass
class Prepared:
    """A batch that is safe to store."""

    source: str
    columns: list[str]
    notes: list[str]
    ignored: pl.DataFrame
    responses: pl.DataFrame
    member: str | None = None
    has_unread_signals: bool = False
    quarantined: pl.DataFrame = field(default_factory=facts.QUARANTINE.frame)
    records: dict[str, pl.DataFrame] = field(default_factory=dict)
    labels: dict[str, dict[str, Any]] = field(default_factory=dict)


def prepare(labelling: Labelling, batch: Batch, redactor: Redactor) -> Prepared:
    identifier = Identifier(redactor.marker.secret)
    refused, ignored = _given(batch, shapes.REFUSED), _given(batch, shapes.IGNORED)
    # An agent given by option links every ticket.
    notes = [
        note for note in batch.notes if "agent" not in labelling.options or not note.startswith(UNLINKED)
    ]
    prepared = Prepared(
        batch.source,
        columns=redactor.texts(pl.Series(batch.columns, dtype=pl.String)).to_list(),
        notes=redactor.remarks(pl.Series(notes, dtype=pl.String)).to_list(),
        member=batch.member,
        has_unread_signals=batch.has_unread_signals,
        ignored=ignored.with_columns(reason=redactor.remarks(ignored["reason"])),
        responses=_given(batch, shapes.RESPONSES),
    )
    labelling = labelling.within(batch.member) if batch.member else labelling
    refusals = []
    for shape in _SHAPES:
        frame = _with_run_facts(batch) if shape is shapes.RESULTS else _given(batch, shape)
        if frame.is_empty():
            continue
        frame = _blanks_as_null(frame)
        prepared.labels = labelling.origins(frame) | prepared.labels
        frame = _identified(identifier, labelling, batch, shape.name, labelling.stated(frame))
        if shape is shapes.RESULTS:
            runs = _with_defaults(identifier.runs(frame), labelling).with_columns(source=pl.lit(batch.source))
            run_columns = (*shapes.RUN_LABEL_COLUMNS, *shapes.RUN_FACT_COLUMNS)
            prepared.records["runs"] = redactor.evals(identifier.with_ids(runs, "runs"), run_columns)
            frame = frame.filter(pl.col("line").is_not_null())
        frame = identifier.with_ids(frame.with_columns(source=pl.lit(batch.source)), shape.name)
        # A native signal must say when it happened; other records take the file's time.
        if shape is not shapes.SIGNALS or batch.source != NATIVE or batch.is_undated:
            frame = _with_defaults(frame, labelling)
        if frame.is_empty():
            continue
        stored = [
            column
            for column in shape.columns
            if column not in (shapes.LINE, shapes.PROBLEM, shapes.NAMES, shapes.ALIASES, shapes.ID_TIME)
        ]
        frame = _redacted(redactor, frame, shape, stored)
        frame = frame.with_columns(reason=refusal_reason(shape.name, datetime.now(UTC)))
        prepared.records[shape.name] = frame.filter(pl.col("reason").is_null())
        refusals.append(_as_quarantine(frame.filter(pl.col("reason").is_not_null()), stored))

    # A damaged record cannot be pseudonymised, so its content stays in the user's file alone.
    damaged = refused.drop("content")
    if "runs" in prepared.records:
        damaged = damaged.join(prepared.records["runs"].select(run_id="record_id"), how="cross")
    quarantined = pl.concat([*refusals, facts.QUARANTINE.conform(damaged)])
    prepared.quarantined = quarantined.with_columns(reason=redactor.remarks(quarantined["reason"])).sort(
        "line"
    )
    return prepared


def _redacted(redactor: Redactor, frame: pl.DataFrame, shape: Shape, columns: list[Column]) -> pl.DataFrame:
    if shape is shapes.REVIEWS:
        return redactor.decisions(frame)
    if "user_id" not in frame.columns:
        return redactor.evals(frame, columns)
    return redactor.frame(frame, columns).with_columns(
        user_id=pseudonyms(frame["user_id"], redactor.marker.secret)
    )


def _given(batch: Batch, shape: Shape) -> pl.DataFrame:
    frame: pl.DataFrame | None = getattr(batch, shape.name)
    return shape.frame() if frame is None or frame.is_empty() else shape.conform(frame)


def _blanks_as_null(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    return frame.with_columns(pl.when(text.str.strip_chars_start() != "").then(text))


def _with_run_facts(batch: Batch) -> pl.DataFrame:
    """Results beside the facts of their runs. A run without results keeps a row that has no line."""
    results, runs = (
        _given(batch, shapes.RESULTS),
        _given(batch, shapes.RUNS).rename({"details": "run_details"}),
    )
    shared = [name for name in RUN_LABELS if all(f[name].null_count() < f.height for f in (runs, results))]
    results, runs = results.with_columns(_all=0), runs.with_columns(_all=0)
    joined = results.join(
        runs, on=["_all", *shared], how="full", nulls_equal=True, coalesce=True, maintain_order="left"
    )
    others = [name for name in RUN_LABELS if name not in shared]
    labelled = joined.with_columns(pl.coalesce(name, f"{name}_right") for name in others)
    return labelled.drop("_all", *(f"{name}_right" for name in others))


def _identified(
    identifier: Identifier, labelling: Labelling, batch: Batch, kind: str, frame: pl.DataFrame
) -> pl.DataFrame:
    match kind:
        case "results":
            return with_broken_graders(identifier.results(frame, _given(batch, shapes.REFUSED).height))
        case "conversations":
            return identifier.conversations(frame, batch.source)
        case "signals":
            if "agent" not in labelling.options:
                return identifier.signals(frame, batch.source, None)
            linked = frame.with_columns(is_unlinked=pl.when(pl.col("is_unlinked").is_not_null()).then(False))
            return identifier.signals(linked, batch.source, frame["agent"][0])
        case "cases":
            return identifier.cases(frame)
        case "traffic":
            return identifier.traffic(frame)
    return identifier.reviews(frame)


def _with_defaults(frame: pl.DataFrame, labelling: Labelling) -> pl.DataFrame:
    defaults = {
        "run": labelling.default_run,
        "run_at": labelling.file_time,
        "occurred_at": labelling.file_time,
        "status": RunStatus.FINISHED.value,
    }
    return frame.with_columns(
        pl.col(name).fill_null(value) for name, value in defaults.items() if name in frame.columns
    )


def _as_quarantine(bad: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
    filled = [column.name for column in columns if bad[column.name].null_count() < bad.height]
    rows = bad.with_columns(content=pl.struct(filled or ["line"]).struct.json_encode())
    if "trial_id" in rows.columns:
        rows = rows.with_columns(trial_id=pl.when(pl.col("case_id").is_not_null()).then("trial_id"))
    return facts.QUARANTINE.conform(rows)
