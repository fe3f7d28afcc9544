"""ServiceNow incidents and other tasks: Table API replies and list exports."""

from collections.abc import Iterator

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Layout, is_json
from failtrail.sources.feedback.tickets import Desk
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row
from failtrail.sources.reading.times import Clock

_CALLER = ("caller_id", "caller", "requested_for", "contact", "opened_by")
_STAFF = ("assigned_to", "resolved_by", "closed_by")
TASKS = Layout(
    {
        # A list export seldom has sys_id, and it must agree with the API.
        "id": ("number", "sys_id"),
        "occurred_at": ("opened_at", "opened", "sys_created_on", "created"),
        "updated": ("sys_updated_on", "updated"),
        "subject": "short_description",
        "description": "description",
        "resolution": ("close_notes", "resolution notes"),
        "requester": _CALLER,
        "aliases": ("caller_id.email", "caller_id.user_name", "caller email", "email"),
        "people": (*_CALLER, *_STAFF),
        "channel": ("contact_type", "channel"),
        "tags": ("sys_tags", "tags"),
    },
    marks=((("number", "sys_id"), "short_description"),),
    lists=("result", "records"),
    envelope=("result",),
    watched=("subject", "description", "resolution", "requester"),
)
_TIMES = ("opened_at", "sys_created_on", "sys_updated_on")


def _prepare(task: Row) -> Row:
    """A field may be {display_value, value}: the first is for people, but in the account's zone."""
    flat = {}
    for name, value in task.items():
        if isinstance(value, dict):
            value = (name not in _TIMES and value.get("display_value")) or value.get("value")
        is_tags = name.lower() in ("sys_tags", "tags") and isinstance(value, str)
        flat[name] = value.split(",") if is_tags else value
    return flat | {"custom": {name: value for name, value in flat.items() if name.startswith("u_")}}


DESK = Desk(
    "servicenow",
    TASKS,
    kept=(
        *("state", "priority", "category", "subcategory", "assignment_group", "business_service", "cmdb_ci"),
        *("service_offering", "contact_type", "close_code", "correlation_id", "correlation_display"),
    ),
    prepare=_prepare,
)


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    # The API's own values are UTC. Labels, as in an export, come with the account's zone.
    state = (document.first("result") or document.first("records") or document.first()).get("state")
    has_labels = isinstance(state, str) and any(map(str.isalpha, state))
    return DESK.read(document, settings, Clock() if is_json(document) and not has_labels else None)


FORMATS = [Format("servicenow", TASKS.recognise, _read, 40)]
