"""What all findings share: how sure a sign must be, and which of the signs in one message stands."""

import polars as pl

from failtrail.model.findings import Sign
from failtrail.model.hashing import keyed_hash
from failtrail.model.symptoms import Cause

# The chance from which a head is believed: of a reply, and of what a user says.
REPLY_SURE, USER_SURE = 0.7, 0.7
# The same where the rest of the conversation speaks against it.
VERY_SURE, BEYOND_DOUBT = 0.95, 0.98
# The chance that will do where something else points the same way, and the least that means anything.
MAY_BE, HINT = 0.3, 0.05
# A sentence that is like no example spreads its chances over all kinds, and so names none.
_NAMED, _NAMED_ANGER = 0.38, 0.5
# Cosines of a reply with its question: below the first it is about something else, and from the second it is not.
ON_SUBJECT, RELATED = 0.2, 0.3
# The cosine of two wordings of one question.
SAME_QUESTION = 0.7
EVIDENCE_CHARACTERS = 160
SEEN = pl.Schema(
    {"item_id": pl.String(), "position": pl.Int64(), "sign": pl.String(), "evidence": pl.String()}
    # `detail` tells one cause of a kind from another, as an error's message does.
    | {"confidence": pl.Float64(), "detail": pl.String()}
)


def seen_in(rows: pl.DataFrame, sign: Sign, evidence: pl.Expr, confidence: pl.Expr | float) -> pl.DataFrame:
    """A row for each reply on which `evidence` is not null."""
    found = rows.select(
        "item_id",
        "position",
        sign=pl.lit(sign.code),
        evidence=evidence,
        confidence=confidence,
        detail="code" if sign is Sign.ERROR_CODE else None,
    )
    return found.drop_nulls("evidence").cast(SEEN)


def likeliest(
    rows: pl.DataFrame, prefix: str, signs: dict[str, Sign], enough: float | pl.Expr, when: pl.Expr
) -> list[pl.DataFrame]:
    """Kinds that are alike share a sentence's chances, so their sum decides, and the largest names it."""
    best, total = pl.max_horizontal(f"{prefix}_{kind}" for kind in signs), pl.col(f"{prefix}_fault")
    return [
        seen_in(
            rows,
            sign,
            pl.when(
                when,
                total >= enough,
                pl.col(f"{prefix}_{kind}") == best,
                best >= (_NAMED_ANGER if sign is Sign.ANGER else _NAMED),
            ).then(f"{prefix}_{kind}_in"),
            total,
        )
        for kind, sign in signs.items()
    ]


def settle(seen: pl.DataFrame, replies: pl.DataFrame) -> pl.DataFrame:
    """Rows for store.findings: of the signs in one message, the most telling fault and reaction."""
    signs = pl.DataFrame(
        [(one.code, one.rank, one.is_reaction, one.symptom.value, one.cause.value) for one in Sign],
        ["sign", "rank", "is_reaction", "symptom", "cause"],
        orient="row",
    )
    asked = replies.select("item_id", "position", question="request", turn="turn").sort("position")
    rows = (
        seen.join(signs, "sign")
        .sort("position")
        .join_asof(asked, on="position", by="item_id", strategy="forward", check_sortedness=False)
    )
    # Owning up to a failed tool is not a second fault.
    follows_failure = (pl.col("sign") == Sign.TOOL_ERROR.code).any().over("item_id", "turn")
    owns_up = pl.col("sign").is_in([Sign.ERROR.code, Sign.NO_ANSWER.code, Sign.REFUSAL.code, Sign.LOOP.code])
    rows = (
        rows.filter(~(follows_failure & owns_up))
        .sort("item_id", "position", "rank", "confidence", descending=[False, False, False, True])
        .unique(["item_id", "position", "is_reaction"], keep="first", maintain_order=True)
    )
    # A cause outlives its members' text, so it holds a hash in place of a tool's words.
    digest = keyed_hash(rows["detail"].str.to_lowercase(), "")
    detail = pl.when(pl.col("cause") == Cause.TOOL.value).then(digest).otherwise("detail")
    return rows.with_columns(
        finding_id=keyed_hash(
            rows.select(pl.format("{} {} {}", "item_id", "position", "sign")).to_series(), ""
        ),
        cause=pl.concat_str("cause", detail, separator=":", ignore_nulls=True),
        evidence=pl.col("evidence")
        .str.replace_all(r"\s*\n\s*", " ")
        .str.strip_chars()
        .str.head(EVIDENCE_CHARACTERS),
        question=pl.col("question").str.head(1000),
        confidence=pl.col("confidence").round(2),
        is_excused=False,
        lessons_seen=0,
    ).drop("detail", "turn")
