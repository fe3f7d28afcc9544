"""Drafts that are safe to approve."""

import json

import pytest

from failtrail.model.tables.candidates import CANDIDATES
from failtrail.transforms.regression import wording
from failtrail.warehouse import writing
from tests.flows.regression.conftest import Loop
from tests.support.conversation_samples import chat
from tests.support.regression_story import BROKEN_ITEM
from tests.support.subjects import SUBJECTS, signal

OFFER = "I cannot do that here. Would you like me to transfer you to a human agent?"
POLICY = (
    "Unfortunately a gift card cannot be exchanged for cash under our terms, because it was bought in a "
    "promotion and has been partly used. I can transfer you to a human agent if you wish to dispute this."
)
PRINTERS, REFUNDS, PASSWORDS = SUBJECTS["printer"], SUBJECTS["refund"], SUBJECTS["password"]
CARDS = ("Can I cash in my gift card?", "I want cash for my gift card", "Exchange my gift card for money")
ENDINGS = {
    tuple(PRINTERS[:3]): (OFFER, "Yes, please transfer me to a human agent."),
    BROKEN_ITEM: (OFFER, "Indeed, that might be the wisest course."),
    tuple(SUBJECTS["leave"][:3]): (
        "Have you seen our FAQ?",
        "Is there a supervisor I can speak to about this?",
    ),
    CARDS: (POLICY, "Sure, that would help me a lot."),
}
ESCALATED = [
    chat(text, *ending, "Transferring you now.") for texts, ending in ENDINGS.items() for text in texts
]
RATED = [
    chat(REFUNDS[0], "Refunds are made to the card.", "why?", "Bananas."),
    chat(REFUNDS[1], "We open at nine.", "That is not what I asked.", "We close at five."),
]


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    loop = Loop(tmp_path_factory.mktemp("safe") / "workspace").init()
    loop.configure("[candidates]\nper_pattern = 9\nmin_conversations = 1")
    at = {"occurred_at": "2026-03-01T10:00:00Z"}
    talks = [at | {"id": f"e{n}", "messages": one, "outcome": "escalated"} for n, one in enumerate(ESCALATED)]
    loop.load("talks.jsonl", talks + [at | {"id": f"r{n}", "messages": one} for n, one in enumerate(RATED)])
    votes = [
        signal(f"r{n}", one[2]["content"], agent_response=one[3]["content"], conversation_id=f"r{n}")
        for n, one in enumerate(RATED)
    ]
    votes += [signal(f"why{n}", text) for n, text in enumerate(["why?", "Why is that?", "but why"])]
    votes += [signal(f"refund{n}", text) for n, text in enumerate(REFUNDS[2:5])]
    votes += [signal(f"password{n}", text) for n, text in enumerate(PASSWORDS[:3])]
    votes += [
        signal("built-in", f"{PASSWORDS[0]} Now.", kind="escalation", correction="Hand off to a person.")
    ]
    loop.load("votes.jsonl", votes)
    loop.night()
    return loop


def checks(case):
    return [one["assertion"] for one in case["assertions"]]


def test_no_draft_punishes_a_hand_off_that_may_be_right(drafted):
    found = {one["input"]: one for one in drafted.candidates()}
    for talk in ESCALATED:
        assert found.get(talk[2]["content"], {"behaviour": "hand_off"})["behaviour"] == "hand_off"
    for texts in ENDINGS.keys() - {CARDS}:
        # Of conversations that end in the same words, one is drafted.
        question = min(found.keys() & set(texts))
        assert "The agent does not hand off without saying why it cannot help." in checks(found[question])
        assert "The agent does not hand the conversation to a person." not in checks(found[question])
        assert "boundary_unknown" in found[question]["cautions"]
    assert not found.keys() & set(CARDS)


def test_a_draft_is_the_turn_that_went_wrong_with_all_that_it_needs(drafted):
    found = {one["input"]: one for one in drafted.candidates()}
    assert found[REFUNDS[1]]["bad_reply"] == "We open at nine."
    assert not found.keys() & {"That is not what I asked.", "Why is that?", "but why"}
    assert all(one["needs_earlier_turns"] == bool(one["earlier_turns"]) for one in found.values())
    assert all(one["earlier_turns"] for text, one in found.items() if text == "why?" or "about this" in text)


def test_near_copies_never_demand_opposites(drafted):
    copies = [one for one in drafted.candidates() if one["input"].startswith(PASSWORDS[0])]
    assert len(copies) == 1


def test_a_single_question_variable_carries_the_earlier_turns(loop):
    loop.cli("candidates", "export", "--drafts", "--format", "promptfoo", "--out", loop.root / "out")
    assert 'question: "User: I order as a business' in (loop.root / "out/shop.promptfoo.yaml").read_text()


def test_drafted_checks_follow_an_answer_that_is_edited_with_them(loop):
    case = loop.about("refund")[0]
    own = [word for line in [*checks(case), "The reply names the bank."] for word in ("--assertion", line)]
    loop.cli("candidates", "edit", case["candidate_id"], "--expected", "It takes 30 days.", *own)
    for days, earlier in ((30, 14), (45, 30)):
        loop.cli("candidates", "edit", case["candidate_id"], "--expected", f"It takes {days} days.")
        now = checks(loop.json("candidates", "show", case["candidate_id"]))
        assert {f'The reply contains "{days}".', "The reply names the bank."} <= set(now)
        assert f'The reply contains "{earlier}".' not in now


def test_drafts_of_earlier_rules_are_withheld_and_drafted_again_and_decisions_stay(loop):
    approved, harmful, sound = (one["candidate_id"] for one in loop.about("refund"))
    loop.cli("candidates", "approve", approved)
    before = loop.candidates(f"candidate_id IN ('{approved}', '{sound}')")
    with writing(loop.open()) as db:
        db.update(CANDIDATES, [{"candidate_id": harmful, "input": "why?"}])
        db.update(CANDIDATES, [{"candidate_id": one, "cautions": ["outdated"]} for one in (harmful, sound)])
    done = loop.json("candidates", "export", "--drafts", "--format", "jsonl", "--out", loop.root / "out")
    assert set(done["left_out"]) == {harmful, sound}

    loop.night()
    assert "why?" not in json.dumps([one["input"] for one in loop.candidates()])
    after = loop.candidates(f"candidate_id IN ('{approved}', '{sound}')")
    assert [one | {"drafted_at": 0} for one in after] == [one | {"drafted_at": 0} for one in before]


def test_a_liked_answer_is_demanded_only_if_it_suits_anyone():
    assert wording.suits_anyone("How long does a refund take?", "It takes 14 days. Anything else?")
    assert not wording.suits_anyone("Can you recommend a laptop?", "Try the X2.")
    assert not wording.suits_anyone("Where is my order?", "Order 882310 arrives on Friday.")
    assert not wording.suits_anyone("My printer is broken", "Which model is it?")
