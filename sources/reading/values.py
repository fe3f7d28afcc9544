"""Numbers, booleans and keywords as people spell them. Each function takes a column of text."""

import re
from collections.abc import Mapping

import polars as pl

from failtrail.model.enums import Evidence, Kind, Outcome
from failtrail.sources.reading.tables import header_key

# What spreadsheets and scripts write where there is no value.
NOTHING = r"(?i)^(|-+|–|—|n/?a|nan|nat|null|none|#n/a|#[a-z/0]+[!?])$"
# A mark and the most that it could have been, as in 3/4. A leading zero is a date's.
OUT_OF = r"^((?:0|[1-9][0-9]*)(?:[.,][0-9]+)?) ?/ ?([1-9][0-9]{0,2})$"


def spellings(words: Mapping[str, str]) -> dict[str, str]:
    """From {word: "other spellings, separated by commas"} to what `keywords` takes."""
    return {spelling: word for word, others in words.items() for spelling in (word, *others.split(", "))}


KINDS = spellings(
    {
        Kind.THUMBS_DOWN: "thumb down, dislike, down, downvote, negative, unhelpful, not helpful, 👎, 点踩",
        Kind.THUMBS_UP: "thumb up, like, up, upvote, positive, helpful, 👍, 点赞",
        Kind.ESCALATION: "escalate, escalated, hand-off, handed off, handover, transferred, 转人工",
        Kind.OVERRIDE: "manual override, overridden, correction",
        Kind.TICKET: "support ticket, 工单",
        Kind.COMMENT: "user comment, 评论",
    }
)
OUTCOMES = spellings(
    {
        Outcome.PASS: "passed, success, succeeded, ok, true, yes, 1, ✅, ✓, ✔, 通过",
        Outcome.FAIL: "failed, failure, false, no, 0, ❌, ✗, ✘, 失败, 不通过, 未通过",
        Outcome.ERROR: "errored, invalid, timeout, timed out, 错误",
        Outcome.SKIPPED: "skip, not applicable, 跳过",
        Outcome.NO_EVIDENCE: "unverified",
    }
)
EVIDENCE = spellings(
    {Evidence.REPLY: "response", Evidence.TOOL_CALL: "tool, tool calls", Evidence.BACKEND: "state"}
)
BOOLEANS = spellings(
    {
        "true": "t, yes, y, 1, x, ✓, ✔, wahr, ja, vrai, oui, verdadero, sí, 是",
        "false": "f, no, n, 0, falsch, nein, faux, non, falso, 否",
    }
)


def keyword_key(text: str) -> str:
    """Case, spacing and punctuation aside; a number keeps its sign, stars their count, and a symbol itself."""
    try:
        return repr(float(text.replace(",", ".")))
    except ValueError:
        return header_key(text) or "".join(re.findall("[★⭐]", text)) or text.strip()[:1]


def keywords(values: pl.Series, words: Mapping[str, str]) -> pl.Series:
    """Each value that spells one of the keys becomes that key's word; the others stay as they are."""
    known = {keyword_key(spelling): str(word) for spelling, word in words.items()}
    found = {value: known.get(keyword_key(value), value) for value in values.drop_nulls().unique()}
    return values if all(value == word for value, word in found.items()) else values.replace(found)


def booleans(values: pl.Series) -> pl.Series:
    truth = {"true": True, "false": False}
    return keywords(values, BOOLEANS).replace_strict(truth, default=None, return_dtype=pl.Boolean)


def numbers(values: pl.Series) -> pl.Series:
    """Null for what is no finite number, and for 1,234 unless its column shows what a comma means."""
    text = values.str.normalize("NFKC").str.replace_all(r"[\s'’%$€£¥]", "").str.replace("−", "-")
    if text.str.contains("/", literal=True).any():
        text = _without_scales(text)
    is_decimal = text.str.contains(r"^[-+]?([0-9]*|[0-9]{1,3}(\.[0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?$")
    is_grouped = text.str.contains(r"^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?$")
    has_commas = (is_decimal & ~is_grouped).any()
    has_points = (~is_decimal & text.str.contains(".", literal=True)).any()
    plain = (
        pl.when(is_decimal & (~is_grouped | (has_commas and not has_points)))
        .then(text.str.replace_all(".", "", literal=True).str.replace(",", "."))
        .when(is_grouped & (~is_decimal | (has_points and not has_commas)))
        .then(text.str.replace_all(",", ""))
        .otherwise(text)
        .cast(pl.Float64, strict=False)
    )
    return pl.select(pl.when(plain.is_finite()).then(plain).alias(values.name)).to_series()


def _without_scales(text: pl.Series) -> pl.Series:
    """Marks that are all on one usual scale stay marks, so 4/5 is 4. Others are shares, so 3/4 is 0.75."""
    mark = text.str.extract(OUT_OF, 1).str.replace(",", ".").cast(pl.Float64)
    most = text.str.extract(OUT_OF, 2).cast(pl.Float64)
    if most.drop_nulls().unique().to_list() in ([5], [10], [100]):
        return mark.cast(pl.String).fill_null(text)
    return pl.select(
        pl.when(mark <= most).then((mark / most).cast(pl.String)).otherwise(text).alias(text.name)
    ).to_series()


def integers(values: pl.Series) -> pl.Series:
    # Trial 2/3 is the second.
    found = numbers(values.str.replace(OUT_OF, "$1").str.replace_all(r",([0-9]{3})\b", "$1"))
    return pl.select(pl.when(found == found.round()).then(found.cast(pl.Int64, strict=False))).to_series()


def unread(text: pl.Series, parsed: pl.Series, problem: str) -> pl.Expr:
    """The problem, on each row whose text says something that could not be parsed."""
    is_lost = parsed.is_null() & text.is_not_null()
    if is_lost.any():
        is_lost &= ~text.str.contains(NOTHING)
    return pl.when(is_lost).then(pl.lit(problem))
