"""The whole loop, through eval tools as their users install them."""

import json
import os
import socket
import sys

import pytest

from tests.flows.regression.test_formats import HOSTILE
from tests.support import regression_story
from tests.support.subjects import signals

TASK = """
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes
from inspect_ai.solver import solver


@solver
def shop_agent():
    async def solve(state, generate):
        knowledge = Path("knowledge.txt").read_text(encoding="utf-8")
        knows = knowledge and "refund" in state.input_text.lower()
        state.output = ModelOutput.from_content("scripted", knowledge if knows else "I do not know.")
        return state

    return solve


@task
def regression(suite):
    return Task(dataset=json_dataset(suite), solver=shop_agent(), scorer=includes())
"""


@pytest.mark.thorough
def test_from_thumbs_down_to_verified_to_regressed_with_inspect(ws):
    inspect = [sys.executable, "-m", "inspect_ai", "eval", "task.py", "--model", "none", "--display", "none"]
    ws.configure(f"""
        [reevaluate.runners.shop]
        format = "inspect"
        command = {json.dumps([*inspect, "-T", "suite={suite}", "--log-dir", "{out}"])}
        env = {{ XDG_DATA_HOME = {json.dumps(str(ws.root / "inspect-home"))} }}
    """)
    ws.write("task.py", TASK)
    complaints = signals(
        "refund",
        agent="shop",
        agent_version="v1",
        agent_response=regression_story.BAD,
        correction=regression_story.REFUND,
    )
    ws.write("inbox/feedback.csv", complaints)
    ws.cli("run")
    [pattern_id] = ws.column("SELECT pattern_id FROM patterns")
    assert len(ws.json("candidates", "approve", pattern_id)) == 3

    def reevaluate(version, knowledge):
        ws.write("knowledge.txt", knowledge)
        verdict = ws.json("reevaluate", "--agent-version", version)["verdict"]
        [row] = ws.sql("FROM patterns JOIN pattern_guards USING (pattern_id)")
        assert row["pattern_id"] == pattern_id
        return verdict, row["state"], row["status"]

    assert reevaluate("v1", "")[:2] == ("ITERATE", "failing")
    assert reevaluate("v2", regression_story.REFUND) == ("SHIP", "verified", "resolved")
    assert ws.column("SELECT fixed_in FROM patterns") == ["v2"]
    assert reevaluate("v3", "") == ("ITERATE", "failing", "regressed")
    assert ws.column("SELECT pattern_id FROM alerts WHERE kind = 'regressed'") == [pattern_id]


PROMPTFOO_CONFIG = """
prompts: ["{{question}}"]
providers: [echo]
defaultTest:
  options:
    provider: file://grader.cjs
"""
GRADER = """
module.exports = class {
  id() { return "scripted"; }
  async callApi() { return { output: JSON.stringify({ pass: true, score: 1, reason: "scripted" }) }; }
};
"""


@pytest.fixture
def dead_end():
    """A proxy that refuses everything: with telemetry off, promptfoo still tries to report that it is off."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


@pytest.mark.skipif(
    "FAILTRAIL_PROMPTFOO" not in os.environ, reason="set FAILTRAIL_PROMPTFOO to promptfoo's path"
)
def test_promptfoo_runs_the_export_unedited(loop, dead_end, monkeypatch):
    for name in ("https_proxy", "http_proxy", "npm_config_https_proxy"):
        monkeypatch.setenv(name, dead_end)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    cases = [one for one in loop.candidates("eval_set = 'regression'") if one not in loop.about("refund")]
    for case, text in zip(cases, HOSTILE, strict=False):
        loop.cli("candidates", "edit", case["candidate_id"], "--input", text, "--expected", text)
    loop.write("secret.txt", "leaked")
    loop.write("promptfooconfig.yaml", PROMPTFOO_CONFIG)
    loop.write("grader.cjs", GRADER)
    command = [
        os.environ["FAILTRAIL_PROMPTFOO"],
        "eval",
        "--tests",
        "{suite}",
        "--output",
        "{out}/results.json",
    ]
    loop.configure(f"""
        [reevaluate.runners.shop]
        format = "promptfoo"
        drafts = true
        command = {json.dumps([*command, "--no-cache", "--no-share", "--no-write"])}
        [reevaluate.runners.shop.env]
        PROMPTFOO_DISABLE_TELEMETRY = "1"
        PROMPTFOO_DISABLE_UPDATE = "1"
        PROMPTFOO_DISABLE_REMOTE_GENERATION = "1"
        PROMPTFOO_CONFIG_DIR = {json.dumps(str(loop.root / "promptfoo-home"))}
    """)
    loop.cli("reevaluate", "--agent-version", "v2")

    trials = loop.sql("FROM eval_trials WHERE agent_version = 'v2'")
    assert len(cases) >= len(HOSTILE)
    assert {one["case_id"] for one in trials} == {one["candidate_id"] for one in loop.candidates()}
    assert all(one["actual"] == one["input"] and one["outcome"] in ("pass", "fail") for one in trials)
    # The echo lacks the number that the correction gave.
    assert loop.guard(loop.about("refund")[0]["pattern_id"])["failing"] == 3
