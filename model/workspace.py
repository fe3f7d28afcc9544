"""A workspace: its folders, settings and secret."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property
from pathlib import Path

from failtrail.model.errors import FailtrailError
from failtrail.model.settings import Settings, read_settings

SETTINGS_FILE = "failtrail.toml"


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    # For one that is thrown away after a single report: the files that it was made for.
    made_for: tuple[Path, ...] = ()

    @classmethod
    def open(cls, root: Path) -> "Workspace":
        if not (root / SETTINGS_FILE).is_file():
            raise FailtrailError(
                f"{root.resolve()} is not a workspace: it has no {SETTINGS_FILE}. "
                "Run `failtrail init` there, or name a workspace with -w."
            )
        return cls(root.resolve(), read_settings(root / SETTINGS_FILE))

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def expectations(self) -> Path:
        return self.root / "expectations"

    @property
    def db(self) -> Path:
        return self.root / "db"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def candidates(self) -> Path:
        return self.root / "candidates"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def share_folder(self) -> Path | None:
        setting = self.settings.reports.share_folder
        return (self.root / Path(setting).expanduser()).resolve() if setting else None

    @property
    def warehouse_file(self) -> Path:
        return self.db / "warehouse.duckdb"

    @property
    def published_file(self) -> Path:
        return self.db / "published" / "failtrail.duckdb"

    @property
    def secret_file(self) -> Path:
        return self.db / "secret.key"

    @property
    def sign_ins(self) -> Path:
        return self.db / "sign-ins"

    @cached_property
    def secret(self) -> str:
        """Keys every id, pseudonym and redaction mark."""
        content = self.secret_file.read_bytes() if self.secret_file.is_file() else b""
        # A power cut can leave a file full of zeros.
        secret = content.decode("utf-8-sig", errors="replace").strip()
        if not (secret and secret.isascii() and secret.isprintable()):
            raise FailtrailError(
                f"{self.secret_file} is missing, empty or damaged, and new records cannot be matched to "
                f"stored ones without it. Copy db/secret.key out of any backup, such as a zip in {self.backups}."
            )
        return secret

    def model_named(self, name: str) -> str:
        """The full path if the name is a folder's, and otherwise a name on Hugging Face."""
        folder = self.root / name
        return str(folder.resolve()) if folder.is_dir() or name.startswith(".") else name

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.settings.zone).date()

    def end_of(self, day: date) -> datetime:
        return datetime.combine(day, time.max, self.settings.zone).astimezone(UTC)
