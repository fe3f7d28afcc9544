"""failtrail.toml, checked."""

import difflib
import tomllib
import typing
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, model_validator

from failtrail.model.errors import FailtrailError
from failtrail.model.settings.agents import AgentSettings
from failtrail.model.settings.alerts import AlertSettings
from failtrail.model.settings.base import Section, ZoneName
from failtrail.model.settings.files import FileSettings, Mapping
from failtrail.model.settings.gate import GateSettings
from failtrail.model.settings.operation import BackupSettings, NamingRule, PrivacySettings, ScheduleSettings
from failtrail.model.settings.patterns import PatternSettings
from failtrail.model.settings.regression import CandidateSettings, ReevaluateSettings
from failtrail.model.settings.reports import ReportSettings
from failtrail.model.settings.sources import (
    FeedbackSettings,
    FreshnessSettings,
    SourceSettings,
    TicketSettings,
)
from failtrail.model.settings.triage import TriageSettings
from failtrail.model.settings.validation import ValidationSettings


class Settings(Section):
    """These stand at the top of the file, before any section."""

    # Days are cut in this zone, and times that name no zone are read in it.
    timezone: ZoneName = "UTC"
    # The language of reports, notifications, the review page and the review spreadsheet.
    language: Literal["en", "zh"] = "en"
    agents: dict[str, AgentSettings] = {}
    naming: list[NamingRule] = []
    files: FileSettings = Field(default_factory=FileSettings)
    mappings: dict[str, Mapping] = {}
    sources: dict[str, SourceSettings] = {}
    tickets: TicketSettings = Field(default_factory=TicketSettings)
    feedback: FeedbackSettings = Field(default_factory=FeedbackSettings)
    freshness: FreshnessSettings = Field(default_factory=FreshnessSettings)
    validation: ValidationSettings = Field(default_factory=ValidationSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    patterns: PatternSettings = Field(default_factory=PatternSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    triage: TriageSettings = Field(default_factory=TriageSettings)
    candidates: CandidateSettings = Field(default_factory=CandidateSettings)
    reevaluate: ReevaluateSettings = Field(default_factory=ReevaluateSettings)
    reports: ReportSettings = Field(default_factory=ReportSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    backups: BackupSettings = Field(default_factory=BackupSettings)
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)

    @model_validator(mode="after")
    def _aliases_are_unambiguous(self) -> "Settings":
        owners: dict[str, str] = {}
        for name, agent in self.agents.items():
            for alias in (name, *agent.aliases):
                if owners.setdefault(alias.casefold(), name) != name:
                    raise ValueError(f'"{alias}" names both {owners[alias.casefold()]} and {name}')
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def agent_name(self, name: str) -> str:
        """The agent that a name or alias stands for; an unknown name stands for itself."""
        for own_name, agent in self.agents.items():
            if name.casefold() in (alias.casefold() for alias in (own_name, *agent.aliases)):
                return own_name
        return name

    def agent(self, name: str) -> AgentSettings:
        return self.agents.get(self.agent_name(name)) or AgentSettings()


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise FailtrailError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise FailtrailError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        faults = "".join(f"\n  {_explain(dict(fault))}" for fault in error.errors())
        raise FailtrailError(f"{path} needs correcting:{faults}") from None


def _explain(fault: dict[str, Any]) -> str:
    place = ".".join(str(step) for step in fault["loc"]) or "agents"
    if fault["type"] != "extra_forbidden":
        return f"{place}: {fault['msg'].removeprefix('Value error, ')}"
    known = _keys_beside(fault["loc"])
    close = difflib.get_close_matches(str(fault["loc"][-1]), known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the settings here are {', '.join(known)}"
    return f"{place}: no such setting; {advice}"


def _keys_beside(place: tuple[str | int, ...]) -> list[str]:
    section: type[Section] = Settings
    for step in place[:-1]:
        if field := section.model_fields.get(str(step)):
            inner = (field.annotation, *typing.get_args(field.annotation))
            section = next((t for t in inner if isinstance(t, type) and issubclass(t, Section)), section)
    return list(section.model_fields)
