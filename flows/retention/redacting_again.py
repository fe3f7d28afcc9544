"""Applies a newer edition of redaction, or changed settings, to all that is stored. Ids and decisions stay."""

import json
import shutil
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from hashlib import sha256
from pathlib import Path

import polars as pl

from failtrail.flows.ingest.merging import add_context
from failtrail.flows.ingest.redacting import redactor_for
from failtrail.flows.patterns.records import exemplar_texts, update_titles
from failtrail.flows.patterns.vectors import keep_vectors_of
from failtrail.flows.regression.candidates import save, stored
from failtrail.flows.regression.exporting import RUNS_FOLDER, leave_drafts, remove_files
from failtrail.flows.reviews import waiting
from failtrail.model.files import write_atomically
from failtrail.model.regression import TYPED
from failtrail.model.schema import Column, Table
from failtrail.model.settings.operation import REDACTION_EDITION
from failtrail.model.tables import all_tables, facts
from failtrail.model.tables.candidates import CANDIDATES
from failtrail.model.tables.patterns import EXEMPLARS, MEMBERS, PATTERNS
from failtrail.model.tables.privacy import REDACTION
from failtrail.model.tables.trials import TRIALS
from failtrail.model.workspace import Workspace
from failtrail.transforms.ingest.redact.cells import IS_PROSE, Cells
from failtrail.transforms.ingest.redact.copies import Quotations, cleaned_file
from failtrail.transforms.ingest.redact.values import where
from failtrail.transforms.patterns.texts import subject_words, text_ids
from failtrail.transforms.patterns.titles import is_drawn_from
from failtrail.warehouse import Writer, records, writing
from failtrail.warehouse.backups import outdate_backups
from failtrail.warehouse.copies import ask_for_rewrite

# Conversations come first, so that the names in them are known for their signals.
_PRODUCTION = (facts.CONVERSATION_RECORDS, facts.SIGNAL_RECORDS, facts.QUARANTINE)
_EVALS = (facts.RESULT_RECORDS, facts.CASE_RECORDS, facts.RUN_RECORDS)
_TYPED = (facts.DECISIONS, facts.REVIEW_RECORDS)
_MADE_AGAIN = (facts.SIGNAL_CONTEXT, TRIALS, PATTERNS, EXEMPLARS)
_DOCUMENTS = (".md", ".html", ".docx", ".xlsx")

Change = Callable[[pl.DataFrame, list[Column]], pl.DataFrame]


def redact_again(workspace: Workspace, as_of: datetime | None = None, *, for_settings: bool = True) -> bool:
    """Whether anything was removed. Files go first: once the records are clean, nothing says what they quoted."""
    own = workspace.settings.privacy.model_dump_json(exclude={"retention_days"}, exclude_defaults=True)
    wanted = {
        "edition": REDACTION_EDITION,
        "settings": None if own == "{}" else sha256(own.encode()).hexdigest()[:16],
    }
    with writing(workspace) as db:
        [done] = db.select(REDACTION).rows()
        is_due = done["edition"] < REDACTION_EDITION or (for_settings and done != wanted)
        has_changed = is_due and _Pass(db).run()
        if is_due:
            db.replace(REDACTION, [wanted])
        if has_changed:
            ask_for_rewrite(workspace)
            outdate_backups(workspace)
    return has_changed


class _Pass:
    def __init__(self, db: Writer) -> None:
        self.db = db
        self.redactor = redactor_for(db.workspace)
        self.has_changed = False
        self.renamed: dict[str, str] = {}

    def run(self) -> bool:
        db = self.db
        for table in (*_PRODUCTION, *_EVALS):
            redact = self.redactor.evals if table in _EVALS else self.redactor.frame
            changed = self._rewrite(table, partial(self._records, redact), list(table.columns))
            if table is facts.RESULT_RECORDS:
                records.rebuild_trials(db, changed["run_id"])
        for table in all_tables().values() if self.renamed else ():
            self._rewrite(table, self._renaming, list(table.columns))
        add_context(db)
        self.redactor.marker.removed |= self.redactor.file_names(db.select(facts.LOADS).distinct("name"))
        self._note_quotations()
        for table in _TYPED:
            self._rewrite(table, self._typed, list(table.columns))
        cases = stored(db, db.select(CANDIDATES).distinct("candidate_id"))
        handled = (*_PRODUCTION, *_EVALS, *_TYPED, *_MADE_AGAIN, CANDIDATES)
        for table in all_tables().values():
            if table not in handled:
                self._rewrite(table, self._quoting)
        reworded = self._rewrite(CANDIDATES, self._quoting)["candidate_id"].to_list()
        save(db, stored(db, reworded))
        self._patterns()
        documents = {path: self._cleaned(path) for path in self._documents()}
        if reworded:
            remove_files(db.workspace, [case for case in cases if case.candidate_id in reworded], [])
            leave_drafts(db)
        for path, content in documents.items():
            # A review spreadsheet is put back, since someone may be filling it in.
            if not path.exists() or content != path.read_bytes():
                write_atomically(path, content)
        shutil.rmtree(db.workspace.candidates / RUNS_FOLDER, ignore_errors=True)
        waiting.save_again(db.workspace)
        return self.has_changed

    def _note_quotations(self) -> None:
        names = self.redactor.names
        self.quotations = Quotations(
            self.redactor.marker.removed, names.words.is_ordinary if names else str.isalpha
        )

    def _rewrite(self, table: Table, change: Change, columns: list[Column] | None = None) -> pl.DataFrame:
        """Gives the changed rows' ids. Without `columns`, those that are declared personal are changed."""
        columns = list(filter(_holds_text, table.columns)) if columns is None else columns
        ids = [name for name in table.names if name.endswith("_id")]
        changed = [table.frame().select(ids)]
        for part in self.db.select(table).distinct("_part") if columns else ():
            before = self.db.select(table, _part=part).frame(*table.names)
            after = change(before, columns)
            differs = pl.select(
                pl.any_horizontal(after[c.name].ne_missing(before[c.name]) for c in columns)
            ).to_series()
            if not differs.any():
                continue
            self.has_changed = True
            before, after = before.filter(differs), after.filter(differs)
            changed.append(after.select(ids))
            if table.key and before.select(table.key).equals(after.select(table.key)):
                self.db.update(table, after)
            else:
                self.db.delete(table, before)
                self.db.insert(table, after)
        return pl.concat(changed)

    def _records(self, redact: Change, rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
        """An id stays as it is, unless it is a sentence, as where a case is named by its question."""
        cells = Cells(rows, columns)
        both = cells.table.with_columns(new=Cells(redact(rows, columns), columns).table["text"])
        both = both.with_columns(new=pl.when(IS_PROSE).then("new").otherwise("text"))
        self.renamed |= dict(
            both.filter(~pl.col("is_personal"), pl.col("new") != pl.col("text")).select("text", "new").rows()
        )
        return cells.rebuilt(both["new"])

    def _renaming(self, rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
        cells = Cells(rows, columns)
        spellings = (
            str,
            lambda text: json.dumps(text)[1:-1],
            lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
        )
        longest_first = sorted(self.renamed, key=len, reverse=True)
        renamed = {spelt(old): spelt(self.renamed[old]) for old in longest_first for spelt in spellings}
        return cells.rebuilt(cells.table["text"].str.replace_many(renamed, leftmost=True))

    def _clean(self, texts: pl.Series) -> pl.Series:
        return self.quotations.removed_from(self.redactor.remarks(texts))

    def _quoting(self, rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
        cells = Cells(self.redactor.evals(rows, columns), columns)
        return cells.rebuilt(
            where(cells.table["text"], cells.table["is_personal"], self.quotations.removed_from)
        )

    def _typed(self, rows: pl.DataFrame, columns: list[Column]) -> pl.DataFrame:
        """A decision's other values are statuses, versions and owners, and stand as they were decided."""
        is_typed = rows["field"].is_in(TYPED)
        rows = rows.with_columns(
            self.redactor.texts(rows["reason"]), where(rows["value"], is_typed, self.redactor.texts)
        )
        values = (
            where(rows[name], is_typed, self._clean) for name in ("value", "was") if name in rows.columns
        )
        return rows.with_columns(self._clean(rows["reason"]), *values)

    def _patterns(self) -> None:
        """A subject that quoted a removed value is worded anew, and so are its quotations in reports."""
        db = self.db
        patterns = db.select(PATTERNS).frame().drop_nulls("subject")
        agents = patterns["agent"].unique().sort()
        before = {key: texts for agent in agents for key, texts in exemplar_texts(db, agent).items()}
        exemplars = db.select(EXEMPLARS).frame("item_id", "text_id", "text")
        cleaned = exemplars.with_columns(new=self._clean(exemplars["text"])).filter(
            pl.col("new") != pl.col("text")
        )
        cleaned = cleaned.with_columns(text=subject_words(pl.col("new")).fill_null(""))
        cleaned = cleaned.with_columns(new_id=text_ids(cleaned["text"]))
        db.update(EXEMPLARS, cleaned.select("item_id", "text", text_id="new_id"))
        members = db.select(MEMBERS, text_id=cleaned["text_id"]).frame("item_id", "text_id")
        db.update(
            MEMBERS,
            members.join(cleaned.select("text_id", "new_id"), on="text_id").select(
                "item_id", text_id="new_id"
            ),
        )
        if self.has_changed:
            keep_vectors_of(db, db.select(EXEMPLARS).frame("text")["text"])

        after = {key: texts for agent in agents for key, texts in exemplar_texts(db, agent).items()}
        quoting = {
            key: subject
            for (key, subject), clean in zip(
                patterns.select("pattern_id", "subject").rows(), self._clean(patterns["subject"]), strict=True
            )
            if clean != subject
            or (
                is_drawn_from(subject, before.get(key, [])) and not is_drawn_from(subject, after.get(key, []))
            )
        }
        db.update(PATTERNS, [{"pattern_id": key, "subject": None} for key in quoting])
        for agent in agents if quoting else ():
            self.has_changed = True
            update_titles(db, agent)
        for subject in quoting.values():
            self.redactor.marker.mark("SUBJECT", subject, subject)
        self._note_quotations()

    def _documents(self) -> Iterator[Path]:
        workspace = self.db.workspace
        issued = [
            workspace.root / name
            for report in self.db.select("store.reports").rows()
            for name in report["files"]
        ]
        yield from {path for path in issued if path.is_file()} | {
            path
            for folder in (workspace.reports, workspace.candidates)
            for path in folder.rglob("*")
            if path.suffix in _DOCUMENTS
            and not path.name.startswith("~$")
            and not path.is_relative_to(workspace.candidates / RUNS_FOLDER)
        }

    def _cleaned(self, path: Path) -> bytes:
        return cleaned_file(path.read_bytes(), path.suffix, self._clean)


def _holds_text(column: Column) -> bool:
    return column.personal or (not isinstance(column.type, str) and any(map(_holds_text, column.type)))
