"""The gate, patterns and guards say the same of each case."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from failtrail.flows.nightly import analyse, take_in
from failtrail.flows.stages import in_process, recorded
from tests.support.results import listed, run

QUESTIONS = [f"How do I get a refund for my order{end}" for end in ("?", " today?", " please?")]
CASES = ["c00", "c01", "c02"]


class Team:
    """Tests three cases that start by failing alike, beside one that always passes."""

    def __init__(self, ws):
        self.ws, self.runs, self.version, self.edits = ws, 0, 1, [0, 0, 0]
        ws.configure(listed("default"))
        self.run("FFF")

    def rows(self, outcomes):
        rows = run(outcomes + "P", self.runs, f"v{self.version}", actual="Ask somebody else.", expected="Yes")
        for row in rows[:-1]:
            case = CASES.index(row["case_id"])
            row |= {"input": QUESTIONS[case], "expected": f"Within {14 + self.edits[case]} days."}
        return rows

    def run(self, outcomes, **columns):
        self.runs += 1
        self.ws.write(f"inbox/{self.runs}.csv", [row | columns for row in self.rows(outcomes)])
        self.night()

    def register(self):
        cases = [{name: row[name] for name in ("case_id", "input", "expected")} for row in self.rows("PPP")]
        self.ws.cli("cases", "register", self.ws.write("cases.csv", cases), "--set", "core")
        self.night()

    def night(self):
        """The stages that say where a case stands; reports and backups would take most of the time."""
        with recorded("nightly", self.ws.open(), datetime.now(UTC), in_process) as night:
            take_in(night)
            analyse(night)
        assert night.failures == {}

    def retire(self, *words):
        self.ws.cli("cases", "retire", *words)

    def gate(self):
        listing = self.ws.json("cases", "list")
        return {case["case_id"]: case["standing"] for case in listing if case["case_id"] in CASES}

    def guards(self):
        return {row["case_id"]: row["outcome"] for row in self.ws.sql("FROM guards")}

    def failing_in_patterns(self):
        """By both of a pattern's counts: its own cases, and those on its subject."""
        [pattern] = self.ws.sql("FROM patterns WHERE is_active")
        [own] = self.ws.column("SELECT open_cases FROM store.assessments")
        assert own == pattern["failing_cases"]
        assert ("failing eval case" in pattern["priority_reason"]) == (own > 0)
        return own

    def state(self):
        [state] = self.ws.column("SELECT state FROM pattern_guards")
        return state


@pytest.fixture
def team(ws):
    return Team(ws)


@pytest.mark.parametrize("is_after_retirement", [False, True])
def test_retired_cases_leave_gate_pattern_and_guards_and_come_back_to_all(team, is_after_retirement):
    assert (team.failing_in_patterns(), team.state()) == (3, "failing")
    team.retire(*CASES)
    team.version = 2
    team.run("...")
    assert team.ws.json("gate")["verdict"] == "SHIP"
    assert (team.failing_in_patterns(), team.state()) == (0, "unguarded")

    now = datetime.now(UTC) + timedelta(milliseconds=1)
    team.run("FFF", **({"run_at": now.isoformat()} if is_after_retirement else {}))
    assert team.gate() == team.guards() == dict.fromkeys(CASES, "fail")
    assert (team.failing_in_patterns(), team.state()) == (3, "failing")


def test_a_failure_by_a_method_that_does_not_count_keeps_no_retired_case(team):
    team.ws.configure(listed("default", methods='["meaning"]'))
    team.run("FFF", method="quality")
    team.retire(*CASES)
    team.ws.cli("run")
    assert (set(team.gate().values()), team.guards(), team.failing_in_patterns()) == ({"retired"}, {}, 0)


def test_an_edit_sets_a_failure_aside_everywhere(team):
    team.edits[0] += 1
    team.run("PFF")
    assert team.gate() == team.guards() == {"c00": "pass", "c01": "fail", "c02": "fail"}
    assert team.failing_in_patterns() == 2
    team.edits[1] += 1
    team.register()
    assert (team.gate()["c01"], team.guards()["c01"], team.failing_in_patterns()) == ("edited", None, 1)


def test_rerunning_an_old_version_does_not_bring_its_failures_back(team):
    team.version = 2
    team.run("PPF")
    team.version = 1
    team.run("FFF")
    assert team.gate() == team.guards() == {"c00": "pass", "c01": "pass", "c02": "fail"}
    assert team.failing_in_patterns() == 1


@pytest.mark.thorough
def test_they_agree_through_retiring_editing_and_rerunning(team):
    chance, newest, met = random.Random(4), dict.fromkeys(CASES, "F"), set()
    for _ in range(8):
        team.retire(*chance.choice([*([case] for case in CASES), ["--all", "--set", "core"]]))
        if chance.random() < 0.4:
            team.retire(chance.choice(CASES), "--undo")
        team.version += chance.random() < 0.3
        # Only a case that the gate holds to be retired may be left out.
        before = team.gate()
        outcomes = "".join(chance.choice("PF." if before[case] == "retired" else "PFF") for case in CASES)
        if outcomes[edited := chance.randrange(3)] != ".":
            team.edits[edited] += 1
        team.run(outcomes)
        newest |= {case: letter for case, letter in zip(CASES, outcomes, strict=True) if letter != "."}

        gate = team.gate()
        planned = {case: standing for case, standing in gate.items() if standing != "retired"}
        assert team.guards() == {
            case: standing.replace("flaky", "fail") for case, standing in planned.items()
        }
        assert team.failing_in_patterns() == sum(newest[case] == "F" for case in planned)
        met |= set(gate.values())
    assert met == {"pass", "fail", "flaky", "retired"}


def test_a_fix_takes_the_same_tests_and_a_relapse_the_same_fault(team):
    [pattern_id] = team.ws.column("SELECT pattern_id FROM patterns")
    team.version, team.edits = 2, [1, 1, 1]
    team.run("PPP")
    assert (team.state(), team.ws.column("SELECT status FROM patterns")) == ("guarded", ["ongoing"])
    team.ws.cli("patterns", "set", pattern_id, "--status", "resolved", "--fixed-in", "v2")
    team.version = 3
    team.run("FFF", actual="Error: 429 Too Many Requests")
    assert team.ws.column(f"SELECT status FROM patterns WHERE pattern_id = '{pattern_id}'") == ["resolved"]
