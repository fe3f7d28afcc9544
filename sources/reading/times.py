"""Dates and times in their usual spellings. Nothing is guessed: 03/04/2026 needs evidence or a setting."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings.files import DateOrder

_TIME = pl.Datetime("us", "UTC")
_SPELLING = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?<a>[0-9]{1,4}|\p{Latin}{3,})(?:st|nd|rd|th)?(?<mark>[-/.年]? ?)"
    r"(?<b>[0-9]{1,2}|\p{Latin}{3,})(?:st|nd|rd|th)?[-/.,月 ]{1,2}(?<c>[0-9]{1,4})日?"
    r"(?:(?:t|,? (?:at )?|)(?<early>上午|下午)? ?(?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{2}))"
    r"(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]+))?)? ?(?<half>[ap])?(?:\.?m\.?)?"
    r" ?(?<utc>z|utc|gmt)? ?(?:(?<sign>[-+])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?)?)?$"
)
# How month names begin in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_NAMES = (
    "jan jän ene gen|feb fév fev|mar mär mrz mrt maa|apr avr abr|may mai mag mei|jun juin giu|jul juil lug|"
    "aug aoû aou ago|sep set|oct okt out ott|nov|dec dez déc dic"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
# As C's ctime, JavaScript's Date, names of files, and Korean browsers write a time.
_RESPELLINGS = (
    (r"^[a-z]{3} ([a-z]{3} [0-9]+) ([0-9:]{8})( [-+][0-9]{4}| utc| gmt)? ([0-9]{4})$", "$1 $4 $2$3"),
    (r" \([^)]+\)$", ""),
    (
        r"^([0-9]{4})-?([0-9]{2})-?([0-9]{2})[_ t-]([0-9]{2})[-_.]?([0-9]{2})[-_.]?([0-9]{2})$",
        "$1-$2-$3 $4:$5:$6",
    ),
    (r"^([0-9]{4})\. ([0-9]+)\. ([0-9]+)\. 오전 (.+)$", "$1-$2-$3 $4 am"),
    (r"^([0-9]{4})\. ([0-9]+)\. ([0-9]+)\. 오후 (.+)$", "$1-$2-$3 $4 pm"),
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d:\d\d)")
# A year outside these is a program's way of writing no time, as 0001-01-01 is.
_FIRST_YEAR, _LAST_YEAR = 1970, 2200
_FIRST_SERIAL = 30_000
# Epoch times from 1973 on; each finer unit is a thousand times larger.
_EPOCH_FLOOR = 1e8
_EPOCH_UNITS = ((1e11, 1e6), (1e14, 1e3), (1e17, 1.0), (1e20, 1e-3))


@dataclass
class Clock:
    """Reads times as UTC. `zone` is for those that name none. What is not a time gives null."""

    zone: str = "UTC"
    order: DateOrder | None = None
    format: str | None = None
    order_setting: str = "files.date_order"
    # The order to take when neither a setting nor the dates themselves settle it.
    usual: DateOrder | None = None
    # The zone that the workspace first read such files in. Ids that rest on a time go on using it.
    id_zone: str | None = None

    def time(self, value: Any) -> datetime | None:
        """One value: text, or an epoch number in any unit."""
        found = self._one(value)
        return found if found and _FIRST_YEAR <= found.year <= _LAST_YEAR else None

    def _one(self, value: Any) -> datetime | None:
        if not value or not isinstance(value, str | int | float):
            return None
        if isinstance(value, str) and re.fullmatch(r"[0-9]{9,19}(\.[0-9]+)?", value):
            value = float(value)
        try:
            # A column of one costs milliseconds, so the two forms that JSON uses are read directly.
            if not isinstance(value, str) and value < _FIRST_SERIAL:
                return None
            if not isinstance(value, str) and value >= _EPOCH_FLOOR:
                scale = next(scale for ceiling, scale in _EPOCH_UNITS if value < ceiling)
                return datetime.fromtimestamp(value * scale / 1e6, UTC)
            if isinstance(value, str) and _ISO.match(value):
                moment = datetime.fromisoformat(value)
                return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(self.zone))).astimezone(
                    UTC
                )
        except (ValueError, OverflowError, OSError, StopIteration):
            pass
        found: datetime | None = self.times(pl.Series([str(value)]))[0]
        return found

    def times(self, values: pl.Series, lines: pl.Series | None = None) -> pl.Series:
        """A column of text. The order of day and month, once it shows, holds for later columns too."""
        if self.format:
            found = values.str.to_datetime(self.format, time_unit="us", strict=False)
            return found.cast(_TIME) if "z" in self.format.lower() else self._from_wall_clock(found)
        # Each reader takes what the quicker ones before it have left.
        found = _iso(values, "%Y-%m-%dT%H:%M:%SZ").dt.replace_time_zone("UTC")
        for read in (self._plain, self._with_offset, self._numbers, self._spelt):
            left = (found.is_null() & values.is_not_null()).arg_true()
            if len(left):
                found = found.scatter(
                    left, read(values.gather(left), None if lines is None else lines.gather(left))
                )
        return (
            pl.select(pl.when(found.dt.year().is_between(_FIRST_YEAR, _LAST_YEAR)).then(found))
            .to_series()
            .alias(values.name)
        )

    def _from_wall_clock(self, naive: pl.Series) -> pl.Series:
        def placed(times: pl.Series) -> pl.Series:
            zoned = times.dt.replace_time_zone(self.zone, ambiguous="earliest", non_existent="null")
            return zoned.dt.convert_time_zone("UTC")

        found = placed(naive)
        if found.null_count() == naive.null_count():
            return found
        # A time in the hour that the clocks skip.
        return found.zip_with(found.is_not_null(), placed(naive.dt.offset_by("1h")))

    def _plain(self, values: pl.Series, _: pl.Series | None) -> pl.Series:
        return self._from_wall_clock(_iso(values.str.replace("T", " ", literal=True), "%Y-%m-%d %H:%M:%S%.f"))

    def _with_offset(self, values: pl.Series, _: pl.Series | None) -> pl.Series:
        return _iso(values.str.replace(" ", "T", literal=True), "%Y-%m-%dT%H:%M:%S%.f%#z").cast(_TIME)

    def _numbers(self, values: pl.Series, _: pl.Series | None) -> pl.Series:
        """Epoch times, spreadsheet serial days, and 20260304."""
        number = values.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        epoch = pl.coalesce(
            pl.when(number.is_between(_EPOCH_FLOOR, ceiling, "left")).then(number * scale)
            for ceiling, scale in _EPOCH_UNITS
        )
        serial = pl.when(number.is_between(_FIRST_SERIAL, 80_000)).then(
            ((number - 25_569) * 86_400).round() * 1e6
        )
        compact = values.str.extract("^([0-9]{8})$").str.to_datetime("%Y%m%d", time_unit="us", strict=False)
        wall = pl.select(
            serial.cast(pl.Int64, strict=False).cast(pl.Datetime("us")).fill_null(compact)
        ).to_series()
        instant = epoch.round().cast(pl.Int64, strict=False).cast(_TIME)
        return pl.select(instant.fill_null(self._from_wall_clock(wall))).to_series()

    def _spelt(self, values: pl.Series, lines: pl.Series | None) -> pl.Series:
        text = values.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
        for spelling, usual in _RESPELLINGS:
            text = text.str.replace(spelling, usual)
        parts = text.str.extract_groups(_SPELLING).struct.unnest()
        a, b, c, hour = (pl.col(name).cast(pl.Int64, strict=False) for name in ("a", "b", "c", "hour"))
        is_year_first = (pl.col("a").str.len_chars() == 4) & a.is_not_null()
        is_open = ~is_year_first & a.is_not_null() & b.is_not_null() & (pl.col("c").str.len_chars() % 2 == 0)
        order = self._settle_order(
            parts.with_columns(a=a, b=b, line=lines).filter(parts.select(is_open).to_series())
        )
        is_month_first = a.is_null() | (is_open & (order == "month-first"))

        year = (
            pl.when(is_year_first).then(a).when(pl.col("c").str.len_chars() == 2).then(c + 2000).otherwise(c)
        )
        month = pl.when(is_month_first).then(_month("a")).otherwise(_month("b"))
        day = pl.when(is_year_first).then(c).when(is_month_first).then(b).otherwise(a)
        half = pl.coalesce("half", pl.col("early").replace({"上午": "a", "下午": "p"}))
        hour = (
            pl.when(half.is_null() | (hour > 12))
            .then(hour)
            .otherwise(hour % 12 + 12 * (half == "p").cast(int))
        )
        clock = (
            hour.fill_null(0),
            *(pl.col(name).fill_null("0") for name in ("minute", "second", "fraction")),
        )
        minutes = pl.col("hours").cast(pl.Int64) * 60 + pl.col("minutes").cast(pl.Int64).fill_null(0)
        offset = pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes)
        read = parts.select(
            naive=pl.format("{}-{}-{} {}:{}:{}.{}", year, month, day, *clock).str.to_datetime(
                "%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False
            ),
            offset=pl.coalesce(offset, pl.when(pl.col("utc").is_not_null()).then(0)),
        )
        stated = (pl.col("naive") - pl.duration(minutes="offset")).dt.replace_time_zone("UTC")
        return read.select(stated.fill_null(self._from_wall_clock(read["naive"]))).to_series()

    def _settle_order(self, dates: pl.DataFrame) -> DateOrder | None:
        a, b = dates["a"], dates["b"]
        if self.order or not (a != b).any():
            return self.order
        day_first, month_first = ((a > 12) & (b <= 12)).any(), ((b > 12) & (a <= 12)).any()
        if day_first != month_first:
            self.order = "day-first" if day_first else "month-first"
        elif not day_first and dates["mark"].str.starts_with(".").all():
            self.order = "day-first"
        elif not day_first and self.usual:
            return self.usual
        elif len(unclear := dates.filter((a != b) & (a <= 12) & (b <= 12))) or day_first:
            first = (unclear if len(unclear) else dates).row(0, named=True)
            where = f" on line {first['line']}" if first["line"] else ""
            cause = (
                "the file has dates in both orders" if day_first else "no other date in the file settles it"
            )
            raise UnreadableFile(
                f"The date {first['a']}/{first['b']}/{first['c']}{where} is ambiguous: {cause}. "
                f'Set {self.order_setting} to "day-first" or "month-first" in failtrail.toml.'
            )
        return self.order


def _month(part: str) -> pl.Expr:
    name = pl.col(part)
    by_name = (name.str.head(n).replace_strict(_MONTHS, default=None, return_dtype=pl.Int64) for n in (4, 3))
    return pl.coalesce(name.cast(pl.Int64, strict=False), *by_name)


def _iso(values: pl.Series, format: str) -> pl.Series:
    # %Y alone would take the 03 of 03-04-26 for a year.
    dated = pl.select(pl.when(values.str.contains("^[0-9]{4}-")).then(values)).to_series()
    return dated.str.to_datetime(format, time_unit="us", strict=False, cache=False)
