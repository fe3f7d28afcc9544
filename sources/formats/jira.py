"""Jira issues: API replies, and CSV exports in several languages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Layout
from failtrail.sources.feedback.tickets import Desk, labels
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row, dig

# Headers in English, Spanish, German, French and Chinese.
_KEY = (
    "issue key",
    "work item key",
    "clave de incidencia",
    "vorgangsschlüssel",
    "clé de ticket",
    "问题关键字",
)
_ID = ("issue id", "work item id", "id de la incidencia", "vorgangs-id", "id de ticket", "问题ID")
_SUMMARY = ("summary", "resumen", "zusammenfassung", "résumé", "概要", "摘要")
_REPORTER = ("reporter", "informador", "autor", "rapporteur", "报告人")
_ASSIGNEE = ("assignee", "persona asignada", "zugewiesene person", "bearbeiter", "responsable", "经办人")
ISSUES = Layout(
    {
        # A key changes when its issue is moved.
        "id": ("id", *_ID, "key", *_KEY),
        "occurred_at": ("created", "creada", "erstellt", "création", "创建日期", "已创建"),
        "updated": ("updated", "actualizada", "aktualisiert", "mise à jour", "已更新"),
        "subject": _SUMMARY,
        "description": ("description", "descripción", "beschreibung", "描述"),
        "resolution": "_closing_reply",
        "requester": (
            "reporter.accountId",
            "reporter.name",
            "reporter id",
            "reporter.displayName",
            *_REPORTER,
        ),
        "aliases": ("reporter.emailAddress", "reporter.name", "reporter.key", "reporter email"),
        "people": (*_REPORTER, *_ASSIGNEE, "creator", "watchers", "_people"),
        "tags": ("labels", "etiquetas", "stichwörter", "étiquettes", "标签"),
        "comments": ("comment", "comentario", "kommentar", "commentaire", "评论"),
    },
    marks=(("key", "fields"), (_KEY, _SUMMARY)),
    lists=("issues",),
    envelope=("isLast", "startAt", "maxResults"),
    watched=("subject", "tags"),
)
_BLOCKS = ("paragraph", "heading", "codeBlock", "hardBreak", "rule")


def _plain(node: Any, people: list[str]) -> Any:
    """The words of a rich-text tree, noting whom it mentions. Anything else stays as it is."""
    if dig(node, "type") != "doc":
        return node

    def words(part: Row) -> str:
        own = part.get("text") or dig(part, "attrs", "text") or dig(part, "attrs", "url") or ""
        if part.get("type") == "mention":
            people.append(own.lstrip("@"))
        inner = "".join(map(words, part.get("content") or ()))
        return f"{own}{inner}\n" if part.get("type") in _BLOCKS else f"{own}{inner}"

    return words(node).strip()


def _is_public(comment: Row) -> bool:
    """Only a comment that is known to have reached the customer may become an expected answer.

    Cloud says so in `jsdPublic`. Data Center says so only among the comment's properties, if asked for them.
    """
    properties = comment.get("properties")
    marks = (dig(it, "value", "internal") for it in properties or () if it["key"] == "sd.public.comment")
    if comment.get("visibility") or any(str(mark).lower() != "false" for mark in marks):
        return False
    return comment.get("jsdPublic", properties is not None) is True


def _prepare(names: Any, issue: Row) -> Row:
    if "fields" not in issue:
        return _from_table(issue)
    people: list[str] = []
    names = issue.get("names") or names or {}
    fields = {key: _plain(value, people) for key, value in issue["fields"].items()}
    custom = {}
    for key, value in fields.items():
        if dig(value, "displayName") or dig(value, 0, "displayName"):
            people += labels(value)
        elif key.startswith("customfield_"):
            custom[names.get(key, key)] = dig(value, "requestType") or value
    reporter = labels(fields.get("reporter"))
    comments = dig(fields, "comment", "comments") or []
    people += [name for comment in comments for name in labels(comment.get("author"))]
    replies = [it for it in comments if labels(it.get("author")) != reporter and _is_public(it)]
    is_solved = replies and fields.get("resolution")
    return fields | {
        "id": issue.get("id"),
        "key": issue.get("key"),
        "project_key": dig(fields, "project", "key") or str(issue.get("key")).rpartition("-")[0],
        "custom": custom,
        "_closing_reply": _plain(replies[-1].get("body"), people) if is_solved else None,
        "_people": people,
    }


def _from_table(issue: Row) -> Row:
    """A comment is date;author;text. Nothing says whether it was internal, so only its author is taken."""
    comments = (str(cell).split(";", 2) for cell in Entry(issue, ISSUES).every("comments"))
    return issue | {"_people": [parts[1] for parts in comments if len(parts) == 3]}


DESK = Desk(
    "jira",
    ISSUES,
    kept=("key", *_KEY, "project_key", "status", "issuetype", "priority", "resolution", "components"),
    prepare=partial(_prepare, None),
)


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    desk = replace(DESK, prepare=partial(_prepare, dig(document.outline, "names")))
    return desk.read(document, settings)


FORMATS = [Format("jira", ISSUES.recognise, _read, 40)]
