"""What a score means. The application chose its name and scale, so nothing doubtful is guessed."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from failtrail.model.enums import Kind
from failtrail.model.settings.sources import FeedbackSettings, ScoreRule
from failtrail.sources.feedback.layout import Skip, text
from failtrail.sources.feedback.score_names import understood
from failtrail.sources.reading.records import Row
from failtrail.sources.reading.tables import header_key
from failtrail.sources.reading.values import KINDS, keyword_key

_STAFF = ("app", "annotation")
_WORDS = {
    **{keyword_key(word): Kind(kind) for word, kind in KINDS.items() if kind.startswith("thumbs")},
    **dict.fromkeys(("bad", "poor", "incorrect", "wrong", "fail", "dissatisfied"), Kind.THUMBS_DOWN),
    **dict.fromkeys(("good", "great", "correct", "pass", "satisfied"), Kind.THUMBS_UP),
}
# These labels are a vote under any name that mentions one; "positive" or "pass" could be a test's finding.
_VOTE = re.compile("thumb|like|vote|helpful|👍|👎|点赞|点踩")
_ABOUT_VOTES = re.compile("feedback|thumb|vote|reaction|rating|反馈")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
NAMES_SHOWN = 8


@dataclass(frozen=True)
class Score:
    name: str
    # A number, a truth value or a label; a score may have both a number and a label.
    values: tuple[Any, ...]
    # Who gave it, in the vendor's words: api, app, annotation, eval, model.
    source: str | None = None
    comment: str | None = None
    correction: str | None = None

    @property
    def words(self) -> list[str]:
        return [found for value in self.values if (found := text(value))]

    @property
    def number(self) -> float | None:
        for word in self.words:
            with suppress(ValueError):
                number = _TRUTH[word.lower()] if word.lower() in _TRUTH else float(word.replace(",", "."))
                if math.isfinite(number):
                    return number
        return None


class Scores:
    """Show it every score with `observe` first: a 1 is a thumbs-up only on a scale that ends there."""

    def __init__(self, settings: FeedbackSettings) -> None:
        self._rules = {header_key(name): rule for name, rule in settings.scores.items()}
        self._sources = {source.lower() for source in settings.sources}
        self._environments = {name.lower() for name in settings.ignore_environments}
        self._seen: dict[str, set[float]] = defaultdict(set)
        self._unknown: Counter[str] = Counter()

    def observe(self, score: Score) -> None:
        if (number := score.number) is not None:
            seen = self._seen[header_key(score.name)]
            seen.add(number if number in (-1, 0, 1, 2, 3, 4, 5) else math.inf)

    def check_environment(self, environment: str | None) -> None:
        name = (environment or "").lower()
        # Langfuse traces its own judges and experiments under this prefix.
        if name in self._environments or name.startswith("langfuse-"):
            raise Skip("not production traffic (feedback.ignore_environments)")

    def signal(self, score: Score) -> Row:
        """The signal's kind, comment, correction and details. Raises Skip if the score is not one."""
        rule = self._rules.get(header_key(score.name))
        source = (score.source or "api").lower()
        if rule is None and source not in self._sources:
            raise Skip("scored by an evaluator, not a person (feedback.sources)")
        if rule and rule.kind == "ignore":
            raise Skip("left out by feedback.scores")
        comment, correction = score.comment, score.correction
        kind: Kind | None
        if rule and rule.kind != "rating":
            kind, said = Kind(rule.kind), next(iter(score.words), None)
            comment, correction = (
                (comment or said, correction) if kind == Kind.COMMENT else (comment, correction or said)
            )
        elif rule and rule.model_dump(exclude_defaults=True):
            kind = _by_rule(rule, score)
        else:
            kind = self._by_custom(score, source, is_named=rule is not None)
        if correction and kind != Kind.THUMBS_DOWN:
            kind = Kind.OVERRIDE
        if kind is None:
            raise Skip("a score that is neither good nor bad")
        if kind == Kind.COMMENT and not comment:
            comment = next(iter(score.words), None)
        details = {"score": score.name, "value": score.number, "given_by": source}
        return {
            "kind": kind.value,
            "comment": comment,
            "correction": correction,
            "details": json.dumps(details),
        }

    def notes(self) -> Iterator[str]:
        if not (names := [name for name, _ in self._unknown.most_common(NAMES_SHOWN)]):
            return
        seen = self._seen[header_key(names[0])]
        if not seen:
            rule = 'down = ["LABEL"] and up = ["LABEL"]'
        elif seen <= {0, 1}:
            rule = "down = 1 if 1 or true is bad; down = 0 and up = 1 if it is good"
        else:
            rule = "down_at_most = NUMBER if low is bad; down_at_least = NUMBER if high is bad"
        yield (
            f"Scores named {', '.join(names)} were left out: they do not say which way is good. To count one, "
            f"add to failtrail.toml under [feedback.scores.{json.dumps(names[0], ensure_ascii=False)}]: {rule}."
        )

    def _by_custom(self, score: Score, source: str, *, is_named: bool) -> Kind | None:
        key, number, name = header_key(score.name), score.number, understood(score.name)
        is_thumb = is_named or name.is_thumb or (source in _STAFF and name.is_merit)
        is_feedback = is_thumb or name.is_scale
        is_about_votes = is_feedback or _ABOUT_VOTES.search(key)
        label = next((word for word in map(keyword_key, score.words) if word in _WORDS), None)
        seen = self._seen[key]
        is_truth = any(word.lower() in _TRUTH for word in score.words)
        if label and (is_feedback or (is_about_votes and _VOTE.search(label))):
            return _WORDS[label]
        if number is None and (is_about_votes or re.search("comment|^notes?$", key)):
            is_prose = any(len(word.split()) > 2 or not word.isascii() for word in score.words)
            if score.comment or is_prose or (score.words and "comment" in key):
                return Kind.COMMENT
        if is_feedback and number is not None:
            if is_truth or (seen <= {-1, 0, 1} and (is_thumb or seen != {1})):
                if name.is_complaint:
                    return Kind.THUMBS_DOWN if number else None
                is_neutral = number == 0 and -1 in seen
                return None if is_neutral else Kind.THUMBS_UP if number == 1 else Kind.THUMBS_DOWN
            if name.is_five_stars and seen <= {1, 2, 3, 4, 5}:
                return _by_rule(ScoreRule(down_at_most=2, up_at_least=4), score)
        if score.correction or not score.words:
            return None
        self._unknown[score.name[:60]] += 1
        raise Skip("a score whose meaning is not known (feedback.scores)")


def _by_rule(rule: ScoreRule, score: Score) -> Kind | None:
    number = score.number
    given = {*map(keyword_key, score.words), repr(number)}
    for kind, words, most, least in (
        (Kind.THUMBS_DOWN, rule.down, rule.down_at_most, rule.down_at_least),
        (Kind.THUMBS_UP, rule.up, rule.up_at_most, rule.up_at_least),
    ):
        if given.intersection(keyword_key(str(_TRUTH.get(word.lower(), word))) for word in words):
            return kind
        if number is not None and (most, least) != (None, None):
            lowest, highest = -math.inf if least is None else least, math.inf if most is None else most
            if lowest <= number <= highest:
                return kind
    return None
