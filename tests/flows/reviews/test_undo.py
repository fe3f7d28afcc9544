import random
from datetime import UTC, datetime, timedelta

import pytest

from failtrail.flows.gate.retiring import retire_cases
from failtrail.flows.gate.waiving import waive
from failtrail.flows.patterns.decisions import decide_pattern, merge, split
from failtrail.flows.patterns.dismissing import set_about_agent
from failtrail.flows.patterns.overruling import judge_findings
from failtrail.flows.regression.decisions import review_candidate
from failtrail.flows.reviews import waiting
from failtrail.flows.reviews.undoing import undo
from failtrail.flows.triage.decisions import decide_failures
from failtrail.model.tables.former import FORMER_MEMBERS
from failtrail.model.triage import BUCKET_OF
from failtrail.operations.releases import release
from failtrail.warehouse import writing
from failtrail.warehouse.session import locked
from tests.support.demo import demo
from tests.support.history import complaints, month, night, pattern

# A split's id stays issued, so patterns are compared by those that have members.
VIEWS = (
    "patterns WHERE is_active",
    *("signals", "findings", "eval_trials", "candidates", "alerts", "pattern_daily", "failure_pattern_log"),
    *(
        "waivers",
        "releases",
        "triage_agreement",
        "store.retirements",
        "store.latest_decisions WHERE subject <> 'step'",
    ),
    "(SELECT * EXCLUDE (_part) FROM store.members)",
    "(SELECT item_id, text, anchor_id FROM store.exemplars)",
)


def views(db):
    return {view: set(db.column(f"SELECT listed::VARCHAR FROM (FROM {view}) AS listed")) for view in VIEWS}


def deciders(db, chance):
    """One of each kind of decision, on things that are drawn when it is made."""
    who = {"actor": "Ana"}

    def draw(query, count=1):
        return chance.sample(sorted(db.column(query)), count)

    def some_pattern(count=1):
        return draw("SELECT pattern_id FROM patterns WHERE is_active AND conversations > 4", count)

    def members(pattern_id):
        return db.select("store.members", pattern_id=pattern_id, item_type="signal").distinct("item_id")

    def splitting():
        (one,) = some_pattern()
        split(db, one, chance.sample(members(one), 3), title=chance.choice([None, "Apart"]), **who)

    def merging():
        *sources, target = some_pattern(chance.randint(2, 3))
        merge(db, sources, target, **who)

    def dismissing():
        own = members(*some_pattern())
        set_about_agent(db, own[: chance.choice([2, 12, len(own)])], False, **who)

    def setting():
        choices = [
            {"title": "Renamed", "owner": "Cy"},
            {"fixed_in": "2.2"},
            {"status": "open"},
            {"status": "ignored"},
        ]
        decide_pattern(db, *some_pattern(), chance.choice(choices) | {"place": "tool"}, **who)

    def editing():
        changes = {
            "input": "Where is my order?",
            "expected": "Soon.",
            "status": "rejected",
            "behaviour": "refuse",
        }
        chosen = dict(chance.sample(sorted(changes.items()), 3))
        review_candidate(db, *draw("SELECT candidate_id FROM candidates"), chosen, **who)

    def retiring():
        (case,) = draw("SELECT [agent, set_key, case_id] FROM store.case_inputs")
        retire_cases(db, case[0], [case[2]], eval_set=case[1], **who)

    ((agent, manifest),) = db.workspace.settings.agents.items()
    capability = next(name for name, entry in manifest.sets.items() if entry.type == "capability")
    failed = "SELECT trial_id FROM eval_trials WHERE bucket IS NOT NULL"
    return [
        *(splitting, merging, dismissing, setting, editing, retiring),
        lambda: decide_failures(db, draw(failed, 3), subtype=chance.choice(sorted(BUCKET_OF)), **who),
        lambda: judge_findings(
            db, draw("SELECT item_id FROM store.members WHERE kind = 'finding'", 2), False, **who
        ),
        lambda: waive(db, capability, datetime.now(UTC) + timedelta(9), reason="Known.", **who),
        lambda: release(db, agent, "3.0", datetime.now(UTC) - timedelta(1), **who),
    ]


@pytest.mark.thorough
def test_random_decisions_undone_leave_every_view_as_it_was(tmp_path_factory):
    chance = random.Random(1)
    with writing(demo(tmp_path_factory).open(), keep=False) as db:
        kinds = deciders(db, chance)
        before = []
        for decide in chance.sample(kinds + kinds[:3], len(kinds) + 3):
            before.append(views(db))
            with db.step():
                decide()
            assert not db.column("SELECT title FROM patterns WHERE is_active AND title LIKE '(no text%'")
        recorded = db.select("decisions").count()
        for was in reversed(before):
            with db.step():
                step = undo(db, actor="Ben")
            changed = {view: rows ^ was[view] for view, rows in views(db).items() if rows != was[view]}
            assert not changed, step.summary
        assert db.select("decisions").count() == recorded + len(before)


@pytest.fixture
def ws(tmp_path_factory):
    return month(tmp_path_factory)


def test_a_merge_undone_after_a_night_gives_the_pattern_back_with_what_came_since(ws):
    refund, printer = (pattern(ws, subject) for subject in ("refund", "printer"))
    source, target = refund["pattern_id"], printer["pattern_id"]
    ws.cli("patterns", "set", source, "--title", "Refunds", "--owner", "Cy")
    ws.cli("patterns", "set", target, "--fixed-in", "v2")
    ws.cli("patterns", "merge", source, "--into", target)
    # Merging an open pattern into a resolved one does not hide it.
    assert pattern(ws, "refund")["status"] == "ongoing"
    night(ws, 29, complaints("refund", 29, 5) + complaints("printer", 29, 3))

    fix = ws.json("undo", "--list")["decisions"][1]["step_id"]
    assert "A later decision rests on it" in ws.cli("undo", fix, code=1).stderr
    assert f"Undone: Merge {source} into {target}" in ws.cli("undo", "--by", "Ben").stdout
    names = ("pattern_id", "title", "owner", "fixed_in", "conversations")
    assert [[pattern(ws, subject)[name] for name in names] for subject in ("refund", "printer")] == [
        [source, "Refunds", "Cy", None, refund["conversations"] + 5],
        [target, printer["title"], None, "v2", printer["conversations"] + 3],
    ]
    (merged,) = ws.sql("FROM decisions WHERE field = 'merged_into'")
    assert merged["is_undone"]
    assert "undone already" in ws.cli("undo", merged["decision_id"], code=1).stderr


def test_a_pattern_whose_rows_are_all_dismissed_and_restored_is_whole_at_once(ws):
    before = pattern(ws, "refund")
    ids = ws.column(f"SELECT signal_id FROM signals WHERE pattern_id = '{before['pattern_id']}'")
    ws.cli("signals", "dismiss", *ids)
    ws.cli("signals", "restore", *ids)
    assert pattern(ws, "refund") == before

    # One that an earlier release dismissed has no former place. It is listed at once, and placed by the next run.
    ws.cli("signals", "dismiss", ids[0])
    with writing(ws.open()) as db:
        db.replace(FORMER_MEMBERS, [])
    ws.cli("undo")
    assert ws.column("SELECT item_id FROM store.members WHERE pattern_id IS NULL") == ids[:1]
    night(ws, 28)
    assert pattern(ws, "refund")["conversations"] == before["conversations"]


def test_what_cannot_be_undone_says_why_and_a_waiting_decision_is_read_and_cancelled(ws, monkeypatch):
    assert "no decision to undo" in ws.cli("undo", code=1).stderr
    with writing(ws.open()) as db, db.step():
        db.decide("erasure", "2026-03-01", "records", "3", actor="Ida")
    assert "An erasure cannot be undone" in ws.cli("undo", code=1).stderr

    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0.05)
    with locked(ws.open()):
        waiting.submit(
            ws.open(), "set_pattern", "Edit", pattern_id="P-0001", changes={"owner": "Cy"}, actor="Ana"
        )
        assert "owner: Cy" in ws.cli("undo", "--list").stdout
        assert "Cancelled" in ws.cli("undo").stdout
    assert waiting.waiting(ws.open()) == []
