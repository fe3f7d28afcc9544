"""Which of an agent's complaints become candidates, which neighbours they get, and what they expect."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from failtrail.model.candidates import StoredCandidate
from failtrail.model.enums import Kind
from failtrail.model.hashing import keyed_hash, normalised
from failtrail.model.regression import Behaviour, Status
from failtrail.model.settings.regression import CandidateSettings
from failtrail.model.workspace import Workspace
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns.features import Vectors
from failtrail.transforms.patterns.texts import own_words, subject_words
from failtrail.transforms.regression import choosing, wording
from failtrail.transforms.regression.questions import Question, Signal, questions_of, whole_question

_SHORTLIST = 20
# The answers on offer are many, and are read each night.
_EMBEDDED_OF_ANSWERS = 100
# Older cases are still matched by their words.
_KNOWN_BY_MEANING = 3_000


class Feedback(Protocol):
    """What the drafter may ask for, each when it first needs it. The frames are those of sql/queries/regression."""

    def pool(self, wanting: pl.DataFrame) -> pl.DataFrame: ...
    def signals(self, wanted: pl.DataFrame) -> pl.DataFrame: ...
    def offers(self, kept: list[str]) -> pl.DataFrame: ...
    def complained(self, answers: pl.DataFrame) -> pl.DataFrame: ...
    def vectors(self, texts: pl.Series) -> Vectors: ...


@dataclass
class Drafter:
    workspace: Workspace
    agent: str
    as_of: datetime
    feedback: Feedback
    listener: Listener
    # The agent's candidates, which are changed and added to, and the signals that they rest on.
    held: list[StoredCandidate]
    sources: pl.DataFrame
    # The cases of its own test sets, newest first.
    known: list[dict[str, str]]
    # An id outlasts an edit to its question, and a rejected one outlasts its text.
    spent_ids: set[str]
    # The signals of outdated drafts, which are drafted first if they are sound, and so keep their ids.
    redrafted: set[str]
    # Rows to add to `candidate_sources` and to take from it, and to add to `known_guards`.
    links: list[dict[str, str]] = field(default_factory=list)
    lost_links: list[dict[str, str]] = field(default_factory=list)
    guards: list[dict[str, str]] = field(default_factory=list)
    pool: list[Question] = field(default_factory=list)
    _meanings: dict[str, Vectors] = field(default_factory=dict)

    @property
    def settings(self) -> CandidateSettings:
        return self.workspace.settings.candidates

    def draft(self, patterns: pl.DataFrame) -> None:
        """`patterns` has the open ones, each with how many more candidates it wants."""
        known_keys = wording.question_keys(case["input"] for case in self.known)
        self.known_by_key = dict(zip(reversed(known_keys), reversed(self.known), strict=True))
        self.taken = {*known_keys, *wording.question_keys(map(_text, self.held))}
        if (wanting := patterns.filter(pl.col("wanted") > 0)).height:
            self.pool = self._questions(self.feedback.pool(wanting))
            self._choose(dict(wanting.rows()))
        self._add_neighbours(set(patterns["pattern_id"]))
        self._find_expected()

    def _questions(self, wanted: pl.DataFrame) -> list[Question]:
        # A ticket's own words are its question. A comment is about a reply, and is none.
        asked = pl.coalesce(
            "user_message", pl.when(pl.col("kind") == Kind.TICKET).then(own_words(pl.col("comment")))
        )
        found = self.feedback.signals(wanted).with_columns(user_message=asked)
        signals = found.select(name for name in found.columns if name in Signal.__annotations__).to_dicts()
        return questions_of(
            [Signal(**row) for row in signals], self.settings.max_earlier_pairs, self.listener
        )

    @cached_property
    def _offers(self) -> pl.DataFrame:
        offers = self.feedback.offers(
            [*self.sources["item_id"], *(one.signal.signal_id for one in self.pool)]
        )
        return offers.with_columns(
            key=pl.Series(wording.question_keys(offers["user_message"]), dtype=pl.String)
        )

    @cached_property
    def _answers(self) -> pl.DataFrame:
        listener = replace(self.listener, most_embedded=_EMBEDDED_OF_ANSWERS)
        return choosing.usable_answers(self._offers.drop_nulls("answer"), listener)

    def _choose(self, wanted: dict[str, int]) -> None:
        if not self.pool:
            return
        known, held = self.known[:_KNOWN_BY_MEANING], list(self.held)
        duplicate = self.settings.duplicate_similarity
        texts = [*(one.text for one in self.pool), *map(_text, held), *(case["input"] for case in known)]
        asked, drafted, tested = np.split(self._vectors(texts), [len(self.pool), len(self.pool) + len(held)])
        places: dict[str, list[int]] = defaultdict(list)
        guarded: dict[str, set[tuple[str, str]]] = defaultdict(set)
        ids = self._ids([one.key for one in self.pool])
        # In other turns, the same words would only make the same case again, or bring a rejected one back.
        bare = wording.question_keys(one.input for one in self.pool)
        used = {one.item_id for one in held if not one.neighbour_of}
        for place, (question, likeness) in enumerate(zip(self.pool, asked @ tested.T, strict=True)):
            case = self.known_by_key.get(question.key) or self.known_by_key.get(bare[place] or question.key)
            if not case and likeness.max(initial=0) >= duplicate:
                case = known[int(likeness.argmax())]
            if case:
                guarded[question.signal.pattern_id].add((case["eval_set"], case["case_id"]))
                self.guards.append(case | {"agent": self.agent, "item_id": question.signal.signal_id})
            elif ids[place] not in self.spent_ids and question.signal.signal_id not in used:
                places[question.signal.pattern_id].append(place)

        answered = {*self._answers["key"], *self._answers["signal_id"]} - {""}
        for pattern_id, count in wanted.items():
            # Of those that ask the same, the one with most merit stands for the others.
            merits = {}
            for place in places[pattern_id]:
                one = self.pool[place]
                has_answer = not answered.isdisjoint([one.key, one.signal.signal_id])
                is_new = self.taken.isdisjoint([one.key, bare[place]])
                if is_new and (has_answer or not one.may_be_right) and not self._contradicts(one, self.held):
                    merits[place] = choosing.merit(one, has_answer) + (one.signal.signal_id in self.redrafted)
            free = list(
                {self.pool[place].key: place for place in sorted(merits, key=merits.__getitem__)}.values()
            )
            own = [n for n, one in enumerate(held) if one.pattern_id == pattern_id and not one.neighbour_of]
            count -= len(guarded[pattern_id])
            for n in choosing.choose(
                [merits[n] for n in free], asked[free], drafted[own], drafted, count, duplicate
            ):
                if not self._contradicts(self.pool[free[n]], self.held):
                    held.append(self._add(self.pool[free[n]], pattern_id))
                    drafted = np.vstack([drafted, asked[free[n]]])

    def contradicting(self) -> list[str]:
        """Untouched drafts that demand the opposite of a near copy which was reviewed or drafted earlier."""
        standing: list[StoredCandidate] = []
        lost = []
        for one in sorted(self.held, key=lambda one: (not one.reviewed_at, one.drafted_at, one.candidate_id)):
            if not one.reviewed_at and self._contradicts(one, standing):
                lost.append(one.candidate_id)
            else:
                standing.append(one)
        return lost

    def _contradicts(self, case: Question | StoredCandidate, others: list[StoredCandidate]) -> bool:
        """By the last message alone, since that is all that many tools show of a case."""
        rivals = [
            one.input for one in others if one.behaviour != case.behaviour and one.status != Status.REJECTED
        ]
        if not rivals:
            return False
        if missing := [text for text in {case.input, *rivals} if text not in self._meanings]:
            asked = {one.input for one in self.pool} | {one.input for one in self.held}
            missing = sorted({*missing, *asked} - self._meanings.keys())
            self._meanings |= dict(zip(missing, self._vectors(missing), strict=True))
        likeness = np.array([self._meanings[text] for text in rivals]) @ self._meanings[case.input]
        return bool(likeness.max() >= choosing.NEAR_COPY)

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        """Of the words that grouping embeds, so that most are in its cache."""
        text = pl.col("text")
        return self.feedback.vectors(
            pl.DataFrame({"text": texts}).select(subject_words(text).fill_null(text))["text"]
        )

    def _ids(self, keys: Sequence[str]) -> list[str]:
        hashes = keyed_hash(pl.Series([f"{self.agent}\n{key}" for key in keys]), self.workspace.secret)
        return [f"case-{digits[:10]}" for digits in hashes]

    def _add(self, question: Question, pattern_id: str, neighbour_of: str | None = None) -> StoredCandidate:
        [candidate_id] = self._ids([question.key])
        place = {"candidate_id": candidate_id, "pattern_id": pattern_id, "neighbour_of": neighbour_of}
        candidate = question.candidate(self.workspace.settings.zone, drafted_at=self.as_of, **place)
        lenders = {
            "question": question.signal.signal_id,
            "conversation": question.signal.conversation_key,
        }
        links = [
            {"candidate_id": candidate_id, "gave": gave, "item_id": item}
            for gave, item in lenders.items()
            if item
        ]
        self.links += links
        self.held.append(candidate)
        self.taken.add(question.key)
        self.spent_ids.add(candidate_id)
        return candidate

    def _add_neighbours(self, pattern_ids: set[str]) -> None:
        """Beside a pattern's first boundary case go a real one that is rightly handed off or refused, and
        a real one that is answered well. The pattern's own cases may already show the former."""
        anchors: dict[str, StoredCandidate] = {}
        for one in sorted(self.held, key=lambda one: (one.drafted_at, one.candidate_id)):
            if one.boundary and not one.neighbour_of and one.status != Status.REJECTED:
                anchors.setdefault(one.pattern_id, one)
        anchors = {pattern_id: one for pattern_id, one in anchors.items() if pattern_id in pattern_ids}
        searches = [
            (anchor, side)
            for anchor in anchors.values()
            for side in (str(anchor.boundary), Behaviour.ANSWER.value)
            if not any(
                one.behaviour == side and (one.neighbour_of or side != Behaviour.ANSWER)
                for one in self.held
                if one.pattern_id == anchor.pattern_id
            )
        ]
        for (anchor, side), found in zip(searches, self._shortlists(searches), strict=True):
            # A hand-off or refusal on another subject is worth borrowing only if the suite has none.
            takes_any = side != Behaviour.ANSWER and not any(
                one.behaviour == side and one.status != Status.REJECTED for one in self.held
            )
            for likeness, question in found:
                is_free = (
                    question.key not in self.taken and self._ids([question.key])[0] not in self.spent_ids
                )
                is_near = likeness >= self.settings.neighbour_similarity
                is_wanted = is_free and (is_near or takes_any) and question.behaviour == side
                if is_wanted and not self._contradicts(question, self.held):
                    self._add(question, anchor.pattern_id, anchor.candidate_id).boundary = anchor.boundary
                    break
        self._mark_one_sided(list(anchors.values()))

    def _mark_one_sided(self, anchors: list[StoredCandidate]) -> None:
        for anchor in anchors:
            # One case that must be handed off is enough to catch an agent that never does.
            is_answer = anchor.behaviour == Behaviour.ANSWER
            has_other_side = any(
                one.behaviour == anchor.boundary
                if is_answer
                else one.behaviour == Behaviour.ANSWER and one.pattern_id == anchor.pattern_id
                for one in self.held
                if one.status != Status.REJECTED
            )
            others = [code for code in anchor.cautions if code != "one_sided"]
            anchor.cautions = others if has_other_side else [*others, "one_sided"]

    def _shortlists(self, searches: list[tuple[StoredCandidate, str]]) -> list[list[tuple[float, Question]]]:
        """For each case and side, questions from that side, the nearest first."""
        if not searches:
            return []
        liked = self._answers.filter(kind=Kind.THUMBS_UP.value).select("signal_id", "key", "behaviour")
        designed = self._offers.filter("is_designed").select(
            "signal_id", "key", behaviour=pl.lit(Behaviour.HAND_OFF.value)
        )
        offered = pl.concat([liked, designed]).filter(~pl.col("key").is_in([*self.taken, ""]))
        sides = {
            side: offered.filter(behaviour=side).unique("key", keep="first", maintain_order=True)
            for _, side in searches
        }
        keys = {side: frame["key"].to_list() for side, frame in sides.items()}
        asked = wording.question_keys(_text(anchor) for anchor, _ in searches)
        alike = [
            sides[side]["signal_id"].gather(choosing.most_alike(key, keys[side], _SHORTLIST)).to_list()
            for (_, side), key in zip(searches, asked, strict=True)
        ]
        # The pattern's own conversations may have ended in a request for a person, which must be granted.
        own = defaultdict(list)
        for one in self.held:
            own[one.pattern_id].append(one.item_id)
        for question in self.pool:
            own[question.signal.pattern_id] += [question.signal.signal_id] * bool(question.sequel)
        ids = {one for some in (*alike, *(own[anchor.pattern_id] for anchor, _ in searches)) for one in some}
        wanted = pl.DataFrame({"signal_id": sorted(ids)}).with_columns(symptom=pl.lit(None, pl.String))
        found = {one.signal.signal_id: one for one in self._questions(wanted)}
        sequels = {signal_id: one.sequel for signal_id, one in found.items() if one.sequel}
        options = [
            [found[one] for one in some if one in found]
            + [sequels[one] for one in own[anchor.pattern_id] if one in sequels]
            for (anchor, _), some in zip(searches, alike, strict=True)
        ]
        texts = list(
            {*(one.text for some in options for one in some), *(_text(anchor) for anchor, _ in searches)}
        )
        vectors = dict(zip(texts, self._vectors(texts), strict=True))

        def likeness(anchor: StoredCandidate, one: Question) -> float:
            """A request for a person is on the subject of the conversation that it ends."""
            floor = self.settings.neighbour_similarity if one is sequels.get(one.signal.signal_id) else -1
            return max(float(vectors[_text(anchor)] @ vectors[one.text]), floor)

        return [
            sorted(((likeness(anchor, one), one) for one in some), key=lambda pair: -pair[0])
            for (anchor, _), some in zip(searches, options, strict=True)
        ]

    def _find_expected(self) -> None:
        """Give each untouched draft the best answer to its question that nobody has complained about."""
        linked = dict(self.sources.filter(gave="expected").select("candidate_id", "item_id").rows())
        # Its source was retracted.
        for one in self.held:
            if one.expected_source not in (None, "reviewer") and one.candidate_id not in linked:
                one.expected = one.expected_source = None
        drafts = [one for one in self.held if one.reviewed_at is None]
        keys = wording.question_keys(map(_text, drafts))
        own_ids = [one.item_id for one in drafts]
        answers = (
            self._answers.filter(pl.col("key").is_in(keys) | pl.col("signal_id").is_in(own_ids))
            if drafts
            else None
        )
        offered: dict[str, list[dict[str, Any]]] = defaultdict(list)
        bad: set[tuple[str, str]] = set()
        if answers is not None and answers.height:
            for answer in self._lendable(answers).iter_rows(named=True):
                offered[answer["signal_id"]].append(answer)
                offered[answer["key"]].append(answer)
            bad = self._complained_about(answers)
        replies = (
            pl.Series([one.bad_reply for one in drafts], dtype=pl.String)
            .to_frame()
            .select(normalised(pl.first()))
        )
        for draft, key, reply in zip(drafts, keys, replies.to_series(), strict=True):
            # A neighbour may come from its anchor's signal, whose correction is about the anchor's question.
            own = [one for one in offered[draft.item_id] if not draft.neighbour_of or one["key"] == key]
            fitting = (
                one
                for one in own + (offered[key] if key else [])
                if one["plain"] != reply
                and not bad & {(key, one["plain"]), (draft.pattern_id, one["plain"])}
                and choosing.fits(one["source"], one["behaviour"], draft.behaviour)
            )
            best = next(fitting, {})
            draft.expected, draft.expected_source = best.get("answer"), best.get("source")
            link = {"candidate_id": draft.candidate_id, "gave": "expected"}
            if best:
                self.links.append(link | {"item_id": best["signal_id"]})
            elif draft.candidate_id in linked:
                self.lost_links.append(link)

    def _lendable(self, answers: pl.DataFrame) -> pl.DataFrame:
        """A liked answer must suit anyone. One that followed earlier turns is for no case but its own."""
        liked = answers.filter(source="liked_answer")
        if liked.is_empty():
            return answers
        questions = self._questions(liked.select("signal_id", symptom=pl.lit(None, pl.String)))
        sound = [one for one in questions if wording.suits_anyone(one.input, one.reply or "")]
        keys = {one.signal.signal_id: one.key for one in sound}
        is_liked, signal_id = pl.col("source") == "liked_answer", pl.col("signal_id")
        return answers.filter(~is_liked | signal_id.is_in(list(keys))).with_columns(
            key=signal_id.replace_strict(keys, default=pl.col("key"), return_dtype=pl.String)
        )

    def _complained_about(self, answers: pl.DataFrame) -> set[tuple[str, str]]:
        """Pairs of a question's key, or a pattern, and a reply to it."""
        given = answers.select(pl.col("answer").unique())
        found = self.feedback.complained(given)
        replies = found.select(normalised(pl.col("agent_response"))).to_series()
        keys = wording.question_keys(found["user_message"])
        return {*zip(keys, replies, strict=True), *zip(found["pattern_id"], replies, strict=True)}


def _text(candidate: StoredCandidate) -> str:
    return whole_question(candidate.input, candidate.earlier_turns, candidate.needs_earlier_turns)
