"""GitHub issues: REST replies, and `gh issue list --json`."""

import re

from failtrail.sources.feedback.layout import Entry, Layout, Skip
from failtrail.sources.feedback.tickets import Desk
from failtrail.sources.format import Format
from failtrail.sources.reading.records import Row, dig

ISSUES = Layout(
    {
        # The API and `gh` give one issue different ids, but the same address.
        "id": ("_reference", "id", "number"),
        "url": ("html_url", "url"),
        "occurred_at": "created_at",
        "updated": "updated_at",
        "subject": "title",
        "description": "body",
        "resolution": "_closing_reply",
        "requester": ("user.login", "author.login", "user", "author"),
        "people": ("user", "author", "assignee", "assignees"),
        "tags": "labels",
    },
    marks=(("number", "title", "created_at", ("html_url", "url", "labels", "body", "author")),),
    lists=("items",),
    envelope=("incomplete_results",),
    watched=("subject", "description", "tags"),
)
_ADDRESS = re.compile(r"/([^/]+/[^/]+)/(issues|pulls?)/([0-9]+)$")


def _prepare(issue: Row) -> Row:
    address = _ADDRESS.search(Entry(issue, ISSUES).text("url") or "")
    if issue.get("pull_request") or (address and address[2] != "issues"):
        raise Skip("a pull request")
    added: Row = {"_reference": f"{address[1]}#{address[3]}", "repository": address[1]} if address else {}
    if isinstance(issue.get("labels"), str):
        added["labels"] = issue["labels"].split(",")
    if isinstance(comments := issue.get("comments"), list) and str(issue.get("state")).lower() == "closed":
        replies = [it for it in comments if dig(it, "author", "login") != dig(issue, "author", "login")]
        added["_closing_reply"] = dig(replies, -1, "body")
    return issue | added


DESK = Desk("github", ISSUES, ("repository", "state", "state_reason", "type", "milestone"), _prepare)
FORMATS = [Format("github", ISSUES.recognise, DESK.read, 42)]
