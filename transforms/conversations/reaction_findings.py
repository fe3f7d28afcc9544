"""Findings in how the user took a reply."""

import polars as pl

from failtrail.model.findings import Sign
from failtrail.transforms.conversations.exchanges import SHORTEST_REQUEST_BYTES
from failtrail.transforms.conversations.findings import (
    BEYOND_DOUBT,
    MAY_BE,
    ON_SUBJECT,
    RELATED,
    SAME_QUESTION,
    UNRELATED,
    USER_SURE,
    VERY_SURE,
    likeliest,
    seen_in,
)
from failtrail.transforms.language import cues

# After a request for a person, a hand-off is the likely reply, so less doubt of it is enough.
_HANDS_OFF = 0.35
_HABITUAL_USERS, _HABITUAL_SHARE = 10, 0.02
# A protest that follows an ordinary request must be this sure.
_SURE_AS_ASIDE = 0.9
# A message asks the same again if it, and the reply to it, are this much nearer to the question than the reply was.
_NEARER = 0.135
# The multilingual model puts any two short questions this much nearer.
_LOOSER = 0.06
# A message that takes the answer and builds on it.
_GOES_ON = (
    r"(?i)^\W*(?:(?:and|great|then|y|und|et)\b|(?:yes|yeah)\W+(?:[^b\W]|b[^u]))"
    r"|\b(?:also|too\W*$|as well|instead|(?:what|how) about|también|auch|aussi)|^(?:那|还有|另外)|呢[？?]?$"
)
_REACTIONS = {
    "wrong": Sign.CORRECTED_FACT,
    "misread": Sign.MISREAD,
    "repeats": Sign.SAID_AGAIN,
    "gives_up": Sign.GAVE_UP,
    "anger": Sign.ANGER,
}


def in_requests_for_a_person(replies: pl.DataFrame, handed_off: list[str]) -> pl.DataFrame:
    passes_on = (pl.col("reply_handoff") >= (pl.col("reply_stalls") / 2).clip(_HANDS_OFF / 2, _HANDS_OFF)) | (
        pl.col("reply").str.contains(cues.HANDS_OFF) & (pl.col("reply_fault") < 0.5)
    )
    # A message that was acted on, or answered on its subject, or that answers a question, meant something else.
    was_served = (pl.col("reply_done") >= 0.5) | (
        (pl.col("reply_plain_first") >= 0.5) & (pl.col("relevance") >= RELATED)
    )
    enough = (
        pl.when(pl.col("reply_stalls") >= 0.5)
        .then(0.5)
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
    objects = is_answered & has_begun & ~(only_leaves & is_content) & ~only_answers
    rephrasing = pl.when(is_answered & _asks_again()).then("reaction")
    return pl.concat(
        [
            *likeliest(replies, "reaction", _REACTIONS, _enough_to_object(), objects),
            seen_in(replies, Sign.REPHRASED, rephrasing, (0.3 + _nearer()).clip(0.5, 0.8)),
        ]
    )


def _enough_to_object() -> pl.Expr:
    """What many users say word for word is a sign-off or a button, unless it is beyond doubt."""
    chats = pl.col("item_id").n_unique()
    users = chats.over("agent", pl.col("reaction").str.to_lowercase())
    is_habit = (users >= _HABITUAL_USERS) & (users >= _HABITUAL_SHARE * chats.over("agent"))
    is_aside = (pl.col("reaction_fault_first") < MAY_BE) & (pl.col("reaction_plain_first") >= USER_SURE)
    return pl.when(is_habit).then(BEYOND_DOUBT).when(is_aside).then(_SURE_AS_ASIDE).otherwise(USER_SURE)


def _nearer() -> pl.Expr:
    """By how much the question is nearer to what came after the reply than the reply is to either side."""
    later = pl.mean_horizontal("sameness", "next_relevance")
    return (
        later - pl.mean_horizontal("relevance", "uptake") - pl.when("in_english").then(0).otherwise(_LOOSER)
    )


def _could_ask_again() -> pl.Expr:
    # Saying it again in answer to a question, or to a "go ahead", is only going on with the matter.
    waits = pl.max_horizontal("reply_question", "reply_pleasantry", "reply_done", "reply_handoff") >= 0.5
    return ~waits & ~pl.col("reply_gist").str.contains("[?？]") & pl.col("reaction").is_not_null()


def may_rest_on_likeness() -> pl.Expr:
    """The rows on which estimated likenesses come near to making a finding."""
    is_near = (pl.col("is_request") & (_nearer() > 0)) | (pl.col("reaction_restates") >= 0.5)
    return (_could_ask_again() & is_near) | (
        pl.max_horizontal("reply_fault", "question_wants_person") >= MAY_BE
    )


def _asks_again() -> pl.Expr:
    sameness, relevance = pl.col("sameness"), pl.col("relevance")
    # Bad news is an answer, even in few of the question's words.
    is_off_subject = relevance < pl.when(pl.col("reply_bad_news") < 0.5).then(RELATED).otherwise(UNRELATED)
    is_same = (sameness >= SAME_QUESTION) & (sameness >= relevance + 2 * _NEARER)
    before, after = (
        pl.col(name).str.extract_all("[0-9]+").list.unique().list.sort() for name in ("question", "reaction")
    )
    seems_so = (
        pl.col("is_request")
        & (
            (is_off_subject & (_nearer() > _NEARER) & (sameness > relevance))
            | (is_same & (pl.col("reply_bad_news") < 0.5))
        )
        & (pl.col("reaction_thanks") < 0.5)
        & (pl.col("reaction_pleasantry") < 0.5)
        # With another figure, it is another question.
        & ((before == after) | (after.list.len() == 0))
        & ~pl.col("reaction").str.contains(_GOES_ON)
        & (pl.col("reaction").str.len_bytes() >= SHORTEST_REQUEST_BYTES)
        # "How much?" leans on what has been said.
        & (is_same | (pl.col("reaction_gist").str.count_matches(r"\p{Han}|[\w'’]+") > 2))
    )
    says_so = (pl.col("reaction_restates") >= 0.5) & (
        pl.max_horizontal(sameness, "next_relevance") >= ON_SUBJECT
    )
    return _could_ask_again() & (seems_so | says_so)
