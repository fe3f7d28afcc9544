from itertools import count

import numpy as np
import polars as pl
import pytest

from failtrail.transforms.patterns.backlog import place_backlog
from failtrail.transforms.patterns.clustering import cluster
from failtrail.transforms.patterns.features import unit
from failtrail.transforms.patterns.identity import Standing, carry_ids, choose_exemplars
from failtrail.transforms.patterns.texts import says_nothing, subject_words, text_ids
from failtrail.transforms.patterns.titles import word_subjects


def of(function, text):
    return pl.select(function(pl.lit(text, pl.String))).item()


@pytest.mark.parametrize(
    "message",
    [
        "Hi Maria, VPN drops hourly.",
        "Good morning team\r\n\r\nVPN drops hourly.\r\n\r\nThanks,\r\nOla\r\nFinance",
        "RE: VPN drops hourly. Thanks in advance!",
        "VPN drops hourly.\n\nOn 3 May 2026, Desk <[EMAIL_3fa9c1]> wrote:\n> Your printer is fixed",
        "VPN drops hourly.\nFrom: Desk\nSent: Monday\nYour printer is fixed",
        "<p>Hello,</p><p>VPN drops <b>hourly.</b></p><p>Sent from my phone</p>",
        "[PHONE_0a1b2c] VPN drops hourly. INC0012345 https://intranet.example/a",
        "您好，VPN drops hourly.\n谢谢！\n王芳",
    ],
)
def test_only_the_senders_point_is_left(message):
    assert of(subject_words, message) == "VPN drops hourly."


@pytest.mark.parametrize("message", ["Hi-fi speakers hum", "Hello Fresh box is late", "Is 3 < 5 and 7 > 2?"])
def test_a_plain_question_is_left_alone(message):
    assert of(subject_words, message) == message


def test_turns_that_say_nothing():
    assert all(
        of(says_nothing, text) for text in ("Yes please!", "I want to talk to a person", "转人工", None)
    )
    assert not any(of(says_nothing, text) for text in ("transfer money", "no refund", "我要退款"))


def test_figures_tell_texts_apart_only_when_they_name_an_error():
    ids = text_ids(pl.Series(["Order 12 is late", "order 9.5 is late", "Error 403", "Error 500"]))
    assert ids.rank("dense").unique_counts().to_list() == [2, 1, 1]


def blobs(sizes, spread=0.8, seed=0):
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = unit(rng.normal(size=(len(sizes), 256)))
    return unit(centres[labels] + spread * unit(rng.normal(size=(len(labels), 256)))), labels


@pytest.mark.parametrize("sizes", [[1], [1, 1], [2, 1], [4] * 40, [300] * 3, [200, 6, 6, 6] + [1] * 10, [60]])
def test_granularity_follows_the_data(sizes):
    vectors, truth = blobs(sizes)
    found = cluster(vectors)
    assert len(set(zip(truth, found, strict=True))) == len(set(found)) == len(sizes)


def test_copies_of_a_template_do_not_hide_their_subject():
    wordings, truth = blobs([5] * 4)
    noise = 0.1 * unit(np.random.default_rng(1).normal(size=(800, 256)))
    found = cluster(unit(np.repeat(wordings, 40, axis=0) + noise))
    assert len(set(zip(np.repeat(truth, 40), found, strict=True))) == len(set(found)) == 4


def test_a_backlog_is_placed_by_its_words_and_a_rare_subject_is_found():
    vectors, truth = blobs([800] * 5 + [12])
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(4000), np.arange(4000, 4012)])
    vectors, truth = vectors[order], truth[order]
    words = [" ".join(f"{'abcdef'[label]}{end}" for end in rng.choice(list("uvwxyz"), 4)) for label in truth]
    asked = []
    found, *_ = place_backlog(
        pl.Series(words),
        vectors[:200],
        truth[:200],
        lambda rows: asked.extend(rows) or vectors[rows],
        400,
        200,
    )
    assert found.tolist() == truth.tolist()
    assert len(asked) <= 400


def regroup(groups, share, reviewed=(), old=False):
    """`groups` are (pattern so far, tonight's cluster, texts); returns each one's patterns, and the merges."""
    rows = [(group, was, cluster) for group, (was, cluster, size) in enumerate(groups) for _ in range(size)]
    texts = pl.DataFrame(rows, {"group": pl.Int64, "anchor_id": pl.String, "cluster": pl.Int64}, orient="row")
    texts = texts.with_row_index("text_id").with_columns(
        nearest_id=pl.lit(None, pl.String), placed=pl.col("anchor_id").is_not_null().cast(pl.Int64)
    )
    texts = texts.with_columns(side=pl.lit("english"), is_old=old, typicality=1.0)
    sizes = dict(texts.drop_nulls("anchor_id").group_by("anchor_id").len().iter_rows())
    standing = Standing({name: name for name in sizes}, sizes, set(reviewed))
    ids = (f"new{number}" for number in count())
    texts = texts.with_columns(may_found=True)
    result = carry_ids(texts, texts.select("text_id", unit_id="text_id"), standing, ids, 3, share)
    return [set(part["pattern_id"]) for part in result.texts.partition_by("group")], result.merged


def test_a_split_needs_the_allowance_recent_members_and_no_review():
    groups = [("a", 0, 90), ("a", 1, 10), (None, 1, 3)]
    assert regroup(groups, 0.1)[0] == [{"a"}, {"new0"}, {"new0"}]
    assert regroup(groups, 0.05)[0] == [{"a"}, {"a", "new0"}, {"new0"}]
    assert regroup(groups, 1, reviewed="a")[0] == regroup(groups, 1, old=True)[0] == [{"a"}] * 3


def test_a_surge_around_a_settled_pattern_joins_it_but_a_new_subject_does_not():
    groups = [("a", 0, 20), ("a", 1, 5), (None, 1, 100), ("a", 2, 1), (None, 2, 30)]
    assert regroup(groups, 1, old=True)[0] == [{"a"}] * 4 + [{"new0"}]


def test_a_merge_needs_the_allowance_and_no_review():
    groups = [("a", 0, 90), ("b", 0, 10)]
    assert regroup(groups, 0.1) == ([{"a"}, {"a"}], {"b": "a"})
    for kept in (regroup(groups, 0.05), regroup(groups, 1, reviewed="a"), regroup(groups, 1, reviewed="b")):
        assert kept == ([{"a"}, {"b"}], {})


def test_exemplars_are_bounded_and_keep_an_old_small_pattern():
    anchors = ["old"] * 3 + ["large"] * 500 + [None] * 500
    texts = pl.DataFrame({"anchor_id": anchors, "night": [1] * 3 + [9] * 1000}).with_row_index("text_id")
    kept = choose_exemplars(texts.with_columns(side=pl.lit("english")), 100)
    assert len(kept) == 100
    assert kept.filter(anchor_id="old").height == 3


def test_a_subject_is_a_shared_phrase_without_one_members_details():
    texts = {
        "a": ["Can I change my delivery address?", "change the delivery address for Ola Nordmann"],
        "b": ["我的发票抬头错了", "怎么修改发票抬头"],
        "c": ["Where is the canteen?"],
    }
    subjects = word_subjects(texts, texts)
    assert subjects == {"a": "Change delivery address", "b": "发票抬头", "c": "“Where is the canteen?”"}


def test_a_subject_leaves_out_filler_and_the_small_words_of_other_languages():
    texts = {
        "a": ["bhai refund kab aayega", "bhai refund kab tak", "hola refund pls"],
        "b": [
            "quiero cambiar la dirección de envío",
            "necesito cambiar la dirección de envío",
            "Lieferadresse ändern bitte",
        ],
    }
    assert word_subjects(texts, texts) == {"a": "Refund", "b": "Cambiar la dirección de envío"}
