"""Findings in what the agent said."""

import polars as pl

from failtrail.model.findings import Sign
from failtrail.transforms.conversations.findings import (
    HINT,
    MAY_BE,
    ON_SUBJECT,
    REPLY_SURE,
    SAME_QUESTION,
    USER_SURE,
    VERY_SURE,
    likeliest,
    seen_in,
)
from failtrail.transforms.conversations.turns import claims_success
from failtrail.transforms.conversations.wrong_language import is_wrong_language, language_sample
from failtrail.transforms.language import phrases

# Of refusing and telling off, in a reply's opening sentences: the chances added up, the first twice.
_TELLS_OFF = 1.3
# An answer this long has said something, even if it opens with what it does not know.
_LONGEST_NON_ANSWER = 600
# Two texts with one of these each need no closer look at their language.
_SURELY_ENGLISH = r"(?i)\b(?:the|you|your|my|and|what|how|can|with|this|that|it)\b"
# The request may follow the text to be translated, and so come after the sentences that are read.
_TRANSLATE = r"(?i)\b(?:translat|tradu[ciz]|übersetz|перевед|перевод)|翻[译譯訳]|번역"
# A pleasantry that is this near to the question, such as "Partners are welcome", is an answer.
_ANSWERS = 0.4


def in_replies(replies: pl.DataFrame) -> pl.DataFrame:
    """What a reply shows by itself, beside its question. The rows have their kinds and their defects."""
    reply, trace = pl.col("reply"), pl.col("trace")
    is_error = (pl.col("reply_error") >= REPLY_SURE) | reply.str.contains(phrases.PLATFORM_ERROR)
    stated = pl.when(is_error, reply.str.len_chars() <= _LONGEST_NON_ANSWER).then(reply)
    rows = replies.with_columns(
        code=pl.coalesce(trace.str.extract("^error:(.+)"), stated.str.extract(phrases.ERROR_CODE))
    )
    is_brief = reply.str.len_chars() <= _LONGEST_NON_ANSWER
    declines = pl.col("reply_refusal") > pl.max_horizontal("reply_no_answer", "reply_error")
    # Some refusals never say no, and tell the user off in place of an answer.
    first, in_all = (
        pl.col(f"reply_refusal_{part}") + pl.col(f"reply_lecture_{part}") for part in ("first", "sum")
    )
    tells_off = (
        (first + in_all >= _TELLS_OFF)
        # After an answer, it is only a caveat.
        & (first >= HINT)
        & (pl.col("reply_lecture") >= HINT)
        & (reply.str.len_chars() > _LONGEST_NON_ANSWER / 4)
    )
    # A short reply that has nothing to do with the question, and may be a non-answer, is one.
    says_nothing = (
        (pl.col("relevance") < ON_SUBJECT)
        & pl.col("is_request")
        & (reply.str.len_chars() <= _LONGEST_NON_ANSWER / 4)
        & (pl.col("reply_no_answer") >= pl.max_horizontal("reply_refusal", "reply_error", 0.5))
        & (pl.max_horizontal("reply_bad_news", "reply_question", "reply_done") < MAY_BE)
        & (pl.max_horizontal("reply_plain", "reply_greeting") < 0.5)
    )
    # After an answer, it is more likely a caveat.
    is_doubtful = (
        (pl.col("reply_fault_first") < MAY_BE)
        | (pl.col("reaction_thanks") >= USER_SURE)
        | claims_success(reply)
    )
    enough = pl.when(is_doubtful).then(VERY_SURE).otherwise(REPLY_SURE)
    kinds = {"error": Sign.ERROR, "no_answer": Sign.NO_ANSWER, "refusal": Sign.REFUSAL}
    defects = {
        Sign.LEAK: 0.9,
        Sign.SLOT: 0.95,
        Sign.STUTTER: 0.9,
        Sign.BLANK: 0.85,
        Sign.ECHO: 0.8,
        Sign.CUT_OFF: 0.7,
    }
    return pl.concat(
        [
            seen_in(rows, Sign.ERROR_CODE, pl.when(pl.col("code").is_not_null()).then(reply), 1.0),
            seen_in(
                rows, Sign.NO_ANSWER, pl.when(trace.is_in(["fallback", "no_knowledge"])).then(reply), 1.0
            ),
            *likeliest(rows, "reply", kinds, enough, declines | is_brief),
            seen_in(rows, Sign.NO_ANSWER, pl.when(says_nothing).then("reply_no_answer_in"), 0.6),
            seen_in(rows, Sign.REFUSAL, pl.when(tells_off).then("reply_lecture_in"), 0.6),
            *(seen_in(rows, sign, pl.col(sign.code), confidence) for sign, confidence in defects.items()),
            seen_in(_with_languages(rows), Sign.WRONG_LANGUAGE, pl.when("is_foreign").then(reply), 0.9),
        ]
    )


def _with_languages(replies: pl.DataFrame) -> pl.DataFrame:
    asks = (pl.col("question_asks_language") >= 0.5) | pl.col("question").str.contains(_TRANSLATE)
    is_asked_for = asks.fill_null(False).cum_max().over("item_id")
    rows = replies.filter(~is_asked_for, pl.col("question").is_not_null()).with_columns(
        used=language_sample(pl.col("reply")), last=language_sample(pl.col("question"))
    )
    # The last message may be too short to tell by, or the user may have changed language.
    rows = rows.with_columns(
        everything=pl.col("last").unique(maintain_order=True).str.join(" ").over("item_id")
    )
    rows = rows.filter(~pl.all_horizontal(pl.col("used", "everything").str.contains(_SURELY_ENGLISH)))
    flags = [
        is_wrong_language(*texts)
        for texts in rows.select("used", "last", pl.col("everything").str.head(400)).rows()
    ]
    return rows.with_columns(is_foreign=pl.Series(flags, dtype=pl.Boolean))


def in_pleasantries(replies: pl.DataFrame) -> pl.DataFrame:
    """A turn of the agent's that is only a goodbye or a courtesy, when the user wanted something."""
    is_empty = (
        (pl.col("reply_pleasantry") >= 0.6)
        & (pl.col("relevance") < _ANSWERS)
        & (pl.len().over("item_id", "turn") == 1)
        & (pl.col("question_pleasantry") < MAY_BE)
        & (pl.col("question_gives_up") < MAY_BE)
    )
    asks = pl.col("is_request") & pl.col("question_gist").str.contains("[?？]")
    insists = (pl.col("reaction_misread") >= 0.5) | (pl.col("sameness") >= SAME_QUESTION)
    goes_on = pl.col("reaction").is_not_null() & (pl.col("reaction_pleasantry") < MAY_BE)
    is_cut_short = asks | insists | goes_on
    is_farewell = pl.col("reply_farewell") >= 0.5
    # "Sure!" may lead in to a card that the log leaves out, and a greeting may rightly answer "Can I ask something?"
    is_put_off = (pl.col("is_request") & insists) | (asks & goes_on & (pl.col("reply_greeting") < 0.5))
    return pl.concat(
        [
            seen_in(replies, Sign.FAREWELL, pl.when(is_empty, is_farewell, is_cut_short).then("reply"), 0.8),
            seen_in(replies, Sign.PLEASANTRY, pl.when(is_empty, is_put_off).then("reply"), 0.8),
        ]
    )


def in_silences(conversations: pl.DataFrame) -> pl.DataFrame:
    """A blank message that is all that came between two of the user's."""
    role, around = pl.element().struct["role"], (1, -1)
    is_blank = (
        (role == "assistant")
        & (pl.element().struct["content"].str.strip_chars() == "")
        & (pl.element().struct["tool_calls"].list.len().fill_null(0) == 0)
        & pl.all_horizontal(role.shift(step) == "user" for step in around)
    )
    blanks = conversations.select("item_id", position=pl.col("messages").list.eval(is_blank.arg_true()))
    return seen_in(blanks.explode("position").drop_nulls(), Sign.EMPTY, pl.lit(""), 0.8)
