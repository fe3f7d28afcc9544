"""Whether a reply gives no answer, and whether a test case wants none, as the heads tell it."""

import polars as pl

from failtrail.transforms.conversations.exchanges import heard
from failtrail.transforms.conversations.findings import MAY_BE, REPLY_SURE, VERY_SURE
from failtrail.transforms.language import phrases
from failtrail.transforms.language.kinds import Listener, Speaker
from failtrail.transforms.language.wording import sentences

# A stock reply is short; a real answer may end by inviting the user to rephrase.
STOCK_REPLY_CHARACTERS = 200
# A reply that declines says so early.
_READ_CHARACTERS = 800
# In an expected answer, what the agent should do often comes after the reason for it.
_READ_SENTENCES = 10
# Less than a finding needs, since that accuses a reply which nobody has faulted.
_LIKELY = 0.6


def declines_in(replies: pl.Series, listener: Listener) -> pl.DataFrame:
    """A row of flags for each reply, all false for a missing one.

    `is_fallback`: it did not understand. `finds_nothing`: it has no answer. `refuses`: it will not give one.
    `declines` is either of those two, and `may_decline` says that its opening might be.
    `is_no_answer` is any of the three, or an error. `rules_out`: it says that something cannot be done.
    `hands_off`: it brings in a person.
    """
    reply = pl.col("reply")
    rows = replies.cast(pl.String).str.head(_READ_CHARACTERS).to_frame("reply")
    rows = rows.hstack(heard(listener, "replies", rows["reply"], "is"))
    # After an answer, it is more likely a caveat.
    is_fault = pl.col("is_fault") >= pl.when(pl.col("is_fault_first") < MAY_BE).then(VERY_SURE).otherwise(
        _LIKELY
    )
    is_short = reply.str.len_chars() <= STOCK_REPLY_CHARACTERS
    # "I found no such rule" sounds much like "I found no free table", and takes a second head to tell.
    opens_with_no = pl.col("is_bad_news_first") + pl.col("is_no_answer_first") >= REPLY_SURE
    asked = rows.select(
        fallback=pl.when(is_short, is_fault, pl.col("is_no_answer") >= MAY_BE).then(reply),
        not_found=pl.when(opens_with_no, ~is_fault).then("is_bad_news_in"),
    )
    rows = rows.with_columns(_best(listener, "non_answers", texts)[texts.name] for texts in asked)
    is_stock = is_short & reply.str.contains(phrases.STOCK_FALLBACK)
    is_fallback = (pl.col("fallback") >= 0.5) | is_stock.fill_null(False)
    likeliest = pl.max_horizontal("is_no_answer", "is_refusal", "is_error")
    refuses = is_fault & (pl.col("is_refusal") == likeliest) & ~is_fallback
    finds_nothing = (is_fault & (pl.col("is_no_answer") == likeliest)) | (pl.col("not_found") >= REPLY_SURE)
    finds_nothing &= ~is_fallback
    return rows.select(
        is_fallback=is_fallback,
        finds_nothing=finds_nothing,
        refuses=refuses,
        declines=finds_nothing | refuses,
        may_decline=pl.col("is_no_answer_first") + pl.col("is_refusal_first") >= MAY_BE,
        is_no_answer=is_fault | is_fallback | finds_nothing,
        rules_out=pl.col("is_bad_news") + pl.col("is_refusal") >= 0.5,
        # A promise to send something sounds much like one to send someone.
        hands_off=pl.col("is_handoff") >= VERY_SURE,
    )


def expectations_in(expected: pl.Series, listener: Listener) -> pl.DataFrame:
    """For each expected answer, be it a reply or a description of one: `expects_refusal`, which includes
    saying that there is no answer, `expects_fallback` and `expects_hand_off`."""
    described = _best(
        listener, "expectations", expected.cast(pl.String).str.replace_all("[:;] |[：；]", "\n")
    )
    said = declines_in(expected, listener)
    return pl.DataFrame(
        {
            "expects_refusal": said["declines"] | (described["declines"] >= REPLY_SURE),
            "expects_fallback": said["is_fallback"],
            "expects_hand_off": said["hands_off"] | (described["handoff"] >= REPLY_SURE),
        }
    )


def _best(listener: Listener, speaker: Speaker, texts: pl.Series) -> pl.DataFrame:
    """For each text and kind, the best chance among its first sentences."""
    given = texts.cast(pl.String).to_frame("text")
    parts = given.unique().with_columns(sentence=sentences(pl.col("text")).list.head(_READ_SENTENCES))
    parts = parts.explode("sentence").drop_nulls()
    best = parts.select("text").hstack(listener.kinds(speaker, parts["sentence"])).group_by("text").max()
    return given.join(best, "text", "left", maintain_order="left").drop("text").fill_null(0)
