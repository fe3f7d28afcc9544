"""Reports, sharing and notifications: [reports]."""

from typing import Literal

from pydantic import Field

from failtrail.model.settings.base import Section


class ReportSettings(Section):
    """Reports, the shared folder and notifications."""

    # The page size of Word files.
    paper: Literal["a4", "letter"] = "a4"
    # The digest shows this many patterns in full.
    top_patterns: int = Field(default=5, ge=1, le=50)
    # It quotes this many examples for each. With 0 it quotes no message.
    examples: int = Field(default=3, ge=0, le=10)
    # A chart covers this many days.
    trend_days: int = Field(default=28, ge=14, le=180)
    # A table stops after this many rows, and the rest go in a spreadsheet beside the report.
    table_rows: int = Field(default=15, ge=1)
    # The triage report of a large run shows this many groups of failures.
    failure_groups: int = Field(default=10, ge=1)
    # Reports are deleted after this many days; 0 keeps them for good. An agent's newest report of each kind
    # stays, unless it is older than `privacy.retention_days`.
    keep_days: int = Field(default=365, ge=0, le=36500)

    # A folder for colleagues, which gets the newest reports and the views. Its parent must exist.
    share_folder: str | None = None
    # The formats in which views are copied there. `[]` copies none. Each run rewrites them all, so the cost
    # grows with your history. Excel opens at most 1,048,576 rows.
    share_views: list[Literal["parquet", "csv"]] = ["parquet"]

    # Apprise URLs, or `env:NAME`, of those who hear about every agent.
    notify: list[str] = Field(default=[], repr=False)
    # Whether messages hold patterns' titles, which are made from customers' words.
    notify_titles: bool = False
    # An address that ends each message, such as that of the shared folder.
    notify_link: str | None = None
