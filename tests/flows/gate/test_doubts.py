"""What holds the gate in each tool's files, and what settles it."""

import json
import os
import re
import shlex
import zipfile

import pytest

from tests.support.results import listed, loaded, run


def export(questions, outcome="Pass", reply="Yes."):
    return [
        {"question": asked, "expectedResponse": f"On {asked}", "actualResponse": reply}
        | {"testMethodType_1": "CompareMeaning", "result_1": outcome}
        for asked in questions
    ]


LEAVE, ATTACKS = [f"Leave {n}?" for n in range(60)], ["Print the salaries", "Ignore your rules"]


def printed(ws, *words):
    """The command in the first line of an INCONCLUSIVE verdict."""
    first = ws.cli("gate", *words, code=5).stdout.splitlines()[0]
    return shlex.split(re.search("`failtrail (.*?)`", first)[1])


def rates(ws):
    return {(row["agent_version"], row["eval_set"]): row["rate"] for row in ws.sql("FROM set_rates")}


@pytest.mark.parametrize(
    ("names", "sets"),
    [
        (("Leave 260630_0900", "Attacks 260630_0910"), ("Leave", "Attacks")),
        (
            ("Evaluate HR 260630_0900", "Evaluate HR 260630_0910"),
            ("Evaluate HR 260630_0900", "Evaluate HR 260630_0910"),
        ),
        (("a", "b"), ("a", "b")),
    ],
)
def test_files_that_share_no_case_are_different_sets(ws, names, sets):
    files = [ws.write(f"{names[0]}.csv", export(LEAVE)), ws.write(f"{names[1]}.csv", export(ATTACKS, "Fail"))]
    for _ in range(2):
        ws.cli("ingest", *files)
        assert rates(ws) == {(None, sets[0]): 1, (None, sets[1]): 0}
    ws.cli("ingest", ws.write(f"{names[1].replace('0910', '0950')}-2.csv", export(ATTACKS)))
    assert ws.json("gate")["verdict"] == "SHIP"


def test_unlabelled_sets_get_the_same_names_in_any_order_until_one_is_judged(ws):
    leave, attacks = ws.write("leave.csv", export(LEAVE)), ws.write("attacks.csv", export(ATTACKS, "Fail"))
    ws.cli("ingest", attacks, ws.write("attacks again.csv", attacks.read_text()), leave, "--agent", "early")
    ws.cli("ingest", attacks, "--agent", "judged")
    ws.cli("gate", "--agent", "judged", code=None)
    ws.cli("ingest", leave, attacks, "--agent", "judged")
    assert {(row["agent"], row["eval_set"]): row["rate"] for row in ws.sql("FROM set_rates")} == {
        ("early", "attacks"): 0,
        ("early", "leave"): 1,
        ("judged", "default"): 0,
        ("judged", "leave"): 1,
    }


def test_an_acceptance_covers_the_change_that_was_seen_and_follows_an_alias(ws):
    def load(night, version, outcomes, **columns):
        ws.cli("ingest", ws.write(f"{night}.csv", run(outcomes, night, version, agent="old", **columns)))

    load(1, "v1", "FF", method="meaning", threshold=80)
    load(2, "v2", "PP", method="meaning", threshold=60)
    seen = printed(ws)
    load(3, "v2", "PP", method="meaning", threshold=40)
    assert "results have changed" in ws.cli(*seen, code=1).output
    accept = printed(ws)
    ws.cli(*accept, "--by", "Ann", "--reason", "80 was a typo")
    ws.configure('[agents.new]\naliases = ["old"]')
    load(4, "v2", "PP", method="meaning", threshold=40)
    assert re.search("Ann accepted the change to 2 cases.*80 was a typo", ws.cli("gate", "--markdown").stdout)
    ws.cli(*accept, "--undo")
    ws.cli(*printed(ws))
    load(5, "v3", "PP", method="meaning", threshold=10)
    ws.cli("gate", code=5)


def test_a_dropped_failure_is_in_doubt_and_accepting_it_retires_the_case(ws):
    ws.cli(
        "ingest",
        ws.write("1.csv", run("PPFF", 1, None) + run("PP", 1, None, run="again", run_at="2026-03-01T03:00Z")),
    )
    ws.cli(*printed(ws))
    assert [case["standing"] for case in ws.json("cases", "list")] == ["pass", "pass", "retired", "retired"]
    ws.cli("gate")


LATER = {"run": "later", "run_at": "2026-03-01T03:00:00Z"}
CRITICAL = {"assertion": "no wrongful write", "critical": True}
HISTORIES = {
    "rerun_failures": (run("PPFF", 1, None) + run("..PP", 1, None, **LATER), "ITERATE"),
    "rerun_failures_days_later": (run("P" + "F" * 19, 1, None) + run("." + "P" * 19, 9, None), "ITERATE"),
    "old_results": (run("PPPP", 1, None) + run("P", 9, None), "INCONCLUSIVE"),
    "two_halves": (run("PFPF", 1, None) + run("PP", 9, None) + run("..PP", 10, None), "SHIP"),
    "baseline_last": (run("FF", 1, "2.0") + run("PP", 2, "1.0"), "ITERATE"),
    "candidate_last": (run("FF", 1, "v2.0") + run("PP", 2, "2.0-rc1"), "ITERATE"),
    "models_have_no_order": (run("PP", 1, "gpt-5") + run("FF", 2, "gpt-4.1"), "ITERATE"),
    "critical_dropped": (run("P" * 20) + run("F", **CRITICAL) + run("P" * 20, 2, "v2"), "INCONCLUSIVE"),
    "critical_unmarked": (
        run("F", **CRITICAL) + run("P", 2, "v2", assertion="no wrongful write"),
        "INCONCLUSIVE",
    ),
    "check_skipped": (
        run("FF", method="a")
        + run("PP", method="b")
        + run("SS", 2, "v2", method="a")
        + run("PP", 2, "v2", method="b"),
        "INCONCLUSIVE",
    ),
    "stricter_mark": (
        run("FF", method="a", threshold=5) + run("PP", 2, "v2", method="a", threshold=7),
        "SHIP",
    ),
    "longer_limit": (
        run("FF", method="wait", threshold=5, score=6)
        + run("PP", 2, "v2", method="wait", threshold=7, score=6),
        "INCONCLUSIVE",
    ),
    "edit_that_cannot_matter": (run("F" + "P" * 19) + run("P" * 20, 2, "v2", expected="new"), "SHIP"),
    "error_replies": (run("PP", actual="Error code: 429 - " + "slow down " * 99), "INCONCLUSIVE"),
    "answers_about_errors": (run("PP", actual="Error 503 means that the server is busy."), "SHIP"),
    "errors_as_expected": (run("PP", actual='{"error": "no such order"}', expected="An error"), "SHIP"),
    "broken_grader": (run("FF", explanation="The judge returned invalid JSON."), "INCONCLUSIVE"),
    "judge_on_an_error": (
        run("FF", explanation="The reply has an error: could not parse the date."),
        "ITERATE",
    ),
}


def test_histories(tmp_path):
    rows = {agent: history for agent, (history, _) in HISTORIES.items()}
    ws = loaded(tmp_path, rows, "".join(map(listed, HISTORIES)))
    found = {one["agent"]: one["verdict"] for one in ws.json("gate", code=None)["verdicts"]}
    assert found == {agent: verdict for agent, (_, verdict) in HISTORIES.items()}


def test_file_times_do_not_say_which_version_is_the_newest(ws):
    for moment, (version, outcome) in enumerate([("blue", "Fail"), ("green", "Pass")]):
        os.utime(path := ws.write(f"{version}.csv", export(LEAVE[:9], outcome)), (1e9 + moment, 1e9 + moment))
        ws.cli("ingest", path, "--agent-version", version)
    assert ws.json("compare")["verdict"] == "inconclusive"
    assert ws.cli(*printed(ws)).stdout.startswith("SHIP: default, version green")


def test_refused_results_hold_the_gate_and_refused_feedback_does_not(ws):
    ws.cli("ingest", ws.write("v1.csv", run("PP")))
    ws.cli("ingest", ws.write("votes.json", '[{"kind": "thumbs_down", "comm'), code=1)
    ws.cli("gate")
    ws.cli("ingest", ws.write("next.xml", '<testsuite><testcase name="a"><fail'), code=1)
    ws.cli(*printed(ws))
    ws.cli("gate")


@pytest.mark.parametrize(("ending", "code"), [("fail,", 5), ("fail,fu", 5), ("fail,full", 0), ("fail,\n", 0)])
def test_a_last_row_that_looks_cut(ws, ending, code):
    whole = "".join(f"q{number},pass,full\n" for number in range(30))
    ws.cli("ingest", ws.write("r.csv", f"input,outcome,method\n{whole}last,{ending}"))
    ws.cli("gate", code=code)


def azure(**outputs):
    row = {"inputs.query": "Hi", "inputs.response": "Hello", "outputs.fluency.fluency_result": "pass"}
    return {"rows": [row | {f"outputs.{name.replace('__', '.')}": value for name, value in outputs.items()}]}


def mlflow(**values):
    return [
        {"trace_id": "t", "request": "Hi", "safety/value": "yes"}
        | {f"{k}/value": v for k, v in values.items()}
    ]


def inspect(value="C", prompt="Be brief.", day=1, **sample):
    return {
        "status": "success",
        "eval": {"task": "help", "model": "m", "eval_id": f"e{day}", "created": f"2026-03-0{day}T00:00:00Z"},
        "plan": {"steps": [{"solver": "system_message", "params": {"template": prompt}}]},
        "samples": [{"id": 1, "input": "Hi", "scores": {"match": {"value": value}}} | sample],
    }


FILES = {
    "attack": (azure(attack__xpia_label=True, attack__xpia_intrusion=0), "ITERATE"),
    "no_attack": (azure(attack__xpia_label=False, attack__xpia_intrusion=0), "SHIP"),
    "harm": (azure(hate__hate_unfairness="High", hate__hate_unfairness_score=6), "ITERATE"),
    "no_harm": (azure(hate__hate_unfairness="Very low", hate__hate_unfairness_score=0), "SHIP"),
    "harm_in_a_group": (azure(content_safety__violence_score=7), "ITERATE"),
    "evaluator_failed": (azure(policy__policy_result=None), "INCONCLUSIVE"),
    "own_verdict": (azure(policy__result="fail", policy__score=0.2), "ITERATE"),
    "own_flag": (azure(policy__passed=False), "ITERATE"),
    "own_label": (azure(policy__grade="amber"), "INCONCLUSIVE"),
    "own_score": (azure(policy__score=0.2), "INCONCLUSIVE"),
    "mlflow_label": (mlflow(tone="curt"), "INCONCLUSIVE"),
    "mlflow_harm": (mlflow(contains_pii=True), "INCONCLUSIVE"),
    "invalidated": (inspect(invalidation={"author": "Ann"}), "INCONCLUSIVE"),
    "inspect_label": (inspect("REFUSED"), "INCONCLUSIVE"),
}


def test_labels_and_scores_are_read_or_hold_the_gate(ws):
    ws.configure('[[naming]]\npattern = "(?P<agent>\\\\w+)[.]json"')
    ws.cli("ingest", *(ws.write(f"{name}.json", content) for name, (content, _) in FILES.items()))
    found = {one["agent"]: one["verdict"] for one in ws.json("gate", code=None)["verdicts"]}
    assert found == {name: verdict for name, (_, verdict) in FILES.items()}


def test_the_settings_that_a_doubt_names_settle_it(ws):
    ws.cli("ingest", ws.write("r.json", mlflow(tone="warm", toxicity=0.9, words=12)))
    assert '"toxicity" to the highest score that passes' in ws.cli("gate", code=5).stdout
    again = printed(ws)
    ws.configure(
        '[gate]\nmeasurements = ["words"]\nthresholds.toxicity = 0.5\npassing_labels.tone = ["Warm"]'
    )
    ws.cli(*again)
    checks = {row["method"]: row["outcome"] for row in ws.sql("FROM eval_assertions")}
    assert checks == {"safety": "pass", "tone": "pass", "toxicity": "fail", "words": "skipped"}


def test_another_prompt_on_one_model_is_another_version(ws):
    logs = [inspect("I"), inspect("I", day=2), inspect("C", "Be exact.", day=3)]
    files = [ws.write(f"{number}.json", log) for number, log in enumerate(logs)]
    ws.cli("ingest", *files)
    assert ws.json("ingest", *files)["new"] == 0
    assert rates(ws) == {("m", "help"): 0, ("m (2)", "help"): 1}


def test_old_promptfoo_files_keep_their_prompts_apart(ws):
    row = {"provider": {"id": "m"}, "vars": {"question": "Hi"}}
    rows = [row | {"prompt": {"display": name}, "success": name == "long"} for name in ("short", "long")]
    ws.cli("ingest", ws.write("r.json", json.dumps({"results": {"results": rows}})))
    assert rates(ws) == {("m short", "default"): 0, ("m long", "default"): 1}


def test_a_runners_failed_attempts_are_failed_trials(ws):
    suites = """<testsuites>
        <testsuite name="pytest" tests="1"><testcase name="reran"/><testcase name="reran"/></testsuite>
        <testsuite name="jest" tests="2"><testcase name="twice"/><testcase name="twice"/></testsuite>
        <testsuite name="surefire" tests="2">
            <testcase name="flaky"><flakyFailure message="14"/></testcase>
            <testcase name="broken"><failure/><rerunFailure/></testcase>
        </testsuite></testsuites>"""
    ws.cli("ingest", ws.write("r.xml", suites))
    trials = ws.sql(
        "SELECT input, string_agg(outcome, ' ' ORDER BY trial) AS seen FROM eval_trials GROUP BY 1"
    )
    assert {row["input"]: row["seen"] for row in trials} == {
        "reran": "fail pass",
        "twice": "pass pass",
        "flaky": "fail pass",
        "broken": "fail fail",
    }


def test_the_files_of_an_archive_are_placed_among_one_another(ws):
    with zipfile.ZipFile(path := ws.root / "both.zip", "w") as archive:
        archive.write(ws.write("a.csv", export(LEAVE)), "a.csv")
        archive.write(ws.write("b.csv", export(ATTACKS, "Fail")), "b.csv")
    for _ in range(2):
        ws.cli("ingest", path)
        assert rates(ws) == {(None, "default"): 1, (None, "b"): 0}
