"""A row for each reply, with what the user said before and after it, and what kind of thing each is."""

import numpy as np
import polars as pl

from failtrail.transforms.conversations.meanings import Meanings
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language.kinds import PLAIN, Embed, Listener, Speaker, examples
from failtrail.transforms.language.routing import is_english
from failtrail.transforms.language.wording import sentences, word_matrix

# A reply that declines says so early, and so does a user who objects.
READ_SENTENCES = 3
# Pleasantries do not count among those, and are looked for this far and at the end.
_GLANCED_SENTENCES = 10
# A pasted document would only slow the search. Its end is kept, to see whether it was cut off.
_HEAD, _TAIL = 1500, 300
_FAULTS = {
    "replies": ("no_answer", "refusal", "error"),
    "users": ("misread", "wrong", "repeats", "anger", "gives_up"),
}
_PLEASANTRIES = {"replies": ("greeting", "courtesy", "farewell"), "users": ("thanks", "filler")}
# "To be clear: ..." is a sentence of its own, and no part of the question.
_LEAD_IN = r"^([^:：?？\n]{1,40})(?:: |：|\.\.\. |… )(\S.{7})"
SHORTEST_REQUEST_BYTES = 10
_AGREES = r"(?i)^(?:yes|yeah|sure|ok(?:ay)?|sí|ja|oui)\b|^(?:是的|好的|はい)"
# How far back a reply is compared with earlier ones.
_EARLIER_REPLIES = 4
_LIKENESSES = {
    "relevance": ("question_gist", "reply_gist"),
    "uptake": ("reply_gist", "reaction_gist"),
    "sameness": ("question_gist", "reaction_gist"),
    "next_relevance": ("question_gist", "next_reply_gist"),
}


def shortened(text: pl.Expr) -> pl.Expr:
    head, tail = text.str.head(_HEAD).str.replace(r"\S*$", ""), text.str.tail(_TAIL).str.replace(r"^\S*", "")

    def lacks_one(mark: str) -> pl.Expr:
        whole, first, last = (part.str.count_matches(mark, literal=True) for part in (text, head, tail))
        return (whole + first + last) % 2 == 1

    # Code that opens or closes in the part that is left out must still do so.
    closing = pl.when(lacks_one("```")).then(pl.lit("```")).when(lacks_one("`")).then(pl.lit("`"))
    ends = head + "…" + closing.fill_null("") + "\n…" + tail
    return pl.when(text.str.len_chars() > _HEAD + _TAIL).then(ends).otherwise(text).str.strip_chars()


def replies_in(conversations: pl.DataFrame) -> pl.DataFrame:
    """From item_id, agent and messages: a row a reply, with its `question` and the user's `reaction`.

    Messages in a row from one side are a turn. `turn` counts the agent's turns from 0.
    """
    talk = (
        conversations.lazy()
        .select("item_id", "agent", "messages", position=pl.int_ranges(pl.col("messages").list.len()))
        .filter(pl.col("messages").list.len() > 0)
        .explode("messages", "position")
        .unnest("messages")
        .select("item_id", "agent", "position", "role", "trace", text=shortened(pl.col("content")))
        .filter(pl.col("role").is_in(["user", "assistant"]), pl.col("text") != "")
        .with_columns(run=pl.struct("item_id", "role").rle_id().cast(pl.Int64))
        .collect()
    )
    said = talk.filter(role="user").group_by("item_id", "run").agg(pl.col("text").str.join("\n"))
    return (
        talk.filter(role="assistant")
        .join(said.select("item_id", pl.col("run") + 1, question="text"), ["item_id", "run"], "left")
        .join(said.select("item_id", pl.col("run") - 1, reaction="text"), ["item_id", "run"], "left")
        .sort("run", "position")
        .with_columns(
            turn=pl.col("run").rank("dense").over("item_id").cast(pl.Int64) - 1,
            ends_turn=pl.col("run").is_last_distinct(),
        )
        .rename({"text": "reply"})
        .drop("role", "run")
    )


def heard(listener: Listener, speaker: Speaker, texts: pl.Series, prefix: str) -> pl.DataFrame:
    """For each text and kind: `<prefix>_<kind>`, its best chance among the opening sentences, and
    `<prefix>_<kind>_in`, the sentence that has it. The kind `fault` adds up those that mean trouble.
    `_first` is the chance in the gist's first sentence, and `_sum` that of all. A missing text has chances of 0.
    `_gist` is the text without its pleasantries, and `_pleasantry` the chance that it holds nothing else.
    A reply's `_asks` is the chance of a question anywhere in it.
    """
    given = texts.to_frame("text")
    every = sentences(pl.col("text").str.replace_all(MARK, "1"))
    split = pl.concat_list(
        every.list.head(_GLANCED_SENTENCES), every.list.slice(_GLANCED_SENTENCES).list.tail(2)
    )
    parts = given.unique(maintain_order=True).with_columns(sentence=split).explode("sentence").drop_nulls()
    pleasantry, glanced = (
        pl.sum_horizontal(_PLEASANTRIES[speaker]),
        listener.glance(speaker, parts["sentence"]),
    )
    said_before = (pleasantry < 0.8).cum_sum().shift(fill_value=0).over("text")
    is_opening = parts.hstack(glanced).select(said_before < READ_SENTENCES).to_series()
    parts = parts.hstack(listener.look_closer(speaker, parts["sentence"], glanced, is_opening))
    parts = parts.with_columns(is_opening=is_opening, fault=pl.sum_horizontal(_FAULTS[speaker]))
    kinds, is_gist = [*examples(speaker), "fault"], pleasantry < 0.5
    if speaker == "users":
        is_gist &= (pl.col("restates") < 0.5) & ~pl.col("sentence").str.ends_with(":")
    best = (
        parts.filter("is_opening")
        .group_by("text")
        .agg(
            *(pl.max(kind).alias(f"{prefix}_{kind}") for kind in kinds),
            *(pl.col(kind).get(is_gist.arg_max()).alias(f"{prefix}_{kind}_first") for kind in kinds),
            *(pl.sum(kind).alias(f"{prefix}_{kind}_sum") for kind in kinds),
            *(
                pl.col("sentence").get(pl.col(kind).arg_max()).alias(f"{prefix}_{kind}_in")
                for kind in kinds
                if kind != PLAIN
            ),
        )
    )
    whole = parts.group_by("text").agg(
        pleasantry.min().alias(f"{prefix}_pleasantry"),
        *([pl.max("question").alias(f"{prefix}_asks")] if speaker == "replies" else []),
        gist=pl.col("sentence").filter(is_gist).str.join(" "),
    )
    gist = pl.when(pl.col("gist") != "").then("gist").otherwise("text")
    return (
        given.join(best.join(whole, "text"), "text", "left", maintain_order="left")
        .with_columns(pl.col(pl.Float32).fill_null(0), gist.alias(f"{prefix}_gist"))
        .drop("text", "gist")
    )


def with_kinds(replies: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    users = pl.concat([replies["question"], replies["reaction"]])
    said = heard(listener, "users", users.str.replace(_LEAD_IN, "$1:\n$2"), "user")
    rows = pl.concat(
        [
            replies,
            heard(listener, "replies", replies["reply"], "reply"),
            said.head(len(replies)).rename(lambda name: name.replace("user", "question", 1)),
            said.tail(len(replies)).rename(lambda name: name.replace("user", "reaction", 1)),
        ],
        how="horizontal",
    )
    is_request = (pl.max_horizontal("question_plain", "question_restates") >= 0.5) & (
        pl.col("question").str.len_bytes() >= SHORTEST_REQUEST_BYTES
    )
    # What follows a question of the agent's is an answer to it, and the request stands earlier.
    answers = (pl.col("reply_asks") >= 0.5).shift().over("item_id") & ~pl.col("question").str.contains(
        "[?？]"
    )
    # "What can I do for you?" comes before any request.
    has_asked = is_request.fill_null(False).cum_max().shift().over("item_id")
    rows = rows.with_columns(is_answer=(answers & has_asked).fill_null(False))
    rows = rows.with_columns(is_request=(is_request & ~pl.col("is_answer")).fill_null(False))
    request = (
        pl.when("is_request", ~pl.col("question").str.contains(_AGREES))
        .then("question")
        .forward_fill()
        .over("item_id")
    )
    return rows.with_columns(request=pl.coalesce(request, "question"))


def with_likenesses(
    replies: pl.DataFrame, embed: Embed, must_be_exact: pl.Expr
) -> tuple[pl.DataFrame, dict[bool, Meanings]]:
    """Add cosines: `relevance` of reply to question, `uptake` of the reply in the reaction, `sameness` of
    the reaction to the question, `next_relevance` of the next reply to this question, and the reply's
    `repetition` of an earlier one. Null without a text.

    In a large batch they are estimates, but for the rows on which the estimates make `must_be_exact` true.
    The vectors come too, by `in_english`.
    """
    talk = pl.concat_str("question", "reply", "reaction", separator=" ", ignore_nulls=True)
    rows = replies.with_columns(
        in_english=is_english(talk).mean().over("item_id") > 0.5,
        next_reply_gist=pl.col("reply_gist").shift(-1).over("item_id"),
        repetition=_repetitions(replies),
    ).with_row_index()
    parts, spaces = (
        [rows.clear().with_columns(pl.lit(None, pl.Float32).alias(name) for name in _LIKENESSES)],
        {},
    )
    for (in_english,), part in rows.group_by("in_english"):
        spaces[in_english] = space = Meanings(embed, _gists(part), in_english)
        space.sharpen(_gists(_with_cosines(part, space).filter(must_be_exact)))
        parts.append(_with_cosines(part, space))
    return pl.concat(parts).sort("index").drop("index"), spaces


def _gists(rows: pl.DataFrame) -> pl.Series:
    return pl.concat([rows[f"{name}_gist"] for name in ("question", "reply", "reaction", "next_reply")])


def _with_cosines(rows: pl.DataFrame, space: Meanings) -> pl.DataFrame:
    return rows.with_columns(
        pl.when(pl.col(one).is_not_null(), pl.col(other).is_not_null())
        .then(pl.Series(space.cosines(rows[one], rows[other])))
        .alias(name)
        for name, (one, other) in _LIKENESSES.items()
    )


def _repetitions(replies: pl.DataFrame) -> pl.Series:
    words, repetition = word_matrix(replies["reply"], pairs=False), np.zeros(len(replies), dtype=np.float32)
    chats = replies["item_id"].rle_id().to_numpy()
    for back in range(1, min(_EARLIER_REPLIES + 1, len(replies))):
        shared = words[back:].multiply(words[:-back]).sum(axis=1) * (chats[back:] == chats[:-back])
        repetition[back:] = np.maximum(repetition[back:], shared)
    return pl.Series(repetition)
