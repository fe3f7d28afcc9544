"""Findings in how the user took a reply."""

import polars as pl

from failtrail.model.findings import Sign
from failtrail.transforms.conversations.findings import (
    BEYOND_DOUBT,
    MAY_BE,
    ON_SUBJECT,
    RELATED,
    SAME_QUESTION,
    USER_SURE,
    VERY_SURE,
    likeliest,
    seen_in,
)
from failtrail.transforms.language import cues

# After a request for a person, a hand-off is the likely reply, so less doubt of it is enough.
_HANDS_OFF = 0.3
_HABITUAL_USERS, _HABITUAL_SHARE = 10, 0.02
# How sure a protest must be beside an ordinary request, a follow-up question or the user's own apology.
_SURE_AS_ASIDE = 0.9
_SURE_IF_ASKED_AGAIN = 0.45
_APOLOGY_CHARACTERS = 40
_OWNS_UP = r"(?i)\bmy (?:mistake|bad|fault)|forgive me|\boops"
# Log odds that a message asks the question again: it and the reply to it are near the question, and this reply
# is not. They follow a logistic regression on made-up and model-labelled support chats.
_ASKING_AGAIN = {
    "sameness": 6,
    "next_relevance": 8,
    "relevance": -12,
    "uptake": -2,
    "reaction_restates": 5,
    # Bad news is an answer, even in few of the question's words.
    "reply_bad_news": -2,
}
# The multilingual model puts any two short questions nearer.
_BASE, _MULTILINGUAL_BASE = -2.3, -3.0
_ESTIMATES_SLACK = 2.5
# A message that takes the answer and builds on it.
_GOES_ON = (
    r"(?i)^\W*(?:(?:and|great|then|y|und|et)\b|(?:yes|yeah)\W+(?:[^b\W]|b[^u]))"
    r"|\b(?:(?:another|separate|different|next|more) (?:question|thing)|by the way"
    r"|elaborate|tell me more|(?:what|any|some) other|what else"
    r"|also|too\W*$|as well|instead|(?:what|how) about|también|auch|aussi)|^(?:那|还有|另外)|呢[？?]?$"
)
_REACTIONS = {
    "wrong": Sign.CORRECTED_FACT,
    "misread": Sign.MISREAD,
    "repeats": Sign.SAID_AGAIN,
    "gives_up": Sign.GAVE_UP,
    "anger": Sign.ANGER,
}


def in_requests_for_a_person(replies: pl.DataFrame, handed_off: list[str]) -> pl.DataFrame:
    passes_on = (pl.col("reply_handoff") >= _HANDS_OFF) | (
        pl.col("reply").str.contains(cues.HANDS_OFF)
        & (pl.max_horizontal("reply_fault", "reply_stalls") < 0.5)
    )
    # A message that was acted on, or answered on its subject, or that answers a question, meant something else.
    was_served = (pl.col("reply_done") >= 0.5) | (
        (pl.col("reply_plain_first") >= 0.5) & (pl.col("relevance") >= RELATED)
    )
    enough = (
        pl.when(pl.col("reply_stalls") >= 0.5)
        .then(MAY_BE)
        .when(was_served | pl.col("is_answer"))
        .then(BEYOND_DOUBT)
        .otherwise(USER_SURE)
    )
    is_unmet = (
        (pl.col("question_wants_person") >= enough)
        # Someone who was stalled does not say thanks.
        & (pl.col("reaction_thanks") < USER_SURE)
        & ~passes_on.cum_max(reverse=True).over("item_id")
        & ~pl.col("item_id").is_in(handed_off)
    )
    evidence = pl.when(is_unmet, pl.col("ends_turn")).then("question_wants_person_in")
    return seen_in(replies, Sign.MISSED_HANDOFF, evidence, pl.col("question_wants_person"))


def in_reactions(replies: pl.DataFrame) -> pl.DataFrame:
    """What the user's next message shows."""
    is_answered = pl.col("ends_turn") & pl.col("question").is_not_null()
    # Someone who goes on to another request has not left.
    has_left = pl.col("turn") >= pl.col("turn").max().over("item_id") - 1
    is_content = (pl.col("reaction_thanks") >= USER_SURE) | ~has_left
    only_leaves = pl.col("reaction_gives_up") == pl.max_horizontal(f"reaction_{kind}" for kind in _REACTIONS)
    only_answers = (
        (pl.col("reply_question") >= USER_SURE)
        & (pl.col("reply_plain") < 0.5)
        & (pl.col("reaction_plain") >= 0.5)
        & (pl.col("reaction_fault") < VERY_SURE)
    )
    # What a user says after mere greetings is about their own trouble.
    has_begun = ((pl.col("reply_pleasantry") < 0.5) | pl.col("is_request")).cum_max().over("item_id")
    # So is what they said already before the agent had spoken.
    is_refrain = (
        pl.col("question").first().over("item_id").str.contains(pl.col("reaction_fault_in"), literal=True)
    )
    has_begun &= ~(is_refrain & (pl.col("reaction_plain") >= USER_SURE)).fill_null(False)
    objects = is_answered & has_begun & ~(only_leaves & is_content) & ~only_answers
    rephrasing = pl.when(is_answered & _asks_again()).then("reaction")
    return pl.concat(
        [
            *likeliest(replies, "reaction", _REACTIONS, _enough_to_object(), objects),
            seen_in(replies, Sign.REPHRASED, rephrasing, (0.5 + _odds_of_asking_again() / 10).clip(0.5, 0.8)),
        ]
    )


def _enough_to_object() -> pl.Expr:
    """What many users say word for word is a sign-off or a button, unless it is beyond doubt."""
    chats = pl.col("item_id").n_unique()
    users = chats.over("agent", pl.col("reaction").str.to_lowercase())
    is_habit = (users >= _HABITUAL_USERS) & (users >= _HABITUAL_SHARE * chats.over("agent"))
    is_aside = (pl.col("reaction_fault_first") < MAY_BE) & (pl.col("reaction_plain_first") >= USER_SURE)
    follows_up = pl.col("reaction").str.contains("[?？]$") & (
        pl.max_horizontal("sameness", "uptake") >= RELATED
    )
    # The agent saw the message too. An apology, with nothing on its subject, shows how it was taken.
    is_soothed = (
        pl.col("reply").shift(-1).over("item_id").str.head(_APOLOGY_CHARACTERS).str.contains(cues.APOLOGISES)
    )
    is_last = pl.col("reaction").is_not_null().cum_sum(reverse=True).over("item_id") == 1
    return (
        pl.when(is_habit)
        .then(BEYOND_DOUBT)
        .when(_asks_again())
        .then(_SURE_IF_ASKED_AGAIN)
        .when(is_aside | follows_up | pl.col("reaction").str.contains(_OWNS_UP))
        .then(_SURE_AS_ASIDE)
        .when((is_soothed.fill_null(False) | is_last) & (pl.col("reaction_thanks") < MAY_BE / 2))
        .then(0.5)
        .otherwise(USER_SURE)
    )


def _odds_of_asking_again() -> pl.Expr:
    facts = {name: pl.col(name) for name in _ASKING_AGAIN} | {
        "next_relevance": pl.coalesce("next_relevance", "sameness")
    }
    base = pl.when("in_english").then(_BASE).otherwise(_MULTILINGUAL_BASE)
    return base + pl.sum_horizontal(facts[name] * weight for name, weight in _ASKING_AGAIN.items())


def _could_ask_again() -> pl.Expr:
    # Saying it again in answer to a question, or to a "go ahead", is only going on with the matter.
    waits = pl.max_horizontal("reply_asks", "reply_pleasantry", "reply_done", "reply_handoff") >= 0.5
    asks_back = pl.col("reply_gist").str.contains("^[^.!。！]*[?？]")
    has_more = pl.col("reaction").is_not_null() & (
        pl.max_horizontal("reaction_thanks", "reaction_pleasantry") < 0.5
    )
    return pl.col("is_request") & ~waits & ~asks_back & has_more


def may_rest_on_likeness() -> pl.Expr:
    """The rows on which estimated likenesses come near to making a finding."""
    may_be_faulty = pl.max_horizontal("reply_fault", "reaction_fault", "question_wants_person") >= MAY_BE
    is_near = _could_ask_again() & (_odds_of_asking_again() > -_ESTIMATES_SLACK)
    return may_be_faulty | is_near | ((pl.col("reply_pleasantry") >= 0.5) & pl.col("is_request"))


def _asks_again() -> pl.Expr:
    before, after = (
        pl.col(name).str.extract_all("[0-9]+").list.unique().list.sort() for name in ("question", "reaction")
    )
    is_other_question = (
        ((before != after) & (before.list.len() > 0) & (after.list.len() > 0))
        | pl.col("reaction").str.contains(_GOES_ON)
        # "How much?" leans on what has been said.
        | (
            (pl.col("reaction_gist").str.count_matches(r"\p{Han}|[\w'’]+") <= 2)
            & (pl.col("sameness") < SAME_QUESTION)
        )
    )
    is_likely = _odds_of_asking_again() > 0
    is_likely &= pl.max_horizontal("sameness", "next_relevance") >= ON_SUBJECT
    return _could_ask_again() & is_likely & (~is_other_question | (pl.col("reaction_restates") >= 0.5))
