"""What a workspace teaches: its users' votes, and the findings that its people call wrong."""

from datetime import datetime

import polars as pl

from failtrail.flows.conversations.listening import encoder_for, packed, unpacked
from failtrail.model.tables.findings import FINDINGS, RISK_FITS
from failtrail.transforms.conversations import risk
from failtrail.transforms.conversations.lessons import are_excused
from failtrail.transforms.conversations.reading import Reading, read
from failtrail.transforms.language.kinds import Listener, Numbers
from failtrail.warehouse import Writer

_NEWEST_VOTES = 3000
# By how much the count of votes must change before the score is fitted again.
_GROWTH = 1.25


def refit_risk(db: Writer, listener: Listener, as_of: datetime, rules: str) -> list[str]:
    """Gives the agents whose score has changed."""
    changed = []
    for last in db.rows("conversations/voted_agents", as_of=as_of):
        agent, seen = last["agent"], last["votes_seen"]
        stamp = f"{rules} " + " ".join(encoder_for(db.workspace, flag).name for flag in (True, False))
        if last["stamp"] == stamp and seen <= last["votes_now"] < _GROWTH * seen:
            continue
        fit = {"agent": agent, "stamp": stamp, "votes_seen": last["votes_now"]}
        if last["rarer_votes"] >= risk.FEWEST_VOTES:
            fit |= _fit(db, listener, agent, as_of)
        db.replace(RISK_FITS, [fit], agent=agent)
        if fit.get("weights") or last["is_fitted"]:
            changed.append(agent)
    return changed


def _fit(db: Writer, listener: Listener, agent: str, as_of: datetime) -> dict[str, object]:
    votes = db.frame("conversations/votes", agent=agent, as_of=as_of, most=_NEWEST_VOTES)
    rated = db.frame("conversations/rated_replies", wanted=votes).filter("is_named").join(votes, "signal_id")
    verdicts = rated.group_by("item_id", "position").agg(pl.mean("is_bad")).filter(pl.col("is_bad") != 0.5)
    if verdicts.is_empty():
        return {}
    wanted = verdicts.select("item_id", inputs_hash=pl.lit(""), is_trial=False).unique()
    reading = read(db.frame("conversations/to_read", wanted=wanted), listener)
    replies = reading.replies.join(verdicts, ["item_id", "position"], "left", maintain_order="left")
    in_english = bool(2 * replies["in_english"].sum() >= len(replies))
    signs = risk.signs_of(reading.replies, reading.findings).filter(replies["in_english"] == in_english)
    replies = replies.filter(in_english=in_english)
    is_rated = replies["is_bad"].is_not_null().to_numpy()
    found = is_rated.any() and risk.refit(
        risk.inputs_of(replies, signs, reading.spaces[in_english])[is_rated],
        risk.built_in(signs)[is_rated],
        replies["is_bad"].drop_nulls().to_numpy() > 0.5,
        replies["item_id"].filter(is_rated),
    )
    if not found:
        return {}
    weights = found.head and packed(found.head)
    return vars(found) | {"in_english": in_english, "votes": int(is_rated.sum()), "weights": weights}


def risk_of(reading: Reading, fits: pl.DataFrame) -> Numbers:
    """`fits` are the rows of store.risk_fits."""
    replies, signs = reading.replies, risk.signs_of(reading.replies, reading.findings)
    scores = risk.built_in(signs)
    for fit in fits.drop_nulls("weights").iter_rows(named=True):
        own = (replies["agent"] == fit["agent"]) & (replies["in_english"] == fit["in_english"])
        if own.any():
            inputs = risk.inputs_of(replies.filter(own), signs.filter(own), reading.spaces[fit["in_english"]])
            scores[own.to_numpy()] = risk.fitted(unpacked(fit["weights"]), inputs)
    return scores.astype(float).round(4)


def excuse_findings(db: Writer, listener: Listener) -> None:
    """Compare findings with those that a person called wrong, unless that was done since the last such call."""
    for own in db.frame("conversations/lessons").partition_by("agent", "sign"):
        db.update(FINDINGS, own.with_columns(is_excused=are_excused(own, listener.embed)))
