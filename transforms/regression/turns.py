"""Which turn of a conversation becomes the case: the one that went wrong, and never a request for a person."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from failtrail.model.symptoms import Symptom
from failtrail.transforms.conversations.exchanges import heard
from failtrail.transforms.conversations.findings import USER_SURE
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns.texts import says_nothing, subject_words
from failtrail.transforms.regression import wording

# A case that demands an answer to a request for a person is worse than a case lost, so less than sure will do.
_MAY_WANT_PERSON = 0.5
# These faults lie in the reply to a protest or a repetition, so that turn is the case.
_SHOWS_LATE = (Symptom.CONTEXT_LOSS, Symptom.LOOP)
# These may follow a bare "yes".
_IN_ACTIONS = (Symptom.TOOL_ERROR, Symptom.FALSE_SUCCESS, Symptom.WRONG_ACTION)


@dataclass(frozen=True)
class Tones:
    """Users' messages that are something other than a request."""

    # Greetings, thanks, and a bare yes or no.
    thin: set[str]
    wants_person: set[str]
    # "That is not what I asked."
    protests: set[str]


def tones_of(messages: Iterable[str], listener: Listener) -> Tones:
    texts = pl.DataFrame({"text": pl.Series(sorted(set(messages)), dtype=pl.String)})
    if texts.is_empty():
        return Tones(set(), set(), set())
    rows, text = texts.hstack(heard(listener, "users", texts["text"], "user")), pl.col("text")
    return Tones(
        thin=set(rows.filter(says_nothing(text) | says_nothing(subject_words(text)))["text"]),
        wants_person={
            said
            for said, chance in rows.select(text, "user_wants_person").rows()
            if chance >= _MAY_WANT_PERSON and not wording.declines_person(said)
        },
        protests=set(rows.filter(pl.col("user_fault") >= USER_SURE)["text"]),
    )


@dataclass(frozen=True)
class Talk:
    """A conversation by turns. The keys are the positions of the user's messages, in order."""

    said: dict[int, str]
    replies: dict[int, str]
    tones: Tones

    def turn_of(self, position: int) -> int | None:
        return max((n for n in self.said if n <= position), default=None)

    def before(self, turn: int) -> list[int]:
        return [n for n in self.said if n < turn]

    def asks_for_person(self, turn: int) -> bool:
        return self.said[turn] in self.tones.wants_person

    def may_want_person(self, turn: int, *, was_handed_off: bool) -> bool:
        """It asks for one, or may take up the agent's offer of one."""
        previous = self.replies.get(max(self.before(turn), default=-1), "")
        agrees = was_handed_off or self.said[turn] in self.tones.thin or wording.agrees(self.said[turn])
        return self.asks_for_person(turn) or (agrees and wording.offers_person(previous))

    def went_wrong(self, turn: int, symptom: str | None, *, was_handed_off: bool) -> int | None:
        """The request that led to this turn, which is the turn itself unless it only reacts to a reply."""
        for n in reversed([*self.before(turn), turn]):
            if self.may_want_person(n, was_handed_off=was_handed_off):
                continue
            is_reaction = self.said[n] in self.tones.thin or (
                self.said[n] in self.tones.protests and bool(self.before(n))
            )
            is_case = not is_reaction or (n == turn and symptom in (*_SHOWS_LATE, *_IN_ACTIONS))
            # Once a person has been asked for, handing off is right at every later turn.
            if is_case and not any(self.may_want_person(one, was_handed_off=False) for one in self.before(n)):
                return n
        return None
