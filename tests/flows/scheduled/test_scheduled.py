"""One real Prefect server, started by `failtrail serve`, which two more workspaces then share."""

import json
import os
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
import pytest

from failtrail.review.app import create_app
from failtrail.services.telemetry import QUIET
from tests.support import vendors
from tests.support.driver import Driver
from tests.support.planted import PLANTED, leaks, plant

FALLBACK = "I'm sorry, I'm not sure how to help with that. Can you try rephrasing?"
RESULTS = [
    {
        "agent": "shop",
        "agent_version": "v1",
        "input": f"Where is Margarethe's parcel {n}?",
        "actual": FALLBACK,
        "outcome": "fail",
    }
    for n in range(6)
]


class Server:
    def __init__(self, ws, log):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.family = []
        self.ws, self.log, self.api = ws, log, f"http://127.0.0.1:{port}/api"
        self.environment = {name: value for name, value in os.environ.items() if name != "FAILTRAIL_DEBUG"}
        command = [sys.executable, "-m", "failtrail.cli", "-w", ws.root, "serve", "--port", str(port)]
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=self.environment)

    @property
    def password(self):
        return (self.ws.root / "db/prefect/password").read_text()

    def post(self, path, body=None):
        auth = tuple(self.password.split(":"))
        return httpx.post(
            f"{self.api}/{path}", json=body, auth=auth, trust_env=False, timeout=60
        ).raise_for_status()

    def find(self, kind, **filters):
        return self.post(f"{kind}/filter", filters).json()

    def of_run(self, kind, run):
        if kind in ("logs", "artifacts"):
            return self.find(kind, **{kind: {"flow_run_id": {"any_": [run["id"]]}}})
        return self.find(kind, flow_runs={"id": {"any_": [run["id"]]}})

    def tasks(self, run):
        """By name, once the last one's record has arrived."""

        def arrived():
            tasks = {task["name"]: task for task in self.of_run("task_runs", run)}
            return "notify" in tasks and all(task["end_time"] for task in tasks.values()) and tasks

        return self.wait_for(arrived)

    def wait_for(self, condition, seconds=400):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.5)
        return found

    def client(self, *words):
        """Runs a program as somebody who uses this server."""
        own = {"PREFECT_API_URL": self.api, "PREFECT_API_AUTH_STRING": self.password, "NO_PROXY": "127.0.0.1"}
        own |= {"PREFECT_HOME": str(self.log.parent / "home"), "VENDOR_SECRET": vendors.SECRET, **QUIET}
        command = [sys.executable, "-m", *map(str, words)]
        return subprocess.run(
            command, env=self.environment | own, capture_output=True, text=True, timeout=400
        )

    def note_family(self):
        self.family = psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        if self.process.poll() is None:
            self.note_family()
            self.process.terminate()
        self.process.wait(120)
        _, alive = psutil.wait_procs(self.family, timeout=30)
        return [process.cmdline() for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.long
def test_schedules_tasks_artifacts_and_work_pools_on_a_real_server(ws, tmp_path, inbox):
    """One test, since the server takes longer to start than all of these steps take."""
    plant(ws)
    ws.configure(
        'timezone = "Asia/Tokyo"\n[schedule]\nnightly = "* * * * * */10"\nreevaluate = ""\n'
        f'[reports]\nnotify = ["{inbox.url}/ops"]'
    )
    server = Server(ws, tmp_path / "serve.log")
    try:
        a_scheduled_night_fires(server)
        a_failed_stage_is_a_failed_task_and_each_source_retries_alone(server, tmp_path)
        same_named_workspaces_deploy_side_by_side_and_a_worker_runs_one(server, tmp_path)
        a_typo_in_the_settings_is_told(server, inbox)
        serve_stops_at_once_when_its_server_dies(server, inbox)
    finally:
        left = server.stop()
    assert left == []
    assert leaks([server.log, ws.root / "db/prefect", tmp_path / "home"], [*PLANTED, "Margarethe"]) == []


def a_scheduled_night_fires(server):
    server.wait_for(lambda: "Ctrl+C" in server.log.read_text())
    [run, *_] = server.wait_for(
        lambda: server.find("flow_runs", flow_runs={"start_time": {"is_null_": False}})
    )
    [deployment] = [one for one in server.find("deployments") if one["id"] == run["deployment_id"]]
    # No later night may compete with the next steps.
    server.post(f"deployments/{deployment['id']}/pause_deployment")
    for later in server.find("flow_runs", flow_runs={"state": {"type": {"any_": ["SCHEDULED"]}}}):
        server.post(f"flow_runs/{later['id']}/set_state", {"state": {"type": "CANCELLED"}, "force": True})
    ended = {"id": {"any_": [run["id"]]}, "state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
    page, statuses = create_app(server.ws.root, "Ben", "secret").test_client(), set()

    def has_ended():
        statuses.add(page.get("/patterns?token=secret").status_code)
        assert server.ws.sql("SELECT count(*) FROM signals")
        return server.find("flow_runs", flow_runs=ended)

    [run] = server.wait_for(has_ended)
    assert statuses == {200}
    assert (run["state_type"], run["auto_scheduled"]) == ("COMPLETED", True), server.log.read_text()
    assert run["name"].startswith(f"workspace {datetime.now(UTC):%Y}") and "failtrail" in run["tags"]
    assert "Asia/Tokyo" in json.dumps(deployment) and "failure patterns" in deployment["description"]
    assert server.tasks(run)["find patterns"]["state_type"] == "COMPLETED"
    assert httpx.post(f"{server.api}/flow_runs/filter", trust_env=False).status_code == 401
    assert "succeeded" in server.ws.column("SELECT status FROM nights")


def a_failed_stage_is_a_failed_task_and_each_source_retries_alone(server, tmp_path):
    ws, shaky, sound = (
        Driver(tmp_path / "a" / "support").init(),
        vendors.Jira("shaky"),
        vendors.Zendesk("sound"),
    )
    for vendor in (shaky, sound):
        vendor.add(1, timedelta(hours=1))
    shaky.faults = [(503, {})] * 4
    ws.configure(f"[schedule]\nretry_seconds = [0]\n{shaky.settings()}{sound.settings()}")
    ws.write("inbox/results.csv", RESULTS)
    ws.write("inbox/Margarethe.csv", "Margarethe wrote,about her parcel\n1,2\n")
    done = server.client("failtrail.cli", "-w", ws.root, "run")
    shaky.close(), sound.close()
    assert done.returncode == 1 and "Margarethe.csv" in done.stderr, done.stderr

    [run] = server.find("flow_runs", flow_runs={"name": {"like_": "support"}})
    tasks = server.tasks(run)
    assert run["state_type"] == "FAILED"
    assert [name for name, task in tasks.items() if task["state_type"] != "COMPLETED"] == ["load the inbox"]
    assert [tasks[f"pull sources: {name}"]["run_count"] for name in ("shaky", "sound")] == [2, 1]
    assert tasks["load the inbox"]["run_count"] == 1

    tables = {
        one["key"].rpartition("-")[2]: json.loads(one["data"])
        for one in server.of_run("artifacts", run)
        if one["key"]
    }
    assert [(load["status"], load["new"]) for load in tables["loads"]] == [
        ("loaded", 1),
        ("loaded", 1),
        ("failed", 0),
        ("loaded", 6),
    ]
    assert [(one["agent"], one["verdict"]) for one in tables["verdicts"]] == [("shop", "ITERATE")]
    assert [(one["kind"], one["pattern_id"]) for one in tables["alerts"]] == [("new", "P-0001")]
    assert tables["reports"] and all(Path(one["path"]).exists() for one in tables["reports"])
    server.wait_for(lambda: any("verdict ITERATE" in line["message"] for line in server.of_run("logs", run)))


def same_named_workspaces_deploy_side_by_side_and_a_worker_runs_one(server, tmp_path):
    first, second = Driver(tmp_path / "a" / "support"), Driver(tmp_path / "b" / "support").init()
    second.write("inbox/results.csv", RESULTS)
    server.post("work_pools/", {"name": "office", "type": "process"})
    names = []
    for ws in (first, second):
        ws.configure('[schedule]\nnightly = ""\nreevaluate = "0 0 29 2 *"')
        done = server.client("failtrail.cli", "-w", ws.root, "deploy", "--work-pool", "office", "--json")
        assert done.returncode == 0, done.stderr
        names += json.loads(done.stdout)["deployments"]
    pooled = [one for one in server.find("deployments") if one["work_pool_name"] == "office"]
    assert len(set(names)) == 4
    assert (
        sorted(one["parameters"]["workspace"] for one in pooled)
        == [str(first.root)] * 2 + [str(second.root)] * 2
    )

    [deployment] = [
        one for one in pooled if one["schedules"] and one["parameters"]["workspace"] == str(second.root)
    ]
    asked = {"parameters": {"agent": "shop", "version": "v1"}}
    run = server.post(f"deployments/{deployment['id']}/create_flow_run", asked).json()
    worker = server.client("prefect", "worker", "start", "--pool", "office", "--run-once")
    [run] = server.find("flow_runs", flow_runs={"id": {"any_": [run["id"]]}})
    assert run["state_type"] == "COMPLETED", worker.stdout + worker.stderr
    assert run["name"].startswith("support shop v1")
    assert {"load the inbox", "issue verdicts", "write reports"} <= server.tasks(run).keys()
    assert second.sql("SELECT flow, status FROM nights") == [{"flow": "reevaluate", "status": "succeeded"}]


def a_typo_in_the_settings_is_told(server, inbox):
    settings = (server.ws.root / "failtrail.toml").read_text()
    server.ws.configure(settings.replace("timezone", "timezon"))
    [deployment] = [
        one for one in server.find("deployments") if one["schedules"] and not one["work_pool_name"]
    ]
    server.post(f"deployments/{deployment['id']}/create_flow_run", {})
    server.wait_for(lambda: "start the run" in str(inbox.messages))
    server.ws.configure(settings)
    assert "did you mean timezone?" in server.ws.cli("status", code=1).stdout


def serve_stops_at_once_when_its_server_dies(server, inbox):
    server.note_family()
    [prefect] = [one for one in psutil.Process(server.process.pid).children() if "start" in one.cmdline()]
    prefect.kill()
    assert server.process.wait(60) == 1
    assert "Error: The Prefect server" in server.log.read_text()
    assert "The Prefect server" in server.ws.cli("status", code=1).stdout
    assert "keep the schedules running" in inbox.messages["/ops"][-1]
