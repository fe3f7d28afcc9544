"""Naming rules, privacy and scheduling: [[naming]], [privacy] and [schedule]."""

import re

from pydantic import Field, NonNegativeFloat, model_validator

from failtrail.model.settings.base import Section


class NamingRule(Section):
    """Takes labels from a file's path. A label may be a template of groups, such as `"{set}-suite"`."""

    # A regular expression that is searched for in the path, written with `/` on every system. Its groups
    # named `agent`, `version`, `set`, `run` and `time` give those labels.
    pattern: str
    # The agent of the files that match.
    agent: str | None = None
    # Their version.
    version: str | None = None
    # Their test set.
    set: str | None = None
    # Their run's name.
    run: str | None = None
    # How the group `time` is written, as a `strftime` pattern.
    time_format: str = "%y%m%d_%H%M"

    @model_validator(mode="after")
    def _is_usable(self) -> "NamingRule":
        try:
            groups = dict.fromkeys(re.compile(self.pattern).groupindex, "")
            for template in (self.agent, self.version, self.set, self.run):
                (template or "").format(**groups)
        except re.error as error:
            raise ValueError(f"the pattern is not a regular expression: {error}") from None
        except (KeyError, IndexError) as error:
            raise ValueError(f"a label uses {error}, which is no named group of the pattern") from None
        return self


# Raised whenever redaction finds more, so that an upgrade applies it to what is stored.
REDACTION_EDITION = 2


class PrivacySettings(Section):
    """What is redacted, and how long text is kept."""

    # More to redact, as regular expressions by name, such as `{ member = 'MB-[0-9]{6}' }`. They cannot look
    # ahead or behind.
    patterns: dict[str, str] = {}
    # Values that are never redacted, such as your own help address.
    allow: list[str] = []
    # Whether people's names are looked for in free text.
    names: bool = True
    # The BERT or DistilBERT tagger that finds names, as a Hugging Face name or a folder.
    name_model: str = "dslim/distilbert-NER"
    # Whether Presidio also looks for names and places. It needs the `presidio` extra, and is slow because it
    # reads every text.
    presidio: bool = False
    # The installed spaCy model that Presidio uses, or its folder.
    presidio_model: str = "en_core_web_lg"
    # Text is dropped after this many days, and counts are kept. Without it, text is kept for good.
    retention_days: int | None = Field(default=None, gt=0)


class ScheduleSettings(Section):
    """When the work runs by itself, and how it is watched. Restart `serve` after changing a time or the port."""

    # When the nightly run starts, as a cron line in the workspace's zone. `""` turns it off.
    nightly: str = "0 2 * * *"
    # The same for the re-evaluation.
    reevaluate: str = "0 4 * * 1"
    # The port of the Prefect server that `serve` starts.
    port: int = Field(default=4200, gt=0, lt=65536)
    # An address that is fetched after each night that worked. `env:NAME` reads it from the environment.
    heartbeat_url: str | None = None
    # The address of a Dask cluster that shares the work, such as `"tcp://host:8786"`.
    dask_scheduler: str | None = None
    # `status` calls a night overdue after this many hours.
    overdue_hours: float = Field(default=36, gt=0)
    # The pauses before each retry of a task. `[]` turns retries off.
    retry_seconds: list[NonNegativeFloat] = Field(default=[15, 60, 240], max_length=50)
    # How long a second writer queues before it gives up with a message. A night also waits this long for a
    # re-evaluation.
    wait_seconds: float = Field(default=600, ge=0)


class BackupSettings(Section):
    """The backups that each night makes."""

    # This many days' backups are kept. With 0, none is made.
    keep: int = Field(default=3, ge=0)
