"""A month of steady feedback on four subjects, for the tests of patterns' standing and of the review page."""

import itertools
import shutil
from datetime import date, timedelta
from functools import cache

from failtrail.flows.patterns.assessment import assess_patterns
from failtrail.flows.patterns.grouping import group_items
from failtrail.flows.regression.guards import check_guards
from tests.support.driver import Driver, put_back
from tests.support.subjects import SUBJECTS

STEADY = ("password", "refund", "printer")
LAST_DAY = 28
_numbers = itertools.count()


def day(number):
    return date(2026, 3, 1) + timedelta(number - 1)


def complaints(subject, number, count, **more):
    return [
        {
            "id": f"{subject}-{next(_numbers)}",
            "occurred_at": f"{day(number)}T10:{at % 60:02}:00Z",
            "kind": "thumbs_down",
            "user_message": SUBJECTS[subject][(at + number) % 8],
            "agent_response": "Please see our help pages.",
            "agent_version": "v1",
            **more,
        }
        for at in range(count)
    ]


def steady(*days, each=6, **more):
    return [row for number in days for subject in STEADY for row in complaints(subject, number, each, **more)]


def results(subject, number, outcome, version="v1", eval_set="core"):
    labels = {"run": f"{subject}-{number}", "run_at": f"{day(number)}T12:00:00Z", "agent_version": version}
    return [
        labels
        | {
            "eval_set": eval_set,
            "input": text,
            "expected": "Ten days.",
            "actual": "Soon.",
            "outcome": outcome,
        }
        for text in SUBJECTS[subject][:3]
    ]


def night(ws, number, *files):
    """Only the stages that patterns depend on, which keeps the tests quick."""
    if files:
        ws.cli("ingest", *(ws.write(f"{next(_numbers)}.csv", rows) for rows in files))
    workspace = ws.open()
    for stage in (group_items, check_guards, assess_patterns):
        stage(workspace, workspace.end_of(day(number)))


def pattern(ws, subject):
    ids = f"SELECT mode(pattern_id) FROM signals WHERE source_id LIKE '{subject}-%'"
    return ws.sql(f"FROM patterns WHERE pattern_id = ({ids})")[0]


@cache
def _saved_month(folder):
    ws = Driver(folder / "month").init()
    night(ws, LAST_DAY, steady(*range(1, LAST_DAY + 1)))
    return shutil.copytree(ws.root, folder / "saved-month")


def month(factory):
    return put_back(_saved_month(factory.getbasetemp()), factory)
