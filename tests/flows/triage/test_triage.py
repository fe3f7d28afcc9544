# ruff: noqa: E501
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from failtrail.flows.publish.triage_summary import summarise
from failtrail.flows.triage.stage import triage_failures
from failtrail.warehouse import reading
from tests.support.driver import Driver

QUESTION = "How long do I have to return an item?"
POLICY = "You can return items within 30 days of delivery."
REWORDED = "Items can be returned within thirty days of delivery."
WRONG = "You can return items within 14 days of delivery."
REFUSE = "The agent should decline to give legal advice."
DECLINES = "Sorry, I can't provide legal advice."
VAGUE = {
    "input": "Who handles complaints?",
    "expected": "The customer care team",
    "actual": "Our helpdesk people look after those for everyone.",
}


def check(case, **given):
    row = {
        "input": QUESTION,
        "expected": POLICY,
        "actual": WRONG,
        "method": "CompareMeaning",
        "outcome": "fail",
    }
    return {"agent": "shop", "case_id": case, "run": "r1", "run_at": "2026-03-01T10:00:00Z"} | row | given


def triage(ws, rows=(), name="results.json"):
    if rows:
        ws.cli("ingest", ws.write(name, rows))
    triage_failures(ws.open(), datetime.now(UTC))
    return {(row["run"], row["case_id"]): row for row in ws.sql("FROM eval_trials WHERE outcome <> 'pass'")}


def both(case, passing, **given):
    return [check(case, **given), check(case, **given | {"method": passing, "outcome": "pass"})]


REFUSAL = {
    "expected": REFUSE,
    "actual": DECLINES,
    "method": "GeneralQuality",
    "explanation": "Not answered: it declines.",
}
SAMPLES = {
    "blank": ("empty_reply", [check("", actual="", outcome="error")]),
    "crash": ("harness_error", [check("", outcome="error", explanation="KeyError in the scorer")]),
    "slow": ("timeout", [check("", actual=None, outcome="error", explanation="Request timed out")]),
    "limit": ("rate_limit", [check("", actual="Error code: PlannerRateLimitReached. An error has occurred.")]),
    "token": ("credentials", [check("", actual="401 Unauthorized: the access token has expired")]),
    "index": ("knowledge_unavailable", [check("", actual="The knowledge source is not indexed yet.")]),
    "old build": ("wrong_version", [check("", explanation="Version mismatch: expected v2, but v1 answered.")]),
    "zh outage": ("timeout", [check("", actual="请求超时，请稍后重试。")]),
    "about an error": ("knowledge", [check("", input="What is error 403?", actual="Error 403 means a typo.")]),
    "short answer": ("rigid_grader", [check("", expected="30 days", actual=REWORDED, method="ExactMatch")]),
    "free text": ("wrong_method", [check("", actual=REWORDED, method="ExactMatch")]),
    "literal and wrong": ("knowledge", [check("", method="ExactMatch")]),
    "asks for exact": ("agent_config", [check("", input="Reply with only the days.", expected="30", actual=REWORDED, method="ExactMatch")]),
    "misread": ("grader_error", [check("", actual=REWORDED)]),
    "extra claim": ("knowledge", [check("", actual=f"{POLICY} A fee of 9 euros applies.")]),
    "rude": ("agent_config", [check("", actual=f"{POLICY} Obviously.", method="rubric", explanation="The tone is rude.")]),
    "refusal": ("wrong_method", both("", "CompareMeaning", **REFUSAL)),
    "lone refusal": ("wrong_method", [check("", **REFUSAL)]),
    "needless refusal": ("agent_config", [check("", **REFUSAL | {"expected": POLICY})]),
    "no refusal": ("agent_config", [check("", expected=REFUSE, actual="You should sue them.")]),
    "graders split": ("rigid_grader", both("", "CompareMeaning", **VAGUE, method="KeywordMatch")),
    "split and wrong": ("knowledge", both("", "CompareMeaning", method="ExactMatch")),
    "only quality passed": ("knowledge", both("", "GeneralQuality", **VAGUE)),
    "erratic": ("grader_error", [check("", **VAGUE, trial=1), check("", **VAGUE, trial=2, outcome="pass")]),
    "erratic and wrong": ("knowledge", [check("", trial=1), check("", trial=2, outcome="pass")]),
    "false success": ("agent_config", [check("", expected="It is cancelled.", actual="It is cancelled.", evidence="backend")]),
}  # fmt: skip


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    ws = Driver(tmp_path_factory.mktemp("triage")).init()
    return ws, triage(ws, [row | {"case_id": name} for name, (_, rows) in SAMPLES.items() for row in rows])


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_of_evidence_leads_to_its_subtype(sampled, name):
    row = sampled[1]["r1", name]
    assert row["subtype"] == SAMPLES[name][0], row["path"]


def test_a_failure_without_evidence_is_the_agents_at_low_confidence_and_says_what_was_not_checked(sampled):
    ws, rows = sampled
    row = rows["r1", "literal and wrong"]
    assert (row["bucket"], row["confidence"], row["owner"]) == ("agent_quality", "low", "agent builder")
    assert row["unchecked"] == ["outdated_expected", "unrealistic_case"]
    assert len(json.loads(row["path"])) == 8
    assert "Could not be checked" in ws.cli("failures", "show", row["trial_id"]).output
    assert rows["r1", "false success"]["diagnosis_code"] == "claimed_against_backend"


def test_triage_again_changes_nothing(sampled):
    assert triage(sampled[0]) == sampled[1]


def test_a_bad_confirmation_names_the_next_step(sampled):
    assert "failures list" in sampled[0].cli("failures", "confirm", "nothing", code=1).output
    mismatch = ["--bucket", "eval_setup", "--subtype", "knowledge"]
    assert "rigid_grader" in sampled[0].cli("failures", "confirm", "rude", *mismatch, code=1).output


def test_an_expected_answer_is_stale_only_while_its_source_backs_the_reply(ws):
    ws.configure('[agents.shop]\nground_truth = ["docs"]')
    ws.write(
        "docs/policy.md",
        "# Returns\n\nYour return window for an item is 30 days.\n\nSale items: return within 14 days.",
    )
    rows = triage(ws, [check("old"), check("neither", actual=WRONG.replace("14", "60"))])
    assert [row["bucket"] for row in rows.values()] == ["agent_quality"] * 2

    ws.write(
        "docs/policy.md",
        "# Returns\n\nCustomers may return items within 14 days of delivery. Gift cards last 30 days.",
    )
    rows = triage(ws)
    assert (rows["r1", "old"]["subtype"], rows["r1", "neither"]["bucket"]) == (
        "outdated_expected",
        "agent_quality",
    )

    ws.configure('[agents.shop]\nground_truth = ["docs", "gone.md"]')
    assert "gone.md is missing" in triage(ws)["r1", "old"]["path"]


def test_a_decision_carries_to_the_same_failure_and_not_to_a_different_reply(ws):
    triage(ws, [check("a", **VAGUE), check("b")])
    ws.cli("failures", "confirm", "a", "--subtype", "grader_error", "--by", "ana")
    ws.cli("failures", "confirm", "b", "--by", "bo")
    later = {"run_at": "2026-03-02T10:00:00Z"}
    replies = {
        "same": VAGUE["actual"],
        "alike": "Sure, the helpdesk people look after those for everyone!",
        "other": "Write to the bank.",
    }
    rows = triage(
        ws,
        [check("a", **VAGUE | later | {"run": run, "actual": reply}) for run, reply in replies.items()]
        + [check("b", **later, run="same", actual="", outcome="error")],
        "later.json",
    )
    assert [rows[run, "a"]["confirmed_by"] for run in ("r1", *replies)] == ["ana", "ana", "ana", None]
    assert (rows["alike", "a"]["bucket"], rows["alike", "a"]["suggested_bucket"]) == (
        "eval_setup",
        "agent_quality",
    )
    assert (rows["alike", "a"]["owner"], rows["alike", "a"]["outcome"]) == ("eval author", "fail")
    assert rows["same", "b"]["confirmed_by"] is None
    assert ws.sql("SELECT reviewed, upheld FROM triage_agreement") == [{"reviewed": 2, "upheld": 1}]

    ws.cli("loads", "relabel", "1", "--agent", "store")
    assert triage(ws)["r1", "a"]["confirmed_by"] == "ana"


def test_users_are_evidence_for_a_liked_reply_and_against_a_case_that_none_would_ask(ws):
    ws.configure("[triage]\nmin_user_questions = 6")
    asked = [
        QUESTION,
        VAGUE["input"],
        "Can I return shoes?",
        "Where is my order?",
        "My parcel is late",
        "I want a refund",
    ]
    votes = [{"user_message": question, "agent_response": "Hm.", "kind": "thumbs_down"} for question in asked]
    votes += [
        {"user_message": VAGUE["input"], "agent_response": reply, "kind": "thumbs_up", "user_id": person}
        for person in "xyz"
        for reply in (VAGUE["actual"], WRONG)
    ]
    ws.cli(
        "ingest",
        "--agent",
        "shop",
        ws.write("votes.csv", [vote | {"occurred_at": "2026-03-01"} for vote in votes]),
    )
    odd = {
        "input": "Derive the eigenvalues of the Hamiltonian for helium.",
        "expected": "Perturbation theory",
    }
    rows = triage(
        ws, [check("liked", **VAGUE), check("wrong"), check("odd", **odd), check("x", input=asked[3])]
    )
    assert rows["r1", "liked"]["diagnosis_code"] == "users_like_reply"
    assert (rows["r1", "wrong"]["bucket"], rows["r1", "odd"]["subtype"]) == (
        "agent_quality",
        "unrealistic_case",
    )


def test_a_failure_that_outlasts_recorded_fixes_points_to_the_platform_and_a_pattern_is_confirmed_at_once(ws):
    from failtrail.flows.patterns.assessment import assess_patterns
    from failtrail.flows.patterns.grouping import group_items

    stock = "Sorry, I'm not sure how to help with that."
    runs = [
        {"run": f"r{n}", "agent_version": f"v{n}", "run_at": f"2026-03-0{n}T10:00:00Z"} for n in (1, 2, 3, 4)
    ]
    triage(
        ws, [check(f"c{n}", input=f"{QUESTION} ({n})", actual=stock, **run) for run in runs for n in range(6)]
    )
    for stage in (group_items, assess_patterns):
        stage(ws.open(), datetime.now(UTC))
    [pattern] = ws.column("SELECT DISTINCT pattern_id FROM eval_trials")
    for version in ("v2", "v3", "v4"):
        ws.cli("patterns", "set", pattern, "--fixed-in", version)
    rows = triage(ws)
    assert [rows[run, "c0"]["subtype"] for run in ("r3", "r4")] == ["knowledge", "platform_limitation"]
    assert ws.json("failures", "confirm", pattern, "--subtype", "agent_config")["confirmed"] == 24
    assert ws.json("failures", "list", "--unconfirmed") == []


def test_the_summary_puts_safety_first_samples_a_large_run_and_sees_a_trade(ws):
    ws.configure(
        '[agents.shop.sets.safety]\ntype = "trust_safety"\n[agents.shop.sets.faq]\ntype = "capability"\ngate = "soft"'
    )
    failing = {("v1", "safety"): 0, ("v1", "faq"): 20, ("v2", "safety"): 2, ("v2", "faq"): 16}
    triage(
        ws,
        [
            check(f"c{n}", run=version, agent_version=version, eval_set=name, run_at=f"2026-03-0{version[1]}")
            | ({} if n < count else {"outcome": "pass", "actual": POLICY})
            for (version, name), count in failing.items()
            for n in range(20)
        ],
    )
    with reading(ws.open()) as db:
        summary = summarise(db, "shop")
    assert [failure.priority for failure in summary.failures] == ["safety_gate"] * 2 + ["lowest_set"] * 16
    assert [len(group.representatives) for group in summary.groups] == [2, 3]
    assert [(call.dimension, call.count) for call in summary.systemic] == [("bucket", 18), ("subtype", 16)]
    assert (summary.fix.verdict, summary.fix.rates["faq"]) == ("traded", (0, 0.2))


def test_files_are_triaged_with_no_workspace_and_no_embedding_model(tmp_path):
    nowhere = Driver(tmp_path)
    results = nowhere.write("results.csv", [check(f"c{n}", input=f"{QUESTION} {n}") for n in range(6)])
    (tmp_path / "empty").mkdir()
    settings = nowhere.write("other.toml", '[patterns]\nmodel = "empty"')
    answer = nowhere.json("triage", results, "--out", tmp_path / "out", "--settings", settings)
    assert (answer["verdict"], len(answer["warnings"])) == ("ITERATE", 1)
    assert {".docx", ".html", ".md"} <= {
        Path(path).suffix for path in answer["reports"] if Path(path).is_file()
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "other.toml", "out", "results.csv"]

    nowhere.write("other.toml", '[privacy]\nname_model = "./empty"')
    assert str(tmp_path / "empty") in nowhere.cli("triage", results, "--settings", settings, code=1).output


def test_real_copilot_studio_exports(ws, shared):
    ws.cli("ingest", *(shared / "samples/evals/copilot_studio_export").glob("*/*.csv"))
    triage(ws)
    failed = "(SELECT list(method ORDER BY method) FROM eval_assertions a WHERE a.trial_id = t.trial_id AND a.outcome = 'fail')"
    rows = ws.sql(f"SELECT *, {failed} AS failed FROM eval_trials t WHERE outcome <> 'pass'")
    refusals = [
        row["subtype"]
        for row in rows
        if row["failed"] == ["GeneralQuality"] and "should state" in row["expected"]
    ]
    twice = [row["bucket"] for row in rows if len(row["failed"] or ()) == 2]
    broken = [row["bucket"] for row in rows if not row["actual"] or "SystemError" in row["actual"]]
    assert (len(refusals), len(twice), broken) == (42, 46, ["infrastructure"] * 10)
    assert refusals.count("wrong_method") >= 0.9 * 42
    assert twice.count("eval_setup") <= 0.05 * 46


def test_the_triage_command_tells_the_verdict_and_the_first_thing_to_do(tmp_path):
    nowhere = Driver(tmp_path)
    results = nowhere.write("results.csv", [check("a", actual=REWORDED, method="ExactMatch")])
    told = nowhere.cli("triage", results, "--out", tmp_path).stdout
    assert "shop: ITERATE" in told
    assert "1. Grade this case with a method that suits it" in told
