"""Root-cause triage: [triage] and [triage.judge]."""

from pydantic import Field, model_validator

from failtrail.model.settings.base import Section


class JudgeSettings(Section):
    """An optional language model for what the rules cannot decide. It is sent redacted text.

    After three failures in a row, it is not asked again that night. A prompt that a content filter refuses is
    skipped for good.
    """

    # Whether it is used. It needs the `judge` extra.
    enabled: bool = False
    # An OpenAI-compatible address. There is no default, so that text goes only where someone sent it.
    base_url: str | None = Field(default=None, pattern=r"^https?://")
    # The model, or on Azure OpenAI the deployment.
    model: str | None = None
    # The environment variable that holds the key. A local server needs none.
    api_key_env: str | None = None
    # One run makes at most this many requests. Cached answers are free.
    max_requests: int = Field(default=100, ge=0)
    # A longer case than this is not sent.
    max_characters: int = Field(default=4000, ge=100)
    # It reads this many of each agent's leading patterns.
    max_patterns: int = Field(default=10, ge=0)
    # It reads this many members of each.
    examples: int = Field(default=8, ge=1)
    # How long to wait for an answer.
    timeout_seconds: float = Field(default=60, gt=0)

    @model_validator(mode="after")
    def _says_where(self) -> "JudgeSettings":
        if self.enabled and not (self.base_url and self.model):
            raise ValueError("an enabled judge needs base_url and model")
        return self


class TriageSettings(Section):
    """How failed trials are diagnosed."""

    # A problem is called systemic when this share of the failures has it in common.
    systemic_share: float = Field(default=0.8, gt=0.5, le=1)
    # It also takes at least this many failures.
    systemic_min_failures: int = Field(default=5, ge=2)
    # From this many failures on, the report shows only typical ones of each pattern.
    representatives_from: int = Field(default=15, ge=1)
    # It then shows at least this many.
    min_representatives: int = Field(default=3, ge=1)
    # It then shows at most this many.
    max_representatives: int = Field(default=5, ge=1)
    # A failure that outlasts this many recorded fixes is called a platform limitation.
    platform_after_fixes: int = Field(default=3, ge=1)
    # A set whose rate moves by no more than this after a fix is called flat.
    flat_within: float = Field(default=0.05, ge=0, le=1)
    # Users' votes count for this many days, and new evidence can change a suggestion for as long.
    evidence_days: int = Field(default=90, ge=1)
    # This many users must like the very answer that an eval fails, for the grader to be doubted.
    min_likes: int = Field(default=3, ge=1)
    # It takes this many distinct questions from users to call a case unrealistic.
    min_user_questions: int = Field(default=100, ge=1)
    # A case is unrealistic when its similarity to all of them is below this.
    far_below: float = Field(default=0.2, ge=0, le=1)
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
