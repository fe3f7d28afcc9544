"""Drives a workspace through the command line, in process."""

import csv
import io
import json
import shutil

from click.testing import CliRunner

from failtrail.cli.main import failtrail
from failtrail.model.workspace import Workspace


class Driver:
    def __init__(self, root):
        self.root = root

    def init(self):
        self.cli("init")
        return self

    def open(self):
        return Workspace.open(self.root)

    def cli(self, *args, code=0, input=None):
        words = ["-w", str(self.root), *map(str, args)]
        result = CliRunner().invoke(failtrail, words, input, catch_exceptions=False)
        assert code is None or result.exit_code == code, result.output
        return result

    def json(self, *args, code=0):
        return json.loads(self.cli("--json", *args, code=code).stdout)

    def sql(self, query):
        return self.json("sql", query)

    def column(self, query):
        return [next(iter(row.values())) for row in self.sql(query)]

    def configure(self, text):
        """Replace the settings."""
        self.write("failtrail.toml", text)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = _serialised(content, path.suffix)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def put_back(saved, factory):
    """A fresh copy of `saved-NAME` as `NAME`, where it was made: a workspace that has moved is published anew."""
    root = saved.with_name(saved.name.removeprefix("saved-"))
    root.rename(factory.mktemp("used") / root.name)
    return Driver(shutil.copytree(saved, root))


def _serialised(rows, suffix):
    if suffix == ".json":
        return json.dumps(rows, default=str, ensure_ascii=False)
    if suffix == ".jsonl":
        return "".join(json.dumps(row, default=str, ensure_ascii=False) + "\n" for row in rows)
    rows = list(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
