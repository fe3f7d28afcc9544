import errno
import http.server
import re
import threading

import pytest

from benchmarks.kills import survive
from tests.flows.ingest.test_merging import result, signal
from tests.operations.test_privacy import QUESTIONS


def fill(ws):
    rows = [
        signal(at, user_message=text, occurred_at=f"2026-03-0{at + 1}T10:00Z")
        for at, text in enumerate(QUESTIONS)
    ]
    ws.write("inbox/sub folder/s.csv", rows)
    ws.write("inbox/r.csv", [result(1, "fail"), result(2)])
    ws.write("inbox/~$r.xlsx", "an editor's lock file")


def everything(ws):
    views = [view for view in ws.column("SHOW TABLES") if view != "nights"]
    return {view: ws.sql(f"FROM {view} ORDER BY ALL") for view in views}


def test_a_second_run_with_nothing_new_changes_nothing(ws):
    fill(ws)
    reports, before = ws.json("run")["reports"], everything(ws)
    assert before["patterns"] and before["candidates"] and reports
    assert ws.json("run")["read"] == 0
    assert everything(ws) == before


def test_events_after_the_date_wait_for_their_night(ws):
    fill(ws)
    ws.cli("run", "--as-of", "2026-03-03")
    assigned = "SELECT count(pattern_id) FROM signals"
    assert ws.column(assigned) == [3]
    ws.cli("run", "--as-of", "2026-03-04")
    assert ws.column(assigned) == [4]


def test_an_unreadable_file_fails_the_night_but_not_its_work_until_it_is_retracted(ws):
    fill(ws)
    ws.write("inbox/notes.json", "{")
    assert ws.json("run", code=1)["reports"]
    assert "notes.json" in ws.cli("status", code=1).stdout
    ws.cli("loads", "retract", "notes.json")
    ws.cli("run")
    assert ws.json("status")["last_run"]["status"] == "succeeded"


def test_a_full_disk_while_publishing_loses_nothing(ws, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    fill(ws)
    with monkeypatch.context() as patch:
        patch.setattr("failtrail.warehouse.session.publish", full)
        assert "No space left" in ws.cli("ingest", ws.root / "inbox", code=1).stderr
    assert ws.column("SELECT count(*) FROM signals") == [4]


def test_status_tells_an_interrupted_or_overdue_night(ws, monkeypatch):
    ws.cli("run")
    ws.configure("[schedule]\noverdue_hours = 1e-9")
    assert "No night has run" in ws.cli("status", code=1).stdout
    ws.configure("")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("failtrail.flows.nightly.group_items", interrupt)
    ws.cli("run", code=1)
    assert ws.json("status", code=1)["last_run"]["status"] == "interrupted"


def test_only_a_night_that_worked_sends_the_heartbeat(ws):
    beats = []

    class Monitor(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            beats.append(self.path)
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Monitor) as monitor:
        threading.Thread(target=monitor.serve_forever, daemon=True).start()
        ws.configure(f'[schedule]\nheartbeat_url = "http://127.0.0.1:{monitor.server_port}/ping"')
        ws.cli("run")
        ws.write("inbox/notes.json", "{")
        ws.cli("run", code=1)
        monitor.shutdown()
    assert beats == ["/ping"]


@pytest.mark.thorough
def test_killed_commands_are_made_whole_by_the_next_run(tmp_path):
    assert [whole for *_, whole in survive(4, tmp_path)] == [2, 2]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("timezon = 'UTC'", "did you mean timezone?"),
        ("timezone = 'Mars/Olympus'", "Europe/Berlin"),
        ("[privacy]\nretention_day = 3", "did you mean retention_days?"),
        ("[agents.a]\naliases = ['b']\n[agents.b]", "names both"),
        ("[[naming]]\npattern = 'x'\nset = '{missing}'", "missing"),
        ("timezone = ", "line 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(ws, settings, advice):
    ws.configure(settings + "\n")
    assert advice in ws.cli("status", code=1).stderr


def test_every_example_in_a_new_settings_file_is_valid(ws):
    ws.configure(re.sub("(?m)^# ", "", (ws.root / "failtrail.toml").read_text(encoding="utf-8")))
    assert ws.open().settings.agent_name("Support Agent") == "support"
