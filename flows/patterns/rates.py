"""How often a subject fails, beside how often the agent does."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import polars as pl

from failtrail.flows.patterns.records import exemplar_texts
from failtrail.flows.patterns.vectors import embed
from failtrail.model.tables.patterns import PATTERNS
from failtrail.transforms.language.routing import is_english
from failtrail.transforms.patterns.concentration import FEWEST_ASKED, Rate, rate_near
from failtrail.transforms.patterns.features import Vectors
from failtrail.transforms.patterns.texts import telling_questions
from failtrail.warehouse import Writer

_SAMPLED_CONVERSATIONS = 1000
# With fewer conversations that went well, there is nothing to set the failures against.
_FEWEST_SOUND = 20
_SPOKESMEN = 20


@dataclass
class Traffic:
    """A sample of what an agent is asked. It is read and embedded only when needed."""

    db: Writer
    agent: str
    as_of: datetime

    def __post_init__(self) -> None:
        self._vectors: dict[bool, Vectors] = {}

    @cached_property
    def _asked(self) -> pl.DataFrame:
        sample = self.db.frame(
            "patterns/asked", agent=self.agent, as_of=self.as_of, most=_SAMPLED_CONVERSATIONS
        )
        return telling_questions(sample)

    @cached_property
    def can_tell(self) -> bool:
        return self._asked.filter(~pl.col("has_failed"))["unit_id"].n_unique() >= _FEWEST_SOUND

    def questions(self, in_english: bool) -> tuple[pl.DataFrame, Vectors]:
        """Rows of unit_id, text and has_failed, and their vectors."""
        rows = self._asked.filter(in_english=in_english)
        if in_english not in self._vectors:
            self._vectors[in_english] = embed(self.db, rows["text"].to_list(), in_english)
        return rows, self._vectors[in_english]

    def rate(self, texts: list[str]) -> Rate | None:
        """Of the subject of these texts, in the language of most of them."""
        own = pl.DataFrame({"text": texts[:_SPOKESMEN]}).with_columns(in_english=is_english(pl.col("text")))
        in_english = bool(2 * own["in_english"].sum() >= len(own))
        rows, vectors = self.questions(in_english)
        if rows["has_failed"].all():
            return None
        subject = embed(self.db, own.filter(in_english=in_english)["text"].to_list(), in_english)
        return rate_near(subject, vectors, rows["unit_id"], rows["has_failed"].to_numpy())


def update_rates(db: Writer, traffic: Traffic) -> None:
    texts = exemplar_texts(db, traffic.agent)
    rates = {name: traffic.rate(own) for name, own in texts.items()} if texts and traffic.can_tell else {}
    rows = []
    for pattern_id in db.select(PATTERNS, agent=traffic.agent).distinct("pattern_id"):
        rate = rates.get(pattern_id)
        shares = (
            (round(rate.own, 3), round(rate.usual, 3))
            if rate and rate.asked >= FEWEST_ASKED
            else (None, None)
        )
        rows.append({"pattern_id": pattern_id, "failure_rate": shares[0], "usual_rate": shares[1]})
    db.update(PATTERNS, rows)
