"""Production sources: [sources.NAME] pulls, [tickets] links, [feedback] scores and [freshness]."""

import ipaddress
import re
from datetime import date
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from failtrail.model.settings.base import Section


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _safe_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        host, _port = parts.hostname, parts.port
    except ValueError:
        raise ValueError("not a web address") from None
    if not host or not (parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(host))):
        raise ValueError("must begin with https:// (plain http is for this computer only)")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("must hold no user name, password or query")
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    # Messages show this name, so a secret pasted here by mistake must not get past.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of an environment variable, in capitals, and not the secret itself")
    return name


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _as_words(value: object) -> object:
    """One value stands for a list of one, and numbers need no quotes."""
    items = value if isinstance(value, list) else [value]
    return [str(item) if isinstance(item, int | float) else item for item in items]


DeskName = Literal["zendesk", "servicenow", "jira", "github"]
Url = Annotated[str, AfterValidator(_safe_url)]
Variable = Annotated[str, AfterValidator(_variable_name)]
Regex = Annotated[str, AfterValidator(_regex)]
Words = Annotated[list[str], BeforeValidator(_as_words)]


class Connection(Section):
    """Where a service is and how to sign in. Each `*_env` names the variable that holds a secret."""

    # The service's address.
    url: Url
    # The id of the OAuth client.
    client_id: str | None = None
    # The environment variable that holds that client's secret.
    client_secret_env: Variable | None = None
    # The tenant in Microsoft Entra.
    tenant_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$")
    # Where tokens come from, for a national cloud or another identity provider.
    token_url: Url | None = None
    # The user's name, for signing in with a password.
    user: str | None = None
    # The environment variable that holds that password.
    password_env: Variable | None = None
    # The environment variable that holds a bearer token.
    token_env: Variable | None = None
    # The environment variable that holds an API key.
    api_key_env: Variable | None = None
    # How long each read may take. A whole reply may take five times as long.
    timeout_seconds: float = Field(default=120, gt=0)
    # How many times a request is tried after a 429, a 5xx or a broken reply.
    attempts: int = Field(default=6, ge=1)
    # The first pause between tries. It then doubles, unless `Retry-After` sets it.
    retry_seconds: float = Field(default=2, ge=0)
    # A longer `Retry-After` than this fails the request until the next run.
    max_wait_seconds: float = Field(default=600, ge=0)

    @property
    def secret_names(self) -> list[str]:
        ways = (self.client_secret_env, self.password_env, self.token_env, self.api_key_env)
        return [name for name in ways if name]

    @property
    def signs_in_as_user(self) -> bool:
        return False

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> "Connection":
        if len(self.secret_names) != 1 and not self.signs_in_as_user:
            raise ValueError("give exactly one of client_secret_env, password_env, token_env and api_key_env")
        if self.client_secret_env and not self.client_id:
            raise ValueError("client_secret_env needs client_id")
        if self.password_env and not self.user:
            raise ValueError("password_env needs user")
        return self


class SourceSettings(Connection):
    """A service that is pulled every night. Give exactly one of the settings that end in `_env`."""

    # Which service it is.
    type: Literal["dataverse", "zendesk", "servicenow", "jira", "langfuse"]
    # The agent of all that the source gives. If you change it, also `loads relabel` the earlier loads.
    agent: str | None = None
    # Whether it is pulled.
    enabled: bool = True
    # The day from which the first pull starts.
    since: date | None = None
    # Without `since`, the first pull goes back this many days.
    first_days: int = Field(default=30, gt=0)
    # How far before the last pull to read again, for late rows and edits. The default is 6 for Dataverse, 72
    # for Langfuse's scores and 2 for the others.
    look_back_hours: float | None = Field(default=None, ge=0)
    # How many records a request asks for. The default suits the service.
    page_size: int | None = Field(default=None, gt=0)
    # Which records to pull: OData for Dataverse, JQL for Jira, or an encoded query for ServiceNow, whose
    # `ORDERBY` is left out because paging needs its own order.
    filter: str | None = None
    # The ServiceNow table.
    table: str = Field(default="incident", pattern=r"^[a-z0-9_]+$")
    # Whether Jira is the Data Center edition.
    data_center: bool = False
    # Whether Langfuse's traces are read, which give text and traffic, besides its scores.
    traces: bool = True
    # How long the vendor keeps data. For Dataverse the default is 30.
    retention_days: int | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _suits_its_type(self) -> "SourceSettings":
        owners = {"table": "servicenow", "data_center": "jira", "traces": "langfuse"}
        for key, owner in (owners | {"api_key_env": "servicenow", "tenant_id": "dataverse"}).items():
            if key in self.model_fields_set and self.type != owner:
                raise ValueError(f"{key} is a setting of {owner} sources only")
        if self.filter and self.type in ("zendesk", "langfuse"):
            raise ValueError(f"a {self.type} source takes no filter; see [tickets] and [feedback]")
        if self.client_secret_env and not self.token_url:
            if self.type == "dataverse" and not self.tenant_id:
                raise ValueError("client_secret_env needs tenant_id")
            if self.type in ("jira", "langfuse"):
                raise ValueError(f"a {self.type} source signs in with user and password_env")
        return self


class TicketRule(Section):
    """Links to an agent the tickets that meet every condition given."""

    # The agent that these tickets count against.
    agent: str = Field(min_length=1)
    # The help desk.
    source: DeskName | None = None
    # The ticket has one of these tags or labels.
    tags: Words = []
    # Each of these fields has one of its values. `"*"` is any value. Case does not matter. A field from
    # Zendesk's API is named by its number.
    fields: dict[str, Words] = {}
    # This regular expression is found in the subject or the description.
    text: Regex | None = None

    @model_validator(mode="after")
    def _has_a_condition(self) -> "TicketRule":
        if not (self.source or self.tags or self.fields or self.text):
            raise ValueError("a rule needs at least one of source, tags, fields and text")
        return self


class TicketSettings(Section):
    """How help-desk tickets are read."""

    rules: list[TicketRule] = []
    # Fields that hold a conversation's id.
    conversation_fields: Words = ["conversation id", "u_conversation_id"]
    # A regular expression whose first group is a conversation's id in a ticket's text.
    conversation_pattern: Regex = r"(?i)\bconversation[ _-]?id\s*[:=#]\s*([\w:@|=+/.-]*[\w=])"
    # Custom fields that hold the resolution.
    resolution_fields: Words = ["resolution notes", "resolution summary"]


class ScoreRule(Section):
    """What the values of one named score mean."""

    # Labels or numbers that are a thumbs-down.
    down: Words = []
    # Labels or numbers that are a thumbs-up.
    up: Words = []
    # A score up to this is a thumbs-down.
    down_at_most: float | None = None
    # A score from this up is a thumbs-down.
    down_at_least: float | None = None
    # A score up to this is a thumbs-up.
    up_at_most: float | None = None
    # A score from this up is a thumbs-up.
    up_at_least: float | None = None
    # `comment` and `override` make the score's text a signal, and `ignore` leaves the score out.
    kind: Literal["rating", "comment", "override", "ignore"] = "rating"


class FeedbackSettings(Section):
    """Which scores from tracing tools count as users' feedback."""

    scores: dict[str, ScoreRule] = {}
    # Who may give a score that has no rule. Evaluators are left out by default.
    sources: Words = ["api", "app", "annotation"]
    # Environments that are not production.
    ignore_environments: Words = ["dev", "development", "local", "test", "staging", "sdk-experiment"]


class FreshnessSettings(Section):
    """When a source is called stale."""

    # This many days of a source's past set its usual rhythm.
    history_days: int = Field(default=56, ge=7)
    # This many records must be due before a source is called quiet.
    missing_records: float = Field(default=10, gt=0)
    # A file needs attention when more than this share of its records is quarantined.
    refused_share: float = Field(default=0.5, gt=0, le=1)
    # A bad one-off file is mentioned for this many days.
    recent_days: int = Field(default=7, gt=0)
    # The warning comes this many days before data that is not loaded leaves the vendor.
    expiry_warning_days: int = Field(default=10, ge=0)
    # Copilot Studio keeps transcripts for this many days.
    transcript_days: int = Field(default=30, gt=0)
    # Sources that have ended, such as `"zendesk"`, or `"native:old-agent"` for one agent's.
    retired: Words = []
