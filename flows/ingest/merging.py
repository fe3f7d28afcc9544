"""Every record, from any file or service, is merged into the warehouse here and nowhere else."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime

import polars as pl

from failtrail.flows.ingest.preparing import Prepared, prepare
from failtrail.flows.ingest.redacting import with_redactors
from failtrail.flows.parallel import in_threads
from failtrail.model.batch import Batch, Labels
from failtrail.model.enums import Kind
from failtrail.model.load import Load
from failtrail.model.tables import facts
from failtrail.model.tables.privacy import USER_ALIASES
from failtrail.model.tables.pulls import RESPONSE_TRACES
from failtrail.model.workspace import Workspace
from failtrail.transforms.ingest.identity import Identifier
from failtrail.transforms.ingest.labels import OPTION, Label, Labelling
from failtrail.transforms.ingest.redact import aliases_of
from failtrail.transforms.ingest.redact.redactor import Redactor
from failtrail.transforms.ingest.sameness import Repeats, matched_to_stored
from failtrail.warehouse import Writer, records

# A record that gave several rows counts once, under the first of these that fits.
_FATES = pl.Enum(["quarantined", "new", "updated", "repeated", "ignored"])
_SHOWN = 5
_PREVIEWED = (
    "line source_id agent kind occurred_at user_message comment case_id input outcome day value".split()
)


def as_options(labels: Labels, origin: str = OPTION) -> dict[str, Label]:
    return {name: Label(value, origin) for name, value in asdict(labels).items() if value}


def load_batches(
    db: Writer,
    batches: Iterable[Batch],
    *,
    name: str,
    format: str,
    labels: Labels | None = None,
    load_id: int | None = None,
) -> Load:
    """Load what a service gave, in the caller's transaction."""
    load = Load(name, datetime.now(UTC), load_id, format=format)
    labelling = Labelling(db.workspace.settings, name, load.file_time, as_options(labels or Labels()))
    return store(db, prepare_all(db.workspace, labelling, batches), load)


def prepare_all(workspace: Workspace, labelling: Labelling, batches: Iterable[Batch]) -> Iterable[Prepared]:
    def prepared(work: tuple[Batch, Redactor]) -> Prepared:
        with closing(work[1]):
            return prepare(labelling, *work)

    return in_threads(prepared, with_redactors(workspace, batches), threads=2)


def store(db: Writer, batches: Iterable[Prepared], load: Load, *, preview: bool = False) -> Load:
    """Merge prepared batches and count their records. A load that has an id already is read again."""
    # Under changed settings a file may read differently, and then its earlier reading gives way.
    outdated = {} if load.load_id is None else records.shown_by(db, load.load_id, keys_only=True)
    is_unchanged = is_loaded(db, load.load_id)
    load_id = _record(db, load) if load.load_id is None else load.load_id
    earlier_runs = db.select(facts.QUARANTINE, load_id=load_id).frame("run_id")["run_id"]
    db.delete(facts.QUARANTINE, [{"load_id": load_id}])
    fates, run_ids = [pl.DataFrame(schema={"line": pl.Int64, "fate": pl.String})], [earlier_runs]
    ignored: Counter[str] = Counter()
    repeats: dict[str | None, Repeats] = defaultdict(lambda: Repeats(Identifier(db.workspace.secret)))
    has_responses = False
    for batch in batches:
        _leave_out_erased(db, batch)
        if "signals" in batch.records:
            told_apart = repeats[batch.member].told_apart(batch.records["signals"])
            batch.records["signals"] = _with_tickets_matched(db, told_apart)
            # Some have other ids now.
            _leave_out_erased(db, batch)
        for kind, table in records.RECORD_TABLES.items():
            if kind in batch.records:
                fates.append(records.merge(db, table, batch.records[kind], load_id))
                if outdated:
                    outdated[kind] = outdated[kind].join(batch.records[kind], records.VERSION, "anti")
        if "signals" in batch.records:
            db.upsert(USER_ALIASES, aliases_of(batch.records["signals"], db.workspace.secret))
        if batch.responses.height:
            db.upsert(RESPONSE_TRACES, batch.responses.with_columns(load_id=load_id))
            has_responses = True
        db.insert(facts.QUARANTINE, batch.quarantined.with_columns(load_id=load_id))
        fates += [batch.quarantined.select("line", fate=pl.lit("quarantined"))]
        fates += [batch.ignored.select("line", fate=pl.lit("ignored"))]
        ignored.update(batch.ignored.unique("line")["reason"])
        run_ids += [batch.records["runs"]["record_id"]] if "runs" in batch.records else []
        _describe(load, batch, preview)

    by_line = pl.concat(fates).drop_nulls("line").group_by("line").agg(pl.col("fate").cast(_FATES).min())
    load.read = by_line.height
    for fate, count in by_line["fate"].value_counts().rows():
        setattr(load, fate, count)
    load.notes += [f"{count} ignored: {reason}" for reason, count in ignored.most_common()]
    if any(versions.height for versions in outdated.values()):
        take_back(db, load_id, outdated)
        is_unchanged = False
    if load.new or load.updated or not is_unchanged:
        _record(db, load)
    records.rebuild_trials(db, pl.concat(run_ids))
    if load.new or load.updated or has_responses:
        add_context(db, load_id)
    return load


def take_back(db: Writer, load_id: int, versions: dict[str, pl.DataFrame]) -> None:
    """Withdraw these of a load's records, and all that rested on them alone."""
    for kind, rows in versions.items():
        records.withdraw(db, records.RECORD_TABLES[kind], rows, load_id)
    items = pl.concat(versions[kind][name].rename("item_id") for kind, name in records.ITEM_IDS.items())
    records.drop_derived(db, records.vanished(db, items))
    records.rebuild_trials(db, pl.concat([versions["runs"]["record_id"], versions["results"]["run_id"]]))
    add_context(db)


def add_context(db: Writer, load_id: int | None = None) -> None:
    """Join signals to the stored conversations that they point into: those of one load, or all."""
    if load_id is None:
        db.replace(facts.SIGNAL_CONTEXT, db.frame("ingest/signal_context", load=None))
    elif db.select(facts.CONVERSATION_RECORDS).count():
        db.upsert(facts.SIGNAL_CONTEXT, db.frame("ingest/signal_context", load=load_id))


def record_failure(db: Writer, load: Load) -> None:
    if not is_loaded(db, load.load_id):
        _record(db, load)


def is_loaded(db: Writer, load_id: int | None) -> bool:
    return load_id is not None and bool(db.select(facts.LOADS, load_id=load_id, status="loaded").count())


def _record(db: Writer, load: Load) -> int:
    if load.load_id is None:
        load.load_id = db.next_id(facts.LOADS)
    db.upsert(
        facts.LOADS, [asdict(load) | {"labels": json.dumps(load.labels), "loaded_at": datetime.now(UTC)}]
    )
    return load.load_id


def _with_tickets_matched(db: Writer, signals: pl.DataFrame) -> pl.DataFrame:
    is_ticket = pl.col("kind") == Kind.TICKET.value
    given = signals.filter(is_ticket).select("source", "source_id")
    if given.is_empty() or (stored := db.frame("ingest/same_ticket_ids", given=given)).is_empty():
        return signals
    is_met = is_ticket & pl.col("source_id").is_in(stored["source_id"].implode()).fill_null(False)
    matched = matched_to_stored(signals.filter(is_met), stored, Identifier(db.workspace.secret))
    return pl.concat([signals.filter(~is_met), matched])


def _leave_out_erased(db: Writer, batch: Prepared) -> None:
    erasures = db.select(facts.ERASURES).frame()
    if erasures.is_empty():
        return
    for kind, frame in [*batch.records.items(), ("quarantined", batch.quarantined)]:
        happened = (
            pl.col("occurred_at") if "occurred_at" in frame.columns else pl.lit(None, erasures["until"].dtype)
        )
        untils = [
            pl.col(name).replace_strict(erasures["token"], erasures["until"], default=None)
            for name in ("user_id", "record_id", "trial_id")
            if name in frame.columns
        ]
        is_erased = pl.any_horizontal(
            until.is_not_null() & (happened <= until).fill_null(True) for until in untils
        )
        erased = frame.filter(is_erased).select("line", reason=pl.lit("the person was erased"))
        batch.ignored = pl.concat([batch.ignored, erased])
        if kind == "quarantined":
            batch.quarantined = frame.filter(~is_erased)
        else:
            batch.records[kind] = frame.filter(~is_erased)


def _describe(load: Load, batch: Prepared, preview: bool) -> None:
    load.source = batch.source
    load.labels = batch.labels | load.labels
    load.columns = list(dict.fromkeys([*load.columns, *batch.columns]))
    load.notes = list(dict.fromkeys([*load.notes, *batch.notes]))
    refusals = batch.quarantined.select("line", "reason").unique(maintain_order=True)
    load.refusals += refusals.head(_SHOWN - len(load.refusals)).to_dicts()
    for kind, frame in batch.records.items():
        if "is_unlinked" in frame.columns:
            agents = frame.filter(~pl.col("is_unlinked").fill_null(False))["agent"]
        else:
            agents = frame.get_column("agent", default=pl.Series(dtype=pl.String))
        load.agents = sorted({*load.agents, *agents.unique()})
        times = [frame[name].max() for name in ("occurred_at", "run_at") if name in frame.columns]
        load.newest_at = max(
            (time for time in (load.newest_at, *times) if isinstance(time, datetime)), default=None
        )
        if preview and kind != "runs" and not load.preview:
            load.preview = (
                frame.select(name for name in _PREVIEWED if name in frame.columns).head(_SHOWN).to_dicts()
            )
