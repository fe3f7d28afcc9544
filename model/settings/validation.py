"""Checks on a whole load: [validation]."""

from typing import Literal

from pydantic import Field

from failtrail.model.settings.base import Section

Action = Literal["warn", "halt", "off"]


class ValidationSettings(Section):
    """Checks on a whole load. None halts a load unless you ask, since an odd load is usually better than none."""

    # What to do when a day has far more or fewer records than usual.
    volume: Action = "warn"
    # What to do when unusually many records have no question.
    blank_questions: Action = "warn"
    # What to do when unusually few votes have a reply.
    joined_votes: Action = "warn"
    # What to do when one kind of signal nearly vanishes, or crowds out the others.
    kind_mix: Action = "warn"
    # The same for each of your own suites, by its file's name without `.json`. One that is not listed warns.
    suites: dict[str, Action] = {}
    # A load is held against this many days of history, counted back from the last good load.
    history_days: int = Field(default=28, ge=7)
    # A share is judged only on at least this many new records.
    min_records: int = Field(default=10, gt=0)
    # The margin for `blank_questions` and `joined_votes`.
    share_change: float = Field(default=0.2, gt=0, lt=1)
    # The margin for `volume` and `kind_mix`.
    factor: float = Field(default=4, gt=1)

    def action(self, check: str) -> Action:
        """For a built-in check or, as `suite:NAME`, one of the user's suites."""
        if check.startswith("suite:"):
            return self.suites.get(check.removeprefix("suite:"), "warn")
        action: Action = getattr(self, check)
        return action
