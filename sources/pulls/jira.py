"""Issues from Jira Cloud or Data Center."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from failtrail.sources.feedback.tickets import TicketReader
from failtrail.sources.formats import jira
from failtrail.sources.pulls.client import Client, Hidden
from failtrail.sources.pulls.paging import Page, Pull, RepeatedPageGuard, latest, sweep
from failtrail.sources.reading.records import dig


def pages(pull: Pull) -> Iterator[Page]:
    source = pull.source
    path = "rest/api/2/search" if source.data_center else "rest/api/3/search/jql"
    # A query copied from Jira's search box ends in its own order.
    wanted = re.sub(r"(?is)\border\s+by\s[^\"']*$", "", source.filter or "").strip()

    def walk(start: datetime, _end: datetime, created: Any) -> Iterator[tuple[list[Any], Any]]:
        # Dates as text would be read in the account's zone. In order of creation, an edit during
        # the pull can repeat an issue but cannot push one off its page.
        terms = [f"updated >= {_milliseconds(start)}"]
        if unread := ", ".join(map(str, sorted(visible - known))):
            first = _milliseconds(datetime.fromisoformat(pull.cursor["start"]))
            terms = [f"({terms[0]} OR (project in ({unread}) AND updated >= {first}))"]
        terms += [f"created >= {created}"] if created else []
        terms += [f"({wanted})"] if wanted else []
        query = {
            "jql": " AND ".join(terms) + " ORDER BY created ASC, key ASC",
            "fields": "*navigable,comment",
            "expand": "names",
            "maxResults": source.page_size or 100,
        }
        page: dict[str, Any] = {}
        circles = RepeatedPageGuard()
        while True:
            reply = client.get(path, query | page)
            issues, names = reply.records("issues"), dig(reply.json, "names")
            if reached := latest(issues, lambda issue: issue["fields"]["created"]):
                created = _milliseconds(reached)
            issues = [issue | {"names": names} if isinstance(issue, dict) else issue for issue in issues]
            if source.data_center:
                _mark_comments(client, pull, issues)
            yield issues, created
            if source.data_center:
                # The server may allow a smaller page than was asked for.
                step = len(issues) or reply.json.get("maxResults") or query["maxResults"]
                page = {"startAt": page.get("startAt", 0) + step}
                if page["startAt"] >= reply.json["total"]:
                    return
            elif reply.json.get("isLast") or not reply.json.get("nextPageToken"):
                return
            else:
                page = {"nextPageToken": reply.json["nextPageToken"]}
            circles.check(page)

    with Client(source) as client:
        # Jira can answer a bad token with an empty search, which would look like a quiet night.
        client.get(f"rest/api/{2 if source.data_center else 3}/myself")
        # A search passes over hidden projects in silence, so one that comes into sight is read from the start.
        visible = _visible_projects(client, is_data_center=source.data_center)
        known = visible.intersection(pull.cursor.get("projects", visible))
        pull = replace(pull, cursor=pull.cursor | {"projects": sorted(known)})
        for page in sweep(pull, pull.look_back(2), walk):
            yield page
        yield Page([], page.cursor | {"projects": sorted(visible)})


def _visible_projects(client: Client, *, is_data_center: bool) -> set[int]:
    """The ids of those whose issues the account may browse."""
    if is_data_center:
        return {int(project["id"]) for project in client.get("rest/api/2/project").json}
    found: list[int] = []
    while True:
        reply = client.get(
            "rest/api/3/project/search", {"action": "browse", "startAt": len(found), "maxResults": 100}
        )
        found += (ids := [int(project["id"]) for project in reply.records("values")])
        if reply.json.get("isLast", True) or not ids:
            return set(found)


def _mark_comments(client: Client, pull: Pull, issues: list[Any]) -> None:
    """A search on Data Center does not say which comments are internal; an issue's own list does."""
    reader = TicketReader(jira.DESK, pull.settings)
    for issue in issues:
        is_answered = dig(issue, "fields", "resolution") and dig(issue, "fields", "comment", "comments")
        if is_answered and (pull.source.agent or reader.may_be_linked(issue)):
            with suppress(Hidden):
                reply = client.get(f"rest/api/2/issue/{int(issue['id'])}/comment", {"expand": "properties"})
                issue["fields"]["comment"]["comments"] = reply.records("comments")


def _milliseconds(moment: datetime) -> int:
    return int(moment.timestamp()) * 1000
