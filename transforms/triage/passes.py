"""Which passing trials look wrong."""

import re
from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from failtrail.model.triage import Difference
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.language.tokens import parse
from failtrail.transforms.patterns.declines import STOCK_REPLY_CHARACTERS, declines_in, expectations_in
from failtrail.transforms.triage.alternatives import alternatives_in
from failtrail.transforms.triage.doubts import difference

# An expected answer that is a rubric, code or a question back says how to answer, and not what the facts are.
_IS_NO_ANSWER = re.compile(
    r"(?i)\b(?:agent|assistant|bot|answer|response|reply) (?:should|must)\b|^\W*(?:should|must|ask)\b|^\s*[\[{]|```"
    r"|[?？]\s*$|^(?:应该?|需要?)(?:回答|说明|询问|告知|提示)"
)


def doubts_of(passes: pl.DataFrame, listener: Listener) -> Iterator[Difference | None]:
    """For each row of the query `triage/passes`."""
    reply = pl.col("actual")
    whole = pl.when(pl.col("replies").str.contains(reply, literal=True)).then("replies").otherwise(reply)
    doubts: dict[int, Difference | None] = {}
    for row, (question, expected, alternatives, last, said) in enumerate(
        passes.select("input", "expected", "alternatives", reply, whole).iter_rows()
    ):
        if said == expected or not parse(expected).content or _IS_NO_ANSWER.search(expected):
            continue
        doubt = _doubt(question, tuple(alternatives_in(expected, alternatives)), said)
        if doubt or _may_be_fallback(last, expected):
            doubts[row] = doubt
    # Only these few are listened to, so that a gate stays quick.
    if doubts:
        suspects = passes[list(doubts)]
        wanted = expectations_in(suspects["expected"], listener)
        is_excused = wanted["expects_refusal"] | wanted["expects_fallback"]
        is_fallback = declines_in(suspects["actual"], listener)["is_fallback"]
        doubts = {
            row: Difference("fallback") if falls_back else doubts[row]
            for row, excused, falls_back in zip(doubts, is_excused, is_fallback, strict=True)
            if not excused
        }
    return map(doubts.get, range(len(passes)))


def _may_be_fallback(reply: str, expected: str) -> bool:
    """It is short, and has little of the expected answer."""
    wanted = parse(expected).keys
    return len(reply) <= STOCK_REPLY_CHARACTERS and 2 * len(wanted & parse(reply).keys) <= len(wanted)


# Repeated runs give the same replies.
_doubt = lru_cache(maxsize=4096)(difference)
