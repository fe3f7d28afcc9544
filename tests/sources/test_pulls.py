import base64
import logging
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from failtrail.flows.ingest import pulls
from failtrail.flows.ingest.freshness import source_health
from failtrail.model.errors import FailtrailError, TransientError
from failtrail.model.settings.sources import Connection
from failtrail.sources.pulls.client import Client
from failtrail.warehouse import reading
from tests.support import vendors
from tests.support.driver import Driver
from tests.support.vendors import SECRET

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SERVICES = ["Dataverse", "Zendesk", "ServiceNow", "Jira", "JiraDataCenter", "Langfuse", "OlderLangfuse"]


NUMBERS = count()


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    """One workspace for all, in which each service has a name and an agent of its own."""
    return Driver(tmp_path_factory.mktemp("pulls")).init()


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("VENDOR_SECRET", SECRET)
    started = []

    def start(name):
        started.append(getattr(vendors, name)(f"{name}{next(NUMBERS)}"))
        return started[-1]

    yield start
    for vendor in started:
        vendor.close()


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": staticmethod(taken.append)}))
    return taken


def client(vendor, **settings):
    signed_in = {"url": vendor.url, "user": "me", "password_env": "VENDOR_SECRET", "attempts": 3}
    return Client(Connection(**signed_in | settings))


def stored(ws, vendor, column="comment", view="store.signals"):
    return sorted(ws.column(f"SELECT {column} FROM {view} WHERE agent = '{vendor.name}'"))


def health(ws):
    with reading(ws.open()) as db:
        return {(notice.source, notice.code) for notice in source_health(db, datetime.now(UTC))}


@pytest.mark.parametrize("service", SERVICES)
def test_nothing_is_lost_or_doubled_through_faults_an_interruption_and_edits(ws, serve, pauses, service):
    vendor = serve(service)
    vendor.add(9, 2 * DAY)
    ws.configure(vendor.settings())
    setbacks = [(429, {"Retry-After": 7}), (503, {}), None, "expire", "empty", "cut", None]
    vendor.faults = [*setbacks, "die"]
    first = ws.json("pull", code=1)
    assert first["new"] > 0 and len(stored(ws, vendor)) < 9
    assert pauses[0] == 7
    assert (vendor.name, "pull_failed") in health(ws)

    vendor.is_down = False
    ws.cli("pull")
    assert stored(ws, vendor) == [f"fault {n}" for n in range(1, 10)]
    assert (vendor.name, "pull_failed") not in health(ws)
    if "Langfuse" in service:
        assert stored(ws, vendor, "user_message") == [f"Question {n}?" for n in range(1, 10)]
        assert sum(stored(ws, vendor, "conversations", "traffic")) == 9

    vendor.edit(2, "fault 2, worse")
    vendor.add(1, timedelta(seconds=0) if service == "Zendesk" else HOUR)
    ws.cli("pull")
    assert stored(ws, vendor) == sorted(f"fault {n}{', worse' * (n == 2)}" for n in range(1, 11))


@pytest.mark.parametrize("service", ["ServiceNow", "Jira"])
def test_an_edit_during_a_pull_pushes_no_ticket_off_its_page(ws, serve, service):
    vendor = serve(service)
    vendor.add(6, 5 * DAY)
    vendor.faults = [None, lambda: vendor.edit(1, "fault 1, worse")]
    ws.configure(vendor.settings())
    assert ws.json("pull")["new"] == 6
    later = ws.json("pull")
    assert (later["read"], later["updated"]) == (1, 1)


def test_dataverse_goes_back_for_what_its_role_could_not_read(ws, serve):
    vendor = serve("Dataverse")
    vendor.add(3, 5 * DAY)
    vendor.depth = "Basic"
    ws.configure(vendor.settings())
    assert "Organization level" in ws.cli("pull", code=1).output
    vendor.items[2]["is_shared"] = True
    assert "Only some transcripts" in ws.cli("pull").output
    vendor.depth = "Global"
    assert ws.json("pull")["new"] == 2
    assert ws.json("pull")["read"] == 0


@pytest.mark.parametrize(
    ("service", "seen"), [("Jira", 0), ("Jira", 2), ("JiraDataCenter", 2), ("ServiceNow", 2), ("Zendesk", 2)]
)
def test_no_pull_passes_what_was_hidden_from_it(ws, serve, service, seen):
    vendor = serve(service)
    vendor.has_export, vendor.hidden_rows = False, 0
    vendor.add(4, 5 * DAY)
    for item in vendor.items[seen:]:
        item |= {"is_hidden": True, "project": 2}
    ws.configure(vendor.settings())
    assert ws.json("pull")["new"] == seen
    assert ws.json("pull")["read"] == 0
    assert ((vendor.name, "never_delivered") in health(ws)) == (not seen)

    vendor.has_export = True
    for item in vendor.items:
        item["is_hidden"] = False
    assert ws.json("pull")["new"] == 4 - seen
    assert (vendor.name, "never_delivered") not in health(ws)


def test_a_servicenow_filter_keeps_its_conditions_and_loses_its_order(ws, serve):
    vendor = serve("ServiceNow")
    vendor.add(5, DAY)
    ws.configure(vendor.settings() + 'filter = "ORDERBYDESCopened_at^active=true^EQ^ORDERBYpriority"')
    assert ws.json("pull")["new"] == 5
    assert "^active=true^" in vendor.requests[-1][1]["sysparm_query"]


def test_pulls_fetch_the_words_that_a_search_leaves_out(ws, serve):
    zendesk, jira = serve("Zendesk"), serve("JiraDataCenter")
    zendesk.add(1, DAY)
    zendesk.items[0] |= {"channel": "native_messaging", "text": "Conversation with Web User 9f3a"}
    jira.add(1, DAY)
    jira.items[0]["fields"] = {"resolution": {"name": "Done"}, "comment": {"comments": [{"body": "?"}]}}
    ws.configure(zendesk.settings() + jira.settings())
    ws.cli("pull")
    assert stored(ws, zendesk, "comment || ' ' || agent_response") == ["My boots leak. Sorry?"]
    assert stored(ws, jira, "correction") == ["Use the new form."]


def pull_first_source(ws):
    workspace = ws.open()
    pulls.raise_failures(pulls.pull_source(workspace, datetime.now(UTC), *pulls.chosen_sources(workspace)))


def test_a_cursor_is_not_kept_without_its_rows(ws, serve, monkeypatch):
    vendor = serve("Zendesk")
    vendor.add(5, DAY)
    ws.configure(vendor.settings())
    monkeypatch.setattr(pulls, "COMMIT_BYTES", 100)
    admit, calls = pulls.load_batches, []

    def killed_on_the_second_page(*args, **keywords):
        calls.append(admit(*args, **keywords))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(pulls, "load_batches", killed_on_the_second_page)
    with pytest.raises(KeyboardInterrupt):
        pull_first_source(ws)
    assert len(stored(ws, vendor)) == 2
    resumed = ws.json("pull")
    assert (resumed["read"], resumed["new"]) == (3, 3)
    assert ws.json("pull", "--since", (datetime.now(UTC) - 3 * DAY).date())["repeated"] == 5


def test_one_source_failing_stops_no_other_and_no_secret_is_kept(ws, serve, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    wrong, broken, sound = serve("ServiceNow"), serve("Jira"), serve("Zendesk")
    sound.add(1, DAY)
    broken.faults = [(500, {})] * 4
    monkeypatch.setenv("WRONG_SECRET", "wrong-and-must-not-leak")
    ws.configure(
        wrong.settings().replace("VENDOR_SECRET", "WRONG_SECRET")
        + broken.settings()
        + broken.settings("unset").replace("VENDOR_SECRET", "UNSET_SECRET")
        + sound.settings()
    )
    told = ws.cli("pull", code=1).output
    assert (
        "refused the sign-in (401)" in told and "answered 500" in told and "UNSET_SECRET is not set" in told
    )
    assert stored(ws, sound) == ["fault 1"]
    kept = told + caplog.text + str(ws.sql("FROM store.pulls")) + str(ws.sql("FROM loads"))
    assert "must-not-leak" not in kept and base64.b64encode(f"me:{SECRET}".encode()).decode() not in kept

    ws.configure(broken.settings())
    broken.faults = [(500, {})] * 4
    with pytest.raises(TransientError, match=r"sources\.Jira"):
        pull_first_source(ws)


def test_links_and_redirects_to_another_host_are_not_followed(ws, serve):
    dataverse, jira, elsewhere = serve("Dataverse"), serve("Jira"), serve("Jira")
    dataverse.add(3, DAY)
    dataverse.link_base = elsewhere.url
    jira.faults = [(302, {"Location": f"{elsewhere.url}/rest/api/3/myself"})]
    ws.configure(dataverse.settings() + jira.settings())
    assert ws.cli("pull", code=1).output.count("leads away") == 2
    assert elsewhere.requests == []

    jira.faults = [(307, {"Location": "/rest/api/3/myself"})]
    with client(jira) as http:
        assert http.get("old").json == {"displayName": "Me"}


def test_waits_are_as_asked_up_to_a_limit(serve, pauses):
    vendor = serve("Jira")
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    vendor.faults = [(502, {}), (503, {"Retry-After": past}), (429, {"Retry-After": 3600})]
    with client(vendor) as http, pytest.raises(FailtrailError, match="pause of 3600 seconds"):
        http.get("anything")
    assert pauses == [2, 0]


def test_a_reply_without_its_list_is_not_the_end_of_the_data(ws, serve):
    vendor = serve("Langfuse")
    vendor.faults = [(200, {})]
    ws.configure(vendor.settings())
    assert "no `data` list" in ws.cli("pull", code=1).output
    assert ws.column(f"SELECT succeeded_at FROM store.pulls WHERE name = '{vendor.name}'") == [None]


def test_zendesk_falls_back_on_its_list_and_fetches_resolutions_of_linked_tickets(ws, serve):
    vendor = serve("Zendesk")
    vendor.add(3, 60 * DAY)
    vendor.add(3, DAY)
    vendor.has_export = False
    vendor.items[3] |= {"status": "solved", "tags": ["bot"], "description": "Regards, Odile"}
    vendor.items[4] |= {"status": "solved"}
    ws.configure(
        vendor.settings().replace("agent =", "# agent =")
        + '[[tickets.rules]]\nagent = "support"\ntags = "bot"'
    )
    assert "leaves out deleted and archived" in ws.cli("pull").output
    rows = ws.sql(
        f"FROM store.signals JOIN loads USING (load_id) WHERE name = '{vendor.name}' ORDER BY source_id"
    )
    assert [(row["source_id"], row["correction"]) for row in rows] == [
        ("4", "Use the new form."),
        ("5", None),
        ("6", None),
    ]
    assert "Odile" not in rows[0]["comment"]
    assert sum("comments" in path for path, _ in vendor.requests) == 1


def test_the_rows_of_one_transcript_are_read_together_across_commits(ws, serve, monkeypatch):
    vendor = serve("Dataverse")
    vendor.add(2, DAY)
    test_pane = {"type": "trace", "valueType": "ConversationInfo", "value": {"isDesignMode": True}}
    rest = vendor.items[1] | {"part": 1}
    vendor.items[1]["activities"] = [test_pane]
    vendor.items.append(rest)
    monkeypatch.setattr(pulls, "COMMIT_BYTES", 1)
    ws.configure(vendor.settings())
    assert ws.json("pull")["ignored"] == 2
    assert stored(ws, vendor) == ["fault 1"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('url = "http://desk.invalid"\ntoken_env = "A"', "https://"),
        (f'url = "https://me:{SECRET}@desk.invalid"\ntoken_env = "A"', "no user name, password"),
        (f'url = "https://desk.invalid"\ntoken_env = "{SECRET}"', "not the secret itself"),
        (f'url = "https://desk.invalid"\ntoken = "{SECRET}"', "no such setting"),
    ],
)
def test_unsafe_settings_are_refused_without_being_quoted(tmp_path, lines, cause):
    from failtrail.model.settings import read_settings

    (path := tmp_path / "failtrail.toml").write_text(
        f'[sources.desk]\ntype = "jira"\n{lines}', encoding="utf-8"
    )
    with pytest.raises(FailtrailError, match=cause) as refusal:
        read_settings(path)
    assert SECRET not in str(refusal.value)
