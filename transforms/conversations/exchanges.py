"""A row for each reply, with what the user said before and after it, and what kind of thing each is."""

import numpy as np
import polars as pl

from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language.kinds import PLAIN, Embed, Listener, Numbers, Speaker, examples
from failtrail.transforms.language.routing import is_english
from failtrail.transforms.language.wording import sentences, word_matrix

# A reply that declines says so early, and so does a user who objects.
READ_SENTENCES = 3
# A pasted document would only slow the search. Its end is kept, to see whether it was cut off.
_HEAD, _TAIL = 1500, 300
COMPARED_CHARACTERS = 200
_FAULTS = {
    "replies": ("no_answer", "refusal", "error"),
    "users": ("misread", "wrong", "repeats", "anger", "gives_up"),
}
SHORTEST_REQUEST_BYTES = 12
_AGREES = r"(?i)^(?:yes|yeah|sure|ok(?:ay)?|sí|ja|oui)\b|^(?:是的|好的|はい)"
# How far back a reply is compared with earlier ones.
_EARLIER_REPLIES = 4


def shortened(text: pl.Expr) -> pl.Expr:
    ends = (
        text.str.head(_HEAD).str.replace(r"\S*$", "") + "…\n…" + text.str.tail(_TAIL).str.replace(r"^\S*", "")
    )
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
    `_first` is the first sentence's chance, and `_sum` that of all. A missing text has chances of 0.
    """
    given = texts.to_frame("text")
    opening = sentences(pl.col("text").str.replace_all(MARK, "0")).list.head(READ_SENTENCES)
    parts = given.unique(maintain_order=True).with_columns(sentence=opening).explode("sentence").drop_nulls()
    parts = parts.hstack(listener.kinds(speaker, parts["sentence"]))
    parts = parts.with_columns(fault=pl.sum_horizontal(_FAULTS[speaker]))
    kinds = [*examples(speaker), "fault"]
    best = parts.group_by("text").agg(
        *(pl.max(kind).alias(f"{prefix}_{kind}") for kind in kinds),
        *(pl.first(kind).alias(f"{prefix}_{kind}_first") for kind in kinds),
        *(pl.sum(kind).alias(f"{prefix}_{kind}_sum") for kind in kinds),
        *(
            pl.col("sentence").get(pl.col(kind).arg_max()).alias(f"{prefix}_{kind}_in")
            for kind in kinds
            if kind != PLAIN
        ),
    )
    found = given.join(best, "text", "left", maintain_order="left").drop("text")
    return found.with_columns(pl.col(pl.Float32).fill_null(0))


def with_kinds(replies: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    users = pl.concat([replies["question"], replies["reaction"]])
    said = heard(listener, "users", users, "user")
    rows = pl.concat(
        [
            replies,
            heard(listener, "replies", replies["reply"], "reply"),
            said.head(len(replies)).rename(lambda name: name.replace("user", "question", 1)),
            said.tail(len(replies)).rename(lambda name: name.replace("user", "reaction", 1)),
        ],
        how="horizontal",
    )
    is_request = (pl.col("question_plain") >= 0.5) & (
        pl.col("question").str.len_bytes() >= SHORTEST_REQUEST_BYTES
    )
    # What follows a question of the agent's is an answer to it, and the request stands earlier.
    answers = (pl.col("reply_question") >= 0.5).shift().over("item_id") & ~pl.col("question").str.contains(
        "[?？]"
    )
    rows = rows.with_columns(is_request=(is_request & ~answers.fill_null(False)).fill_null(False))
    request = (
        pl.when("is_request", ~pl.col("question").str.contains(_AGREES))
        .then("question")
        .forward_fill()
        .over("item_id")
    )
    return rows.with_columns(request=pl.coalesce(request, "question"))


def with_likenesses(replies: pl.DataFrame, embed: Embed) -> pl.DataFrame:
    """Add cosines: `relevance` of reply to question, `uptake` of the reply in the reaction, `sameness` of
    the reaction to the question, `next_relevance` of the next reply to this question, and the reply's
    `repetition` of an earlier one. Null without a text.
    """
    texts = ("question", "reply", "reaction", "next_reply")
    rows = replies.with_columns(
        in_english=is_english(pl.concat_str(texts[:3], ignore_nulls=True)).mean().over("item_id") > 0.5,
        next_reply=pl.col("reply").shift(-1).over("item_id"),
    )
    pairs = {"relevance": (0, 1), "uptake": (1, 2), "sameness": (0, 2), "next_relevance": (0, 3)}
    cosines = {name: np.zeros(len(rows), dtype=np.float32) for name in pairs}
    for (in_english,), part in rows.with_row_index().group_by("in_english"):
        vectors = meanings(embed, *(part[name].fill_null("") for name in texts), in_english=bool(in_english))
        for name, (one, other) in pairs.items():
            cosines[name][part["index"].to_numpy()] = np.einsum("ij,ij->i", vectors[one], vectors[other])
    words, repetition = word_matrix(rows["reply"], pairs=False), np.zeros(len(rows), dtype=np.float32)
    chats = rows["item_id"].rle_id().to_numpy()
    for back in range(1, min(_EARLIER_REPLIES + 1, len(rows))):
        shared = words[back:].multiply(words[:-back]).sum(axis=1) * (chats[back:] == chats[:-back])
        repetition[back:] = np.maximum(repetition[back:], shared)
    return rows.with_columns(
        pl.when(pl.col(texts[one]).is_not_null(), pl.col(texts[other]).is_not_null())
        .then(pl.Series(cosines[name]))
        .alias(name)
        for name, (one, other) in pairs.items()
    ).with_columns(repetition=pl.Series(repetition))


def meanings(embed: Embed, *columns: pl.Series, in_english: bool | None = None) -> list[Numbers]:
    """Vectors for each column, all in one space: unless told, the multilingual one if most texts need it."""
    texts = pl.concat([column.rename("text") for column in columns]).str.head(COMPARED_CHARACTERS)
    if in_english is None:
        in_english = texts.to_frame().select(is_english(pl.first()).mean() > 0.5).item()
    vectors = embed(texts.to_list(), bool(in_english))
    return np.split(vectors, np.cumsum([len(column) for column in columns])[:-1])
