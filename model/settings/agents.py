"""An agent and its manifest: [agents.NAME] and [agents.NAME.sets.SET]."""

import re
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, model_validator

from failtrail.model.settings.base import Section

Tier = Literal["low", "medium", "high", "critical"]
TIERS: tuple[Tier, ...] = get_args(Tier)


def _as_share(value: object) -> float:
    if isinstance(value, str) and re.fullmatch(r"[0-9]+(\.[0-9]+)? ?%", value):
        value = round(float(value[:-1]) / 100, 12)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError('must be a share from 0 to 1, such as 0.95, or a percentage such as "95%"')
    return float(value)


Share = Annotated[float, BeforeValidator(_as_share)]


class RiskFactors(Section):
    """Five ratings of the agent's risk. Without `risk_tier`, the highest of them is its tier."""

    # How much harm a wrong answer or action does.
    severity: Tier | None = None
    # How many people use the agent.
    reach: Tier | None = None
    # How much it does without a person's approval.
    autonomy: Tier | None = None
    # How closely its work is regulated.
    regulation: Tier | None = None
    # How sensitive the data is that it handles.
    data_sensitivity: Tier | None = None


class SetSettings(Section):
    """A test set's entry in the manifest, which says what the gate asks of the set."""

    # What the set tests. Until this is given, the gate holds the set against the targets of both types.
    type: Literal["capability", "trust_safety"] | None = None
    # What the set is about, such as accuracy or tool use. Triage goes by it to order and explain failures.
    category: str | None = None
    # The grading methods that count, in any case and spacing. With none listed, all do. Critical assertions
    # always count. If a listed method graded nothing while another's failures are left out, the verdict is
    # INCONCLUSIVE, because the name may be misspelt.
    methods: list[str] = []
    # The same for single cases, named by id or question, as in `{ c17 = ["Compare meaning"] }`.
    case_methods: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    # Whether missing the target stops a release. A set is hard unless it is exploratory.
    gate: Literal["hard", "soft"] | None = None
    # The pass rate to reach, as `0.95` or `"95%"`. Without one, the risk tier gives a provisional target.
    target: Share | None = None
    # An exploratory set need not be run for a version to ship.
    regression_class: Literal["gate-only", "regression", "exploratory"] = "regression"
    # Whether missing the hard target gives BLOCK instead of ITERATE.
    deployment_critical: bool = False
    # Whether each verdict notes that a person must review this set.
    human_review: bool = False
    # Who looks after the set.
    owner: str | None = None
    # Files or folders that hold the facts on which this set's expected answers rest. Text, Markdown, CSV,
    # JSON, YAML, HTML and Word files are read, but not PDF.
    ground_truth: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []

    @property
    def is_exploratory(self) -> bool:
        return self.regression_class == "exploratory"

    @property
    def is_hard(self) -> bool:
        return self.gate == "hard" if self.gate else not self.is_exploratory


class AgentSettings(Section):
    """One agent."""

    # Other names that its sources give it.
    aliases: list[str] = []
    # Files or folders, from the workspace, that hold the facts on which expected answers rest. Text,
    # Markdown, CSV, JSON, YAML, HTML and Word files are read, but not PDF.
    ground_truth: list[str] = []
    # Apprise URLs, or `env:NAME`, of those who hear about this agent only.
    notify: list[str] = []
    # Sets any target that is left out. With neither this nor `risk`, the tier is medium.
    risk_tier: Tier | None = None
    risk: RiskFactors = Field(default_factory=RiskFactors)
    sets: dict[str, SetSettings] = {}

    @model_validator(mode="after")
    def _sets_are_distinct(self) -> "AgentSettings":
        names: dict[str, str] = {}
        for name in self.sets:
            if names.setdefault(name.casefold(), name) != name:
                raise ValueError(f'the sets "{names[name.casefold()]}" and "{name}" differ only in case')
        return self

    @property
    def tier(self) -> Tier:
        """The stated tier, else that of the highest rated factor, else medium."""
        rated = [tier for tier in TIERS if tier in vars(self.risk).values()]
        return self.risk_tier or (rated[-1] if rated else "medium")

    def listed(self, eval_set: str) -> SetSettings | None:
        """A set's entry in the manifest, whatever the case of its name."""
        return next((s for name, s in self.sets.items() if name.casefold() == eval_set.casefold()), None)
