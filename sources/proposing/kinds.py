"""Tells results from feedback, tickets and chats."""

from collections.abc import Sequence

from failtrail.sources.proposing import speakers
from failtrail.sources.proposing.draft import SESSION, TEXT, USER, Draft
from failtrail.sources.proposing.fields import find_exchange, has_expected, written_feedback
from failtrail.sources.proposing.grades import is_score, verdict_words
from failtrail.sources.proposing.profiles import Profile, is_of_feedback
from failtrail.sources.proposing.tables import DESCRIPTION, SUBJECT, numbers_tickets
from failtrail.sources.proposing.votes import escalations, has_votes, vote_words
from failtrail.sources.reading.vocabulary import cell_meanings


class Evidence:
    """What a table's columns show, before any of them is chosen."""

    def __init__(self, draft: Draft, columns: Sequence[Profile], listed: Sequence[speakers.Listed]) -> None:
        self.draft, self.columns, self.listed = draft, columns, listed
        self.is_feedback = is_of_feedback(draft.setting)
        # Users may be asked for the right answer beside their vote.
        self.has_expected = has_expected(columns) and not self.is_feedback
        self.is_test = self.has_expected or draft.is_of_tests
        trial = draft.trial()
        question, reply = find_exchange(trial, columns)
        self.has_question = bool(question) or trial.is_open("question")
        self.has_reply = bool(reply) or trial.is_open("reply")
        self.is_exchange = self.has_question and self.has_reply
        self.free = free = trial.free(columns)
        self.votes = {one: words for one in free if (words := vote_words(one, draft.settings.files.low_csat))}
        self.may_have_votes = has_votes(trial, free)
        graders = [one for one in free if not (self.is_feedback and one in self.votes)]
        self.has_verdicts = any(verdict_words(one, has_expected=self.is_test) for one in graders)
        self.scores = [
            one for one in graders if not one.says("vote") and is_score(one, has_expected=self.is_test)
        ]
        self.session, self.role = next(iter(SESSION.best(free)), None), speakers.role_column(free)
        self.has_times = any(one.is_time for one in free)

    @property
    def kind(self) -> str | None:
        """None if it cannot be told."""
        if self._are_graded():
            return "results"
        # An escalation may have been given a ticket's number.
        is_escalations = self.draft.hints("escalation") and not self.draft.hints("ticket")
        if self._are_tickets() and not is_escalations:
            return "tickets"
        if self.listed or (self.role and not self.is_exchange and self._are_messages(self.role)):
            return "chats"
        if is_escalations and not (self.votes or (self.has_question and escalations(self.free))):
            return "feedback"
        if self.has_question and self.scores and not self._is_live():
            # A log may note its retriever's similarity as well as an evaluation may note its time.
            return None if self.has_times and len(self.scores) == 1 else "results"
        if self.may_have_votes:
            return "chats" if self.is_exchange and self._is_partly_rated() else "feedback"
        return self._without_judgements()

    def _are_graded(self) -> bool:
        if not self.is_test and any(one.says("vote", "good") for one in self.votes):
            # Beside people's votes, "correct" is what they said.
            return False
        if self.has_verdicts:
            return self.has_question or self.is_test or not (self.listed or self.role or self._are_tickets())
        return self.is_test and bool(self.scores) and (self.has_question or self.has_reply)

    def _are_tickets(self) -> bool:
        """A ticket may carry the chat that led to it, and a rating of the help desk."""
        numbers = [one for one in self.columns if numbers_tickets(one)]
        is_named = self.draft.hints("ticket")
        if (self.is_test and not is_named) or (
            self.role and not self.listed and speakers.names_a_side(self.role)
        ):
            return False
        marks = [
            bool(numbers) or any(one.says("ticket") and not one.says("test") for one in self.columns),
            any(one.says("priority") for one in self.columns),
            any(one.says("resolution") for one in self.columns),
            any(one.says("success") and one.is_text for one in self.columns),
            bool(SUBJECT.best(self.columns)),
            any(one.says_only("description", "ticket") and one.is_prose for one in self.columns),
        ]
        if is_named:
            return True
        is_rated = bool(self.votes) and self.is_exchange
        has_words = bool(SUBJECT.best(self.columns) or DESCRIPTION.best(self.columns))
        if any(one.is_unique for one in numbers) and not is_rated:
            return has_words or sum(marks) >= 2
        is_chat = self.listed or (self.is_exchange and (self.session or self.draft.hints("session", "log")))
        is_other = is_chat or is_rated or (self.is_feedback and self.votes)
        return has_words and sum(marks) >= 2 and not is_other

    def _are_messages(self, role: Profile) -> bool:
        if self.votes and len(role.counts) == 1:
            # These are only the replies that were rated.
            return False
        is_of_two = len(role.counts) == 2 and bool(TEXT.best(self.free))
        return (
            speakers.names_a_side(role)
            or bool(self.session)
            or is_of_two
            or self.draft.hints("session", "log")
        )

    def _is_live(self) -> bool:
        """Whether something shows that people, and not a test, asked the questions."""
        is_voted = any(not one.numbers or one.says("user", "vote") for one in self.votes)
        is_named = self.is_feedback or self.draft.hints("session", "log")
        return bool(self.session or USER.best(self.free) or is_voted or is_named)

    def _is_partly_rated(self) -> bool:
        """A log of every exchange, of which some were rated, is also the traffic that rates are taken from."""
        unrated = (
            not one.is_full or (not self.is_feedback and any(_is_unrated(cell, words) for cell in one.counts))
            for one, words in self.votes.items()
        )
        is_log = any(unrated) or (self.session and not self.session.is_unique) or escalations(self.free)
        return bool(is_log) and "each" not in self.draft.mapping

    def _without_judgements(self) -> str | None:
        if written_feedback(self.free) and not self.is_exchange:
            return "feedback"
        if self.has_question and self.draft.hints("bad", "fault", "good", "like") and not self.is_test:
            # Only the file's name says that these exchanges were picked out.
            return "feedback"
        if self.is_feedback and (
            has_expected(self.columns) or (not self.is_exchange and TEXT.best(self.free))
        ):
            return "feedback"
        is_answered = self.has_reply or any(one.says("actual") for one in self.free)
        if self.has_question and self.has_expected:
            return "results" if is_answered else "cases"
        if self.draft.is_of_tests and not self._is_live():
            return (
                "results"
                if (self.is_exchange or self.has_expected) and self.draft.hints("score", "verdict")
                else None
            )
        may_grade = any(
            one.says("verdict", "score") and not (one.says("measure") or one.is_prose) for one in self.free
        )
        is_log = self._is_live() or self.has_times
        if self.is_exchange:
            return "chats" if is_log or not may_grade else None
        # Some logs keep only what people asked.
        is_asked = self.has_question or (self.draft.hints("session", "log") and TEXT.best(self.free))
        return "chats" if is_asked and is_log and not self.has_reply else None


def _is_unrated(cell: str, words: dict[str, str]) -> bool:
    return not words.get(cell) and (
        (cell in ("0", "0.0") and len(words) > 3) or "neutral" in cell_meanings(cell)
    )
