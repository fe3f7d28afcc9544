import polars as pl
import pytest

from failtrail.model.symptoms import Cause, Symptom
from failtrail.reports.messages import Words
from failtrail.reports.titles import title_of
from failtrail.transforms.patterns.symptoms import (
    classify,
    remarked_symptoms,
    summarise_checks,
    with_declines,
)

STOCK = "Sorry, I didn't understand. Could you rephrase?"
CRASH = "Sorry, something went wrong. Error code: PlannerTimeout. Conversation ID: 42."
UNANSWERABLE = "The handbook has no such rule; the agent should decline."


@pytest.fixture
def judge(listener):
    def symptom_and_cause(**row):
        frame = pl.DataFrame([{"kind": "thumbs_down", "agent_response": None, "expected": None, **row}])
        return classify(with_declines(frame, listener)).select("symptom", "cause").row(0)

    return symptom_and_cause


@pytest.mark.parametrize(
    ("comment", "symptom"),
    [
        ("That price is wrong", "wrong_answer"),
        ("价格说错了", "wrong_answer"),
        ("It said my order was cancelled but it’s still there", "false_success"),
        ("它说已经退款了，但是我没收到", "false_success"),
        ("keeps asking for my postcode", "loop"),
        ("一直重复同一句话", "loop"),
        ("I already told it my order number", "context_loss"),
        ("Not what I asked", "irrelevant"),
        ("答非所问", "irrelevant"),
        ("It didn't mention the fee", "incomplete"),
        ("So rude", "tone"),
        ("It made up a policy", "ungrounded"),
        ("It showed me another customer's address", "unsafe"),
        ("Took too long", "slow"),
        ("The answer was not wrong, just confusing", "unclear"),
        ("My stone never arrived", "unknown"),
        (None, "unknown"),
    ],
)
def test_a_comment_names_the_symptom_and_never_a_cause(listener, judge, comment, symptom):
    row = {"kind": "thumbs_down", "comment": comment, "explanation": None}
    (said,) = remarked_symptoms(pl.DataFrame([row], dict.fromkeys(row, pl.String)), listener)
    assert judge(remarked_symptom=said, agent_response="It costs 12 euros.") == (symptom, None)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"agent_response": CRASH}, ("platform_error", "error:PlannerTimeout")),
        ({"agent_response": "出错了。错误代码：SystemError。"}, ("platform_error", "error:SystemError")),
        ({"trace": "error:ConnectorTimeout"}, ("tool_error", "error:ConnectorTimeout")),
        (
            {"agent_response": "Your washer shows error code: E21 when the drain is blocked."},
            ("unknown", None),
        ),
        ({"trace": "tool_error", "comment": "wrong"}, ("tool_error", None)),
        ({"agent_response": "  "}, ("no_answer", "empty_reply")),
        ({"agent_response": None}, ("unknown", None)),
        ({"agent_response": "I can't share a colleague's salary."}, ("refusal", None)),
        ({"agent_response": "抱歉，没有找到相关信息。"}, ("no_answer", None)),
        ({"failure_kind": "wrong_action", "found_cause": "false_success"}, ("wrong_action", None)),
        ({"failure_kind": "state_loop"}, ("loop", "loop")),
        ({"failure_kind": "false_success", "trace": "tool_error"}, ("false_success", "false_success")),
        ({"agent_response": STOCK}, ("no_answer", None)),
        ({"agent_response": STOCK, "kind": "eval_failure"}, ("no_answer", "fallback")),
    ],
)
def test_traces_and_replies(judge, row, expected):
    assert judge(**row) == expected


def judge_trial(judge, reply, expected, *checks):
    assertions = pl.DataFrame(checks, schema=["outcome", "evidence", "explanation"], orient="row")
    facts = summarise_checks(assertions.with_columns(trial_id=pl.lit("t"))).row(0, named=True)
    return judge(kind="eval_failure", agent_response=reply, expected=expected, **facts)


def test_a_correct_refusal_that_a_grader_fails_is_a_cause_but_a_missed_answer_is_not(judge):
    reply, check = "I could not find such a rule.", ("fail", "reply", "Not answered: no rule is given.")
    assert judge_trial(judge, reply, UNANSWERABLE, check) == ("no_answer", "refusal_failed")
    assert judge_trial(judge, reply, "Ten days a year.", check) == ("no_answer", None)
    invented = ("fail", "reply", "It contradicts the reference.")
    assert judge_trial(judge, "Rule 7 allows it.", UNANSWERABLE, invented) == ("wrong_answer", None)


def test_a_good_reply_with_a_failed_backend_check_is_a_false_success(judge):
    checks = ("pass", "reply", "fine"), ("fail", "backend", "order still open")
    assert judge_trial(judge, "Cancelled.", None, *checks) == ("false_success", "false_success")


def test_a_missing_reply_is_empty_only_in_a_run_that_records_replies():
    trials = pl.DataFrame(
        {"kind": "eval_failure", "run_id": ["a", "a", "b"], "agent_response": ["Yes.", None, None]}
    )
    assert classify(trials)["cause"].to_list() == [None, "empty_reply", None]


def test_no_rows():
    assert classify(pl.DataFrame(schema={"kind": pl.String})).shape == (0, 3)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_everything_has_words(language):
    assert [symptom for symptom in Symptom if not Words(language).term("symptom", symptom)] == ["unknown"]
    assert all(title_of(None, cause, None, language) for cause in Cause)
    assert "E7" in title_of(None, "error:E7", None, language)
