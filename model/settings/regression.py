"""Candidates and re-evaluation: [candidates] and [reevaluate]."""

from typing import Literal

from pydantic import Field, model_validator

from failtrail.model.settings.base import Section
from failtrail.model.settings.sources import Connection, Url


class CandidateSettings(Section):
    """How regression cases are drafted."""

    # A pattern gets this many cases, besides neighbours. Rejected ones are replaced, up to three times as many.
    per_pattern: int = Field(default=3, ge=0)
    # A pattern with fewer conversations gets no cases.
    min_conversations: int = Field(default=2, ge=1)
    # This many of an agent's most urgent patterns get drafts. Others follow as these are approved.
    max_patterns: int = Field(default=100, ge=1)
    # A question that comes after more exchanges than this is not drafted.
    max_earlier_pairs: int = Field(default=12, ge=0)
    # Questions this close in meaning are the same case.
    duplicate_similarity: float = Field(default=0.96, gt=0, le=1)
    # A well-answered question must be this close in meaning to serve as a neighbour.
    neighbour_similarity: float = Field(default=0.6, ge=0, le=1)
    # The test set that cases go into. List it in the manifest to give it a type and a target.
    eval_set: str = Field(default="regression", min_length=1)
    # The same for cases that the agent must refuse.
    refusal_set: str = Field(default="regression-refusals", min_length=1)


class CopilotStudioRunner(Connection):
    """Runs test sets that you have imported in Copilot Studio."""

    # The Power Platform API. Change it for a national cloud.
    url: Url = "https://api.powerplatform.com"
    # The Power Platform environment.
    environment_id: str = Field(pattern=r"^[\w-]+$")
    # The agent's id in Copilot Studio.
    bot_id: str = Field(pattern=r"^[\w-]+$")
    # For each set's name here, its id in the portal.
    test_sets: dict[str, str] = Field(min_length=1)
    # Without it the run is anonymous, and tools that need a sign-in go unused.
    connection_id: str | None = None
    # Whether the published agent is tested, and not its draft.
    published: bool = False
    # How often to ask whether a run has finished.
    poll_seconds: float = Field(default=30, gt=0)
    # The app in Microsoft Entra through which `failtrail login` signs in.
    client_id: str | None = Field(default=None, pattern=r"^[\w-]+$")
    # Where to sign in. Change it for a national cloud.
    authority: Url = "https://login.microsoftonline.com"

    @property
    def signs_in_as_user(self) -> bool:
        return not self.secret_names

    @model_validator(mode="after")
    def _names_its_app(self) -> "CopilotStudioRunner":
        if self.signs_in_as_user and not (self.tenant_id and self.client_id):
            raise ValueError("give tenant_id and client_id, for `failtrail login`; or token_env")
        return self


class Runner(Section):
    """The eval tool that `reevaluate` runs for one agent. Give either `command` or `copilot_studio`."""

    # The program and its arguments. `{suite}`, `{out}`, `{agent}`, `{version}`, `{set}` and `{repeat}` are
    # filled in. It runs in the workspace, without a shell, and may write any results that `ingest` reads.
    # Without `{suite}`, it runs its own cases.
    command: list[str] | None = Field(default=None, min_length=1)
    # The format of the file `{suite}`.
    format: Literal[
        "copilot-studio", "copilot-studio-conversations", "promptfoo", "inspect", "vally", "jsonl"
    ] = "jsonl"
    # Which files in the folder `{out}` are loaded.
    results: str = "**/*"
    # The exit codes of a run that worked. Without it they are 0 and, for promptfoo, 100.
    ok_exit_codes: list[int] | None = None
    # Further environment variables for the command.
    env: dict[str, str] = {}
    copilot_studio: CopilotStudioRunner | None = None
    # The version under test. `--agent-version` outranks it.
    version: str | None = None
    # A command that prints the version under test, as `git describe` does.
    version_command: list[str] | None = Field(default=None, min_length=1)
    # Whether cases that nobody has reviewed are run too.
    drafts: bool = False
    # How many times each set is run.
    repeats: int = Field(default=1, ge=1)
    # How long each call may take.
    timeout_seconds: float = Field(default=3600, gt=0)

    @model_validator(mode="after")
    def _has_one_way_to_run(self) -> "Runner":
        if (self.command is None) == (self.copilot_studio is None):
            raise ValueError("give either command or copilot_studio")
        return self


class ReevaluateSettings(Section):
    """Running the regression suite."""

    runners: dict[str, Runner] = {}
    # Results older than this many days get a warning.
    stale_days: int = Field(default=14, ge=1)
