import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from failtrail.flows.regression.running import SuiteRun
from failtrail.services.runner import RunnerFailed

RUNNER = """
import csv, json, os, subprocess, sys, time
mode, suite, out = sys.argv[1:]
cases = [json.loads(line) for line in open(suite, encoding="utf-8")]
if mode == "crash":
    sys.exit("choked on " + cases[0]["input"])
if mode == "hang":
    # The grandchild is orphaned, so only a watcher that saw it in time can end it.
    sleeper = "import subprocess as s, sys, time; p = s.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    subprocess.run([sys.executable, "-c", sleeper + "; open('pid', 'w').write(str(p.pid)); time.sleep(0.7)"])
    time.sleep(60)
if mode != "silent":
    with open(os.path.join(out, "results.csv"), "w", encoding="utf-8", newline="") as file:
        rows = [[case["case_id"], case["input"], "error" if mode == "errors" else "pass"] for case in cases]
        csv.writer(file).writerows([["case_id", "input", "outcome"], *rows[mode == "partial" :]])
"""


def use_runner(loop, mode, more='version = "v2"'):
    loop.write("runner.py", RUNNER)
    command = json.dumps([sys.executable, "runner.py", mode, "{suite}", "{out}"])
    timeout = 3 if mode == "hang" else 60
    loop.configure(f"[reevaluate.runners.shop]\ncommand = {command}\ntimeout_seconds = {timeout}\n{more}")


def run_suite(loop, version=None):
    workspace = loop.open()
    runner = workspace.settings.reevaluate.runners["shop"]
    try:
        SuiteRun(workspace, "shop", runner, version or runner.version).run()
    except RunnerFailed as failure:
        return str(failure)
    return None


@pytest.fixture
def ready(loop):
    loop.cli("cases", "retire", "*", "--set", "policies", "--agent", "shop", "--reason", "another suite")
    loop.cli("candidates", "approve", loop.about("refund")[0]["pattern_id"])
    return loop


def test_a_broken_runner_never_leaves_the_previous_verdict(ready):
    faults = {
        "hang": "stopped after 3 seconds",
        "silent": "wrote no results",
        "partial": "no result for 1 of 3 cases",
        "errors": "none is graded",
    }
    for mode, message in faults.items():
        use_runner(ready, "pass")
        assert run_suite(ready) is None
        assert ready.json("gate")["verdict"] == "SHIP"
        use_runner(ready, mode)
        assert message in run_suite(ready)
        assert ready.json("gate", code=5)["verdict"] == "INCONCLUSIVE"
    orphan = int((ready.root / "pid").read_text(encoding="utf-8"))
    assert not psutil.pid_exists(orphan) or psutil.Process(orphan).status() == psutil.STATUS_ZOMBIE


def test_a_case_that_an_export_leaves_out_is_not_run(ready):
    case_id = ready.about("refund")[0]["candidate_id"]
    ready.cli("candidates", "edit", case_id, "--expected", "Write to billing@shop.test.")
    ready.cli("candidates", "approve", case_id)
    use_runner(ready, "pass")
    workspace = ready.open()
    run = SuiteRun(workspace, "shop", workspace.settings.reevaluate.runners["shop"], "v2")
    run.run()
    ran = [row["case_id"] for row in ready.sql("FROM store.trials WHERE agent_version = 'v2'")]
    assert len(ran) == 2 and case_id not in ran
    assert any(note.startswith(f"{case_id} was not run. The expected answer holds") for note in run.notes)


def test_a_crash_fails_the_flow_after_its_report_is_written(ready):
    use_runner(
        ready, "pass", f"repeats = 2\nversion_command = {json.dumps([sys.executable, '-c', 'print(7)'])}"
    )
    assert run_suite(ready) is None
    assert len(ready.sql("FROM store.trials WHERE agent_version = '7'")) == 6
    use_runner(ready, "crash", "")
    done = ready.cli("reevaluate", "--json", code=1)
    result = json.loads(done.stdout)
    assert result["verdict"] == "INCONCLUSIVE"
    [markdown] = [Path(path) for path in result["reports"] if path.endswith(".md")]
    assert "INCONCLUSIVE" in markdown.read_text(encoding="utf-8")
    assert "exit code 1" in done.stderr and "choked" not in done.stderr
    assert [night["status"] for night in ready.sql("FROM nights")] == ["failed"]


def test_without_a_runner_it_says_how_old_the_results_are(loop):
    said = loop.cli("reevaluate").output
    assert "No runner is configured" in said and "days old" in said and "Report:" in said


class Studio(BaseHTTPRequestHandler):
    """The evaluation API, as documented."""

    def do_POST(self):
        self.server.orders.append(
            (self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        self.reply(self.server.start_status, {"runId": "run-1", "state": "Queued"})

    def do_GET(self):
        passed = [{"type": "CompareMeaning", "result": {"status": "Pass"}}]
        cases = [{"testCaseId": "portal-1", "state": "Completed", "metricsResults": passed}]
        run = {
            "id": self.path.split("?")[0].rpartition("/")[2],
            "totalTestCases": 1,
            "testCasesResults": cases,
        }
        self.reply(200, run | {"state": self.server.states.pop(0) if self.server.states else "InProgress"})

    def reply(self, status, body):
        self.send_response(status if self.headers["Authorization"] == "Bearer sesame" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def studio(monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", "sesame")
    with HTTPServer(("127.0.0.1", 0), Studio) as server:
        server.orders, server.start_status, server.states = [], 202, []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_copilot_studio_runs_an_imported_set(ready, studio):
    case = ready.about("refund")[0]
    ready.cli("candidates", "edit", case["candidate_id"], "--external-id", "portal-1")
    ready.configure(f"""
        [reevaluate.runners.shop]
        version = "v2"
        timeout_seconds = 1
        [reevaluate.runners.shop.copilot_studio]
        url = "http://127.0.0.1:{studio.server_port}"
        token_env = "STUDIO_TOKEN"
        environment_id = "env"
        bot_id = "bot"
        connection_id = "link"
        poll_seconds = 0.05
        test_sets = {{ regression = "set-1" }}
    """)
    studio.states = ["InProgress", "Completed"]
    assert run_suite(ready) is None
    [(path, order)] = studio.orders
    assert (
        path
        == "/copilotstudio/environments/env/bots/bot/api/makerevaluation/testsets/set-1/run?api-version=2024-10-01"
    )
    assert (order["runOnPublishedBot"], order["mcsConnectionId"]) == (False, "link")
    assert ready.guard(case["pattern_id"])["passing"] == 1

    studio.states = ["Completed"]
    assert "no new run" in run_suite(ready, "v3")
    assert not ready.sql("FROM store.trials WHERE agent_version = 'v3'")
    studio.states = ["Abandoned"]
    assert "Abandoned" in run_suite(ready)
    assert "had not finished" in run_suite(ready)
    studio.start_status = 409
    assert "Another evaluation" in run_suite(ready)
    assert ready.json("gate", code=5)["verdict"] == "INCONCLUSIVE"
