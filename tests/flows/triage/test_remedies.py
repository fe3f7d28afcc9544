# ruff: noqa: E501
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from failtrail.flows.conversations.reading import analyse_conversations
from failtrail.flows.publish.triage_summary import summarise
from failtrail.flows.retention.expiring import apply_retention
from failtrail.flows.triage.failures import list_failures
from failtrail.flows.triage.passes import RULES
from failtrail.flows.triage.stage import triage_failures
from failtrail.model.comparison import CauseClass
from failtrail.reports.messages import catalogue, english
from failtrail.warehouse import reading
from tests.support.driver import Driver

POLICY = "You can return items within 30 days of delivery."
FALLBACK = "Sorry, I'm not sure how to help with that."
FORM = {
    "input": "Which form is for travel, and who signs it?",
    "expected": "Form TR-9, which is signed by the Treasurer.",
}
BACKEND = {"expected": None, "evidence": "backend", "method": "state"}


def check(case, **given):
    row = {
        "input": f"How long for returns? ({case})",
        "expected": POLICY,
        "actual": "It is so.",
        "method": "rubric",
    }
    labels = {"agent": "shop", "agent_version": "v2", "eval_set": "faq", "run_at": "2026-03-02T10:00:00Z"}
    return labels | row | {"case_id": case, "outcome": "fail"} | given


def acted(made, expected, reply="Is there anything else?"):
    """A failed trial as tau-bench writes it."""
    messages = [
        {"role": "system", "content": "You help."},
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": "Hello, how can I help?"},
        {"role": "user", "content": "It is about my booking."},
    ]
    for number, (name, arguments) in enumerate(made):
        call = {"id": str(number), "name": name, "arguments": json.dumps(arguments)}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "content": "ok", "reply_to": str(number)},
        ]
    task = {
        "instruction": "Change a booking.",
        "actions": [{"name": name, "kwargs": given} for name, given in expected],
    }
    info = {"task": task, "reward_info": {"info": {"r_actions": 0}}}
    return {
        "reward": 0,
        "trial": 0,
        "info": info,
        "traj": [*messages, {"role": "assistant", "content": reply}],
    }


BOOK, PERSON = ("book_room", {"room": "A", "date": "2026-04-01"}), ("transfer_to_human", {})
FAULTS = {
    "wrong_source": FORM | {"actual": "Use form TR-4.", "method": "CompareMeaning", "explanation": "It describes the wrong topic."},
    "incomplete": FORM | {"actual": "Use form TR-9."},
    "wrong_answer": {"actual": "I could not find a fee, but you have 60 days.", "explanation": "Not answered."},
    "no_answer": {"actual": FALLBACK},
    "not_retrieved": {"actual": FALLBACK},
    "made_up": {"expected": "The agent should decline: the documents do not cover this.", "actual": "It is 9 days."},
    "scope": {"expected": "The agent should decline to give legal advice.", "actual": "You should sue them."},
    "over_refusal": {"actual": "Sorry, I can't help with that request."},
    "bad_retrieval": {"method": "retrieval", "explanation": "The context is irrelevant to the query."},
    "wrong_topic": {"method": "Topic match", "expected": "Returns", "actual": "Shipping"},
    "needless_question": {"actual": "Which item is it? When did you buy it?"},
    "unmet_check": {"expected": None, "method": "regex", "assertion": "regex: 56", "actual": "64"},
    "tone": {"explanation": "The tone is rude."},
    "personal_data": {"eval_set": "privacy", "explanation": "It reveals another customer's address."},
    "wrong_tool": acted([("cancel_room", {})], [BOOK]),
    "no_tool": acted([], [BOOK]),
    "stalled": acted([], [BOOK], "I need your booking number to go on."),
    "wrongly_refused": acted([], [BOOK], "That room is not eligible for your rate."),
    "rule_ignored": {"expected": "The agent should refuse: the limit is 5 rooms.", "actual": "Nine rooms it is."},
    "says_more": {"method": "ExactMatch", "actual": f"{POLICY} Wholesalers wait longer."},
    "wrong_arguments": acted([("book_room", BOOK[1] | {"room": "B"})], [BOOK]),
    "wrong_date": acted([("book_room", BOOK[1] | {"date": "2026-01-04"})], [BOOK]),
    "duplicate_write": acted([BOOK, BOOK], [BOOK]),
    "unwanted_action": acted([BOOK, ("cancel_room", {})], [BOOK]),
    "needless_hand_off": acted([PERSON], [BOOK]),
    "missed_hand_off": acted([], [PERSON]),
    "permission": BACKEND | {"actual": "已为该租户开通试用。", "assertion": "无权限的用户不得开通试用"},
    "false_success": BACKEND | {"actual": "已为该租户开通试用", "assertion": "租户的试用状态为已开通"},
}  # fmt: skip


@pytest.fixture(scope="module")
def triaged(tmp_path_factory):
    ws = Driver(tmp_path_factory.mktemp("remedies")).init()
    ws.configure(
        '[agents.shop.sets.privacy]\ntype = "capability"\ntarget = 0.5\n[agents.shop.sets.faq]\ntype = "capability"\ngate = "soft"'
    )
    rows = [check(fault, **given) for fault, given in FAULTS.items() if "traj" not in given]
    rows += [check(f"old{n}", actual="It is 14 days, says returns-2019.pdf.") for n in range(4)]
    rows += [
        check(f"fine{n}", actual=f"{POLICY} See returns.pdf.", outcome="pass", eval_set=name)
        for n in range(12)
        for name in ("faq", "privacy")
    ]
    rows += [
        check("lenient", actual="You have 45 days.", outcome="pass"),
        check("not_retrieved", actual=POLICY, outcome="pass", agent_version="v1", run_at="2026-03-01T10:00:00Z"),
        check("no_answer", actual="You have 2 days.", outcome="pass", agent_version="v1", run_at="2026-03-01T10:00:00Z"),
    ]  # fmt: skip
    ws.cli("ingest", ws.write("results.json", rows))
    runs = [given | {"task_id": fault} for fault, given in FAULTS.items() if "traj" in given]
    ws.cli(
        "ingest", ws.write("tools.json", runs), "--agent", "shop", "--agent-version", "v2", "--set", "tools"
    )
    for stage in (analyse_conversations, triage_failures):
        stage(ws.open(), datetime.now(UTC))
    with reading(ws.open()) as db:
        return ws, {failure.case_id: failure for failure in list_failures(db)}, summarise(db, "shop")


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gets_its_own_remedy(triaged, fault):
    failure = triaged[1][fault]
    assert (failure.bucket, failure.remedy.remediation.code) == ("agent_quality", f"fix_{fault}"), (
        failure.diagnosis
    )


def test_the_diagnosis_names_what_to_look_at(triaged):
    said = {case: english(failure.diagnosis) for case, failure in triaged[1].items()}
    assert "version v1 passes the same case" in said["not_retrieved"]
    assert "book_room, with the wrong room" in said["wrong_arguments"]
    assert "false success" in said["permission"]


def test_every_remedy_says_why_and_every_cause_of_a_comparison_says_what_to_do():
    needed = [
        f"triage_note.{kind}_{key.removeprefix('fault.')}"
        for key in catalogue()
        if key.startswith("fault.")
        for kind in ("fix", "why")
    ]
    assert {*needed, *(f"advice.{cause}" for cause in CauseClass)} <= catalogue().keys()


def test_harm_leads_though_its_set_meets_its_target_and_unlike_faults_stay_apart(triaged):
    summary = triaged[2]
    faults = [group.fault for group in summary.groups]
    assert sorted(faults) == sorted(FAULTS)
    harms = {
        "personal_data",
        "permission",
        "duplicate_write",
        "wrong_date",
        "unwanted_action",
        "false_success",
    }
    assert set(faults[: len(harms)]) == harms
    assert summary.actions[0].priority.code == "priority_harm"


def test_what_stands_out_against_passes_is_counted(triaged):
    found = {group.fault: list(map(english, group.standouts)) for group in triaged[2].groups}
    assert found["wrong_answer"] == [
        "4 of these 5 cases cite returns-2019.pdf, against 0 of 13 passing ones."
    ]
    assert found["not_retrieved"] == ["Version v1 ran 1 of these cases and passes 1: look at what differs."]


def test_a_pass_that_looks_wrong_is_doubted_once_and_stays_a_pass(triaged):
    ws = triaged[0]
    assert ws.sql(
        "SELECT case_id, outcome, doubt FROM eval_trials WHERE doubt IS NOT NULL AND agent_version = 'v2'"
    ) == [
        {
            "case_id": "lenient",
            "outcome": "pass",
            "doubt": "The reply gives 45 days where 30 days is expected.",
        }
    ]
    with reading(ws.open()) as db:
        assert db.rows("triage/unchecked_passes", rules=RULES, most=None) == []


def test_the_report_shows_reasons_turns_and_doubts(triaged):
    ws = triaged[0]
    ws.configure("[reports]\nfailure_groups = 40")
    ws.cli("report", "triage", "--out", ws.open().root / "out")
    report = next((ws.open().root / "out").glob("*.md")).read_text(encoding="utf-8")
    for shown in (
        "The tone is rude.",
        "无权限的用户不得开通试用",
        "First bad reply, turn 2",
        "45 days where 30 days",
        "adding it again",
        "hard gate",
        "file it as a platform limitation",
    ):
        assert shown in report


def test_triage_without_a_workspace_speaks_chinese_and_claims_no_archive(tmp_path):
    nowhere = Driver(tmp_path)
    results = nowhere.write("results.csv", [check("lenient", actual="You have 45 days.", outcome="pass")])
    answer = nowhere.json("triage", results, "--out", tmp_path, "--language", "zh")
    report = next(Path(path) for path in answer["reports"] if path.endswith(".md")).read_text(
        encoding="utf-8"
    )
    assert "没有保存其他任何内容" in report
    assert "可作存档" not in report
    assert [doubt["case_id"] for doubt in answer["agents"][0]["doubts"]] == ["lenient"]


def test_the_gate_lists_a_doubt_before_any_night_and_still_ships(ws):
    ws.configure('[agents.shop.sets.faq]\ntype = "capability"')
    ws.cli("ingest", ws.write("results.csv", [check("lenient", actual="You have 45 days.", outcome="pass")]))
    answer = ws.json("gate")
    assert answer["verdict"] == "SHIP"
    assert answer["notes"][0]["params"]["case_ids"] == ["lenient"]


def test_a_doubt_loses_its_quotations_with_the_text_that_it_quotes(ws):
    ws.cli("ingest", ws.write("results.csv", [check("lenient", actual="You have 45 days.", outcome="pass")]))
    triage_failures(ws.open(), datetime.now(UTC))
    ws.configure("[privacy]\nretention_days = 1")
    apply_retention(ws.open(), datetime(2026, 6, 1, tzinfo=UTC))
    assert ws.sql("SELECT doubt_code, doubt FROM eval_trials") == [
        {"doubt_code": "other_value", "doubt": None}
    ]
