"""Changes to stored tables. Each notes the partitions that it touched, so that only those are published."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeAlias

from failtrail.model.schema import Table
from failtrail.model.tables.facts import DECISIONS
from failtrail.warehouse.reader import Reader, literal

if TYPE_CHECKING:
    import polars as pl

Rows: TypeAlias = "pl.DataFrame | Iterable[Mapping[str, Any]]"

# New rows begin a new partition unless the last is small, so a night publishes little more than its own rows.
PARTITION_ROWS = 50_000
_ENOUGH_ROWS = 1000


class Writer(Reader):
    step_id: int | None = None

    @contextmanager
    def step(self) -> Iterator[int]:
        """Rows added in this block carry one `step_id`, and are undone together."""
        self.step_id = self.next_id(DECISIONS)
        try:
            yield self.step_id
        finally:
            self.step_id = None

    def insert(self, table: Table, rows: Rows) -> None:
        frame = _typed(table, rows)
        if frame.is_empty():
            return
        import polars as pl

        if "step_id" in table.names and "step_id" not in frame.columns:
            frame = frame.with_columns(step_id=pl.lit(self.step_id, pl.Int64))
        first = self.value(
            f"SELECT coalesce(max(_part), 0) + (count(*) >= {_ENOUGH_ROWS})::INTEGER FROM store.{table.name} "
            f"WHERE _part = (SELECT max(_part) FROM store.{table.name})"
        )
        placed = frame.with_columns(_part=first + pl.int_range(pl.len()) // PARTITION_ROWS)
        self.value(f"INSERT INTO store.{table.name} BY NAME FROM _given", _given=placed)
        last = first + (frame.height - 1) // PARTITION_ROWS
        self._touch(table, f"SELECT range AS _part FROM range({first}, {last + 1})")

    def update(self, table: Table, rows: Rows, *, by: Sequence[str] = ()) -> None:
        """Set the given columns on the rows with the same key, or the same values of `by`."""
        key = list(by or table.key)
        frame = _typed(table, rows)
        changing = [name for name in frame.columns if name not in key]
        if frame.is_empty() or not changing:
            return
        frame = frame.unique(key, keep="last", maintain_order=True)
        differs = f"{_same(key)} AND NOT ({_same(changing)})"
        if self._touch(table, f"SELECT _part FROM store.{table.name} stored, _given WHERE {differs}", frame):
            settings = ", ".join(f'"{name}" = _given."{name}"' for name in changing)
            self.value(
                f"UPDATE store.{table.name} stored SET {settings} FROM _given WHERE {differs}", _given=frame
            )

    def upsert(self, table: Table, rows: Rows) -> None:
        frame = _typed(table, rows)
        if frame.is_empty():
            return
        key = list(table.key)
        frame = frame.unique(key, keep="last", maintain_order=True)
        known = self.frame(
            f"SELECT {_listed(key)} FROM store.{table.name} stored SEMI JOIN _given ON {_same(key)}",
            _given=frame.select(key),
        )
        self.update(table, frame.join(known, on=key, how="semi", nulls_equal=True))
        self.insert(table, frame.join(known, on=key, how="anti", nulls_equal=True, maintain_order="left"))

    def delete(self, table: Table, rows: Rows) -> None:
        """Delete the rows that equal one of these in all of its columns."""
        frame = _typed(table, rows)
        if frame.is_empty():
            return
        matching = f"store.{table.name} stored WHERE EXISTS (FROM _given WHERE {_same(frame.columns)})"
        if self._touch(table, f"SELECT _part FROM {matching}", frame):
            self.value(f"DELETE FROM {matching}", _given=frame)

    def replace(self, table: Table, rows: Rows, /, **scope: Any) -> None:
        """Make the rows with the values in `scope` (all rows, without one) equal to these."""
        frame = table.conform(_typed(table, rows)) if len(rows := _sized(rows)) else table.frame()
        within = " AND ".join(f'"{name}" IS NOT DISTINCT FROM ${name}' for name in scope) or "true"
        stored = f"SELECT {_listed(table.names)} FROM store.{table.name} WHERE {within}"
        difference = f"(({stored}) EXCEPT ALL (FROM _given)) UNION ALL ((FROM _given) EXCEPT ALL ({stored}))"
        if not self.value(f"SELECT EXISTS ({difference})", _given=frame, **scope):
            return
        self._touch(table, f"SELECT _part FROM store.{table.name} WHERE {within}", **scope)
        self.value(f"DELETE FROM store.{table.name} WHERE {within}", **scope)
        self.insert(table, frame)

    def decide(
        self,
        subject: str,
        subject_id: str,
        field: str,
        value: str | None,
        *,
        actor: str,
        reason: str | None = None,
    ) -> None:
        """Record a person's decision. A later one on the same field outranks it, but never replaces it."""
        decision = {"subject": subject, "subject_id": subject_id, "field": field, "value": value}
        number = self.next_id(DECISIONS)
        context = {"decision_id": number, "actor": actor, "reason": reason, "decided_at": datetime.now(UTC)}
        self.insert(DECISIONS, [decision | context])

    def next_id(self, table: Table) -> int:
        return int(self.select(table).max(table.key[0]) or 0) + 1

    def commit(self) -> None:
        """Keep what is done so far, whatever follows."""
        self.connection.commit().begin()

    def rollback(self) -> None:
        self.connection.rollback().begin()

    def _touch(self, table: Table, parts: str, given: pl.DataFrame | None = None, /, **params: Any) -> bool:
        noting = f"INSERT INTO store.unpublished SELECT DISTINCT {literal(table.name)}, _part FROM ({parts})"
        return bool(self.value(noting, _given=given, **params))


def _sized(rows: Rows) -> pl.DataFrame | list[Mapping[str, Any]]:
    import polars as pl

    return rows if isinstance(rows, pl.DataFrame) else list(rows)


def _typed(table: Table, rows: Rows) -> pl.DataFrame:
    """The table's columns that these rows have, with their declared types."""
    given = _sized(rows)
    if isinstance(given, list):
        return table.frame(given).select(name for name in table.names if any(name in row for row in given))
    names = [name for name in table.names if name in given.columns]
    return given.select(names).cast({name: table.schema[name] for name in names})


def _same(names: Sequence[str]) -> str:
    return " AND ".join(f'stored."{name}" IS NOT DISTINCT FROM _given."{name}"' for name in names)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
