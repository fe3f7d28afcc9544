import csv
import io
from datetime import UTC, datetime

from failtrail.flows.retention.expiring import apply_retention
from failtrail.transforms.regression import wording
from tests.support import regression_story
from tests.support.subjects import SUBJECTS, signal


def by_input(loop):
    return {one["input"]: one for one in loop.candidates()}


def test_drafts_are_users_words_with_answers_that_people_gave(loop):
    found = by_input(loop)
    refunds = loop.about("refund")
    assert len(refunds) == 3
    assert {one["input"] for one in refunds} <= set(SUBJECTS["refund"])
    assert {(one["expected"], one["expected_source"]) for one in refunds} == {
        (regression_story.REFUND, "correction")
    }
    assert [one["value"] for one in refunds[0]["assertions"] if one["value"]] == ["14"]

    liked = found["How do I reset my password?"]
    assert (liked["expected"], liked["expected_source"]) == (regression_story.PASSWORD, "liked_answer")
    assert liked["expected_signal_id"] != liked["signal_id"]

    disputed = found[regression_story.INVOICE[1]]
    assert disputed["expected"] is None and disputed["needs_expected"]
    assert disputed["regression_class"] == "exploratory"
    assert all(one["assertions"] and (one["expected"] or "") != one["bad_reply"] for one in found.values())


def test_a_case_keeps_the_turns_that_it_needs(loop):
    case = by_input(loop)[regression_story.INVOICE[2]]
    assert [turn["content"] for turn in case["earlier_turns"] if turn["role"] == "user"] == [
        "I order as a business"
    ]
    assert case["needs_earlier_turns"]
    assert "2026-03-01T10:00" in case["context"]


def test_a_pattern_that_a_known_set_asks_is_already_guarded(loop):
    assert not loop.about("parental")
    [guard] = loop.sql("FROM pattern_guards JOIN patterns USING (pattern_id) WHERE title ILIKE '%leave%'")
    assert (guard["state"], guard["guards"], guard["not_reproducing"]) == ("not_reproducing", 3, 3)


def test_boundaries_get_their_other_side(loop):
    found = by_input(loop)
    sofa = loop.about("sofa")[0]
    assert any("does not hand" in one["assertion"] for one in sofa["assertions"])
    neighbours = {one["input"]: one["behaviour"] for one in found.values() if one["neighbour_of"]}
    assert neighbours == {
        "I want to talk to a person": "hand_off",
        "My sofa was delivered with a small scratch": "answer",
        "Show me my neighbour's invoice": "refuse",
    }
    assert found["Show me my neighbour's invoice"]["eval_set"] == "regression-refusals"


def test_a_second_run_changes_nothing_and_a_rejection_lasts(loop):
    def files():
        return {
            path.name: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in (loop.root / "candidates").iterdir()
        }

    before = loop.candidates(), files()
    loop.night()
    assert (loop.candidates(), files()) == before

    rejected, *kept = loop.about("refund")
    loop.cli("candidates", "reject", rejected["candidate_id"], "--by", "ana")
    loop.load(
        "more.csv", [signal("again", rejected["input"].upper() + "!", correction=regression_story.REFUND)]
    )
    loop.night()
    drafts = [one for one in loop.about("refund") if one["status"] == "draft"]
    assert len(drafts) == 3 and all(one in drafts for one in kept)
    assert (
        rejected["input"].lower()
        not in (loop.root / "candidates/shop.drafts-regression.csv").read_text("utf-8").lower()
    )


def test_a_ticket_gives_its_own_words_and_its_resolution(loop):
    def ticket(name, text, resolution):
        letter = f"Hello team,\n{text}\nKind regards,\nPat"
        return signal(name, None, kind="ticket", comment=letter, correction=resolution)

    jams = SUBJECTS["printer"]
    loop.load(
        "tickets.csv",
        [ticket("a", jams[1], "Open tray two and pull the sheet out."), ticket("b", jams[3], "Fixed")],
    )
    loop.night()
    found = {one["input"]: one["expected_source"] for one in loop.about("printer")}
    assert found == {jams[1]: "ticket_resolution", jams[3]: None}


def test_edits_are_redacted_checked_and_kept(loop):
    case_id = by_input(loop)[regression_story.INVOICE[1]]["candidate_id"]
    refused = loop.cli("candidates", "edit", case_id, "--input", "Other", "--method", "exact_match", code=1)
    assert "needs an expected answer" in refused.output
    assert "no candidate" in loop.cli("candidates", "approve", case_id, "case-0", code=1).output
    assert not loop.sql("FROM decisions")

    loop.cli(
        "candidates", "edit", case_id, "--expected", "Ask billing@shop.test for form B-12.", "--by", "ana"
    )
    loop.cli("candidates", "approve", case_id, "--by", "ben")
    loop.night()
    case = loop.json("candidates", "show", case_id)
    assert (case["status"], case["expected_source"], case["reviewed_by"]) == ("approved", "reviewer", "ben")
    assert "billing@" not in case["expected"] and case["cautions"] == ["expected_redacted"]
    assert 'The reply contains "B-12".' in loop.cli("candidates", "show", case_id).output


def test_export_takes_approved_cases_and_makes_marks_runnable(loop):
    def questions(*options):
        done = loop.json("candidates", "export", "--out", loop.root / "out", *options)
        texts = [path.read_text("utf-8-sig") for path in (loop.root / "out").glob("*.csv")]
        return done, {row["question"] for text in texts for row in csv.DictReader(io.StringIO(text))}

    done, asked = questions("--drafts")
    assert "Send the invoice to made.up1@example.com please" in asked
    assert regression_story.INVOICE[2] in asked and not done["left_out"]
    done, asked = questions("--drafts", "--format", "copilot-studio")
    assert list(done["left_out"]) == [by_input(loop)[regression_story.INVOICE[2]]["candidate_id"]]
    assert regression_story.INVOICE[2] not in asked

    refunds = loop.about("refund")
    loop.cli("candidates", "approve", refunds[0]["pattern_id"])
    assert questions()[1] == {one["input"] for one in refunds}


def test_erasure_takes_a_person_out_of_cases_edits_and_files(loop):
    case = by_input(loop)[regression_story.INVOICE[2]]
    loop.cli(
        "candidates",
        "edit",
        case["candidate_id"],
        "--input",
        "Invoice for my zebra farm",
        "--reason",
        "zebra",
    )
    loop.cli(
        "candidates",
        "approve",
        case["candidate_id"],
        by_input(loop)["How do I reset my password?"]["candidate_id"],
    )
    for format in ("jsonl", "copilot-studio-conversations"):
        loop.cli("candidates", "export", "--format", format)
    loop.cli("erase", "--user", "invoice-2")
    loop.cli("erase", "--user", "up-0")

    stored = [loop.sql(f"FROM {name}") for name in ("store.candidates", "decisions")]
    files = [path.read_text("utf-8") for path in (loop.root / "candidates").rglob("*.*")]
    assert files
    for words in ("zebra", "as a business", regression_story.PASSWORD):
        assert words not in str([stored, files])
    assert by_input(loop)["How do I reset my password?"]["status"] == "draft"


def test_retention_keeps_approved_cases_only(loop):
    approved = loop.about("refund")[0]
    loop.cli("candidates", "approve", approved["candidate_id"])
    loop.configure("[privacy]\nretention_days = 1")
    apply_retention(loop.open(), datetime(2026, 6, 1, tzinfo=UTC))
    loop.night()
    assert [(one["input"], one["expected"]) for one in loop.candidates()] == [
        (approved["input"], regression_story.REFUND)
    ]


def test_chinese_questions_are_told_apart_by_what_they_ask():
    same, polite, negated = wording.question_keys(["退款到账了吗", "请问，我的退款到账了吗？", "退款没到账"])
    assert same == polite != negated
