"""The results of tau-bench and tau2-bench."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome, RunStatus
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.parts import tool_call
from failtrail.sources.reading.records import Row, as_text, dig, record
from failtrail.sources.reading.results import Results, configured, errored, number, verdict, whole

# Endings that say nothing about the agent.
_HARNESS_FAULTS = ("infrastructure_error", "user_error", "unexpected_error")
_WRONG_STATE = "The database did not end in the expected state."
# By reward basis: the assertion, its evidence, and the list of checks with the key that says each was met.
_BASES = {
    "DB": ("database state", Evidence.BACKEND, None, None),
    "ENV_ASSERTION": ("environment assertions", Evidence.BACKEND, "env_assertions", "met"),
    "ACTION": ("expected actions", Evidence.TOOL_CALL, "action_checks", "action_match"),
    "COMMUNICATE": ("required statements", Evidence.REPLY, "communicate_checks", "met"),
    "NL_ASSERTION": ("described behaviour", Evidence.REPLY, "nl_assertions", "met"),
}


def _succeeded(reward: Any) -> bool | None:
    found = number(reward)
    return None if found is None else abs(found - 1) <= 1e-6


def _check(basis: str, outcome: Outcome, explanation: str | None = None) -> Row:
    assertion, evidence, *_ = _BASES.get(basis, (basis.lower(), None))
    explanation = explanation if outcome == Outcome.FAIL else None
    return {
        "assertion": assertion,
        "method": basis.lower(),
        "evidence": evidence,
        "outcome": outcome,
        "explanation": explanation,
    }


def _cut_short(bases: list[str], why: str) -> list[Row]:
    """It failed without being checked, so the failure is no evidence about the backend or the reply."""
    first = _check(bases[0], Outcome.FAIL, f"The conversation ended before it could be checked: {why}.")
    return [first | {"evidence": None}, *(_check(basis, Outcome.SKIPPED) for basis in bases[1:])]


def _read_tau(document: Document, settings: Settings) -> Iterator[Batch]:
    results = Results("tau-bench", settings)
    results.read(document.records(), _tau_trial)
    # A crashed trial is stored without its task.
    tasks = {trial["case_id"]: trial["input"] for trial in results.trials if trial["input"]}
    for trial in results.trials:
        trial["input"] = trial["input"] or tasks.get(trial["case_id"], f"Task {trial['case_id']}")
    yield results.batch()


def _tau_trial(row: Row) -> Row:
    info = row.get("info") or {}
    task, messages = info.get("task") or {}, chat_messages(row["traj"] or [])
    outputs = [str(output) for output in task.get("outputs") or []]
    return {
        "case_id": str(row["task_id"]),
        "trial": whole(row.get("trial")),
        "input": as_text(task.get("instruction")),
        "expected": "; ".join(outputs) or None,
        "actual": last_said(messages, "assistant"),
        "messages": messages or None,
        "expected_tool_calls": [tool_call(action) for action in task["actions"]]
        if "actions" in task
        else None,
        "checks": _tau_checks(info, _succeeded(row["reward"]), bool(outputs)),
    }


def _tau_checks(info: Row, succeeded: bool | None, has_outputs: bool) -> list[Row]:
    if info.get("error") or succeeded is None:
        return errored(info.get("error") or "It has no reward.")
    bases = ["DB", "COMMUNICATE"] if has_outputs else ["DB"]
    if succeeded:
        return [_check(basis, Outcome.PASS) for basis in bases]
    if not (found := dig(info, "reward_info", "info")):
        return _cut_short(bases, "it reached the step limit")
    if found.get("r_outputs") == 0:
        # The result of the database check is overwritten by that of the statements.
        unsaid = ", ".join(
            output for output, was_said in (found.get("outputs") or {}).items() if not was_said
        )
        return [_check("DB", Outcome.SKIPPED), _check("COMMUNICATE", Outcome.FAIL, f"Never stated: {unsaid}")]
    return [_check("DB", Outcome.FAIL, _WRONG_STATE), *(_check(basis, Outcome.PASS) for basis in bases[1:])]


def _tau2_header(document: Document) -> Any:
    headers = [
        member for name, member in document.members.items() if name.rpartition("/")[2] == "results.json"
    ]
    has_parts = len(headers) == 1 and any("simulations/" in name for name in document.members)
    header = (headers[0] if has_parts else document).outline
    return (
        header if "tasks" in header and ("simulations" in header or "agent_info" in header["info"]) else None
    )


def _read_tau2(document: Document, settings: Settings) -> Iterator[Batch]:
    header = _tau2_header(document)
    parts = [part for name, part in sorted(document.members.items()) if "simulations/" in name]
    if (
        not parts
        and not header.get("simulations")
        and ("simulations" not in header or "simulation_index" in header)
    ):
        raise UnreadableFile("Its simulations lie in a folder beside it. Zip the two together and load that.")
    simulations = (record(place, part.json) for place, part in enumerate(parts, 1))
    tasks = {str(task["id"]): task for task in header["tasks"]}
    results = Results("tau2-bench", settings)
    results.read(simulations if parts else document.records("simulations"), partial(_tau2_trial, tasks=tasks))
    is_short = len(results.trials) < len(tasks) * (whole(dig(header, "info", "num_trials")) or 1)
    results.runs.append(
        {
            "declared_cases": len(tasks),
            "status": RunStatus.UNFINISHED if is_short else RunStatus.FINISHED,
            "details": configured(
                dig(header, "info", "agent_info"), dig(header, "info", "environment_info", "policy")
            ),
        }
    )
    yield results.batch(
        run_at=document.clock.time(header.get("timestamp")),
        agent_version=as_text(dig(header, "info", "agent_info", "llm")),
        eval_set=as_text(dig(header, "info", "environment_info", "domain_name")),
    )


def _tau2_trial(simulation: Row, tasks: dict[str, Row]) -> Row:
    case_id = str(simulation["task_id"])
    task = tasks.get(case_id, {})
    criteria, asked = task.get("evaluation_criteria") or {}, dig(task, "user_scenario", "instructions")
    messages = chat_messages(simulation.get("messages") or [])
    actions = [action for action in criteria.get("actions") or [] if action.get("requestor") != "user"]
    return {
        "case_id": case_id,
        "trial": whole(simulation.get("trial")),
        "input": as_text(dig(asked, "reason_for_call") or asked or task.get("ticket")) or f"Task {case_id}",
        "expected": "; ".join(map(str, criteria.get("communicate_info") or [])) or None,
        "actual": last_said(messages, "assistant"),
        "messages": messages or None,
        "expected_tool_calls": [tool_call(action) for action in actions] if criteria else None,
        "cost": number(simulation.get("agent_cost")),
        "duration_seconds": number(simulation.get("duration")),
        "checks": _tau2_checks(simulation, criteria),
    }


def _tau2_checks(simulation: Row, criteria: Row) -> list[Row]:
    info, ending = simulation.get("reward_info") or {}, simulation.get("termination_reason")
    succeeded = _succeeded(info.get("reward"))
    if ending in _HARNESS_FAULTS or succeeded is None:
        return errored(f"The simulation has no valid reward; it ended with {ending}.")
    bases = info.get("reward_basis") or criteria.get("reward_basis") or ["DB", "COMMUNICATE"]
    rewards = {"DB": dig(info, "db_check", "db_reward")} | (info.get("reward_breakdown") or {})
    faults = {basis: _unmet(info, basis) for basis in bases}
    failed = [basis for basis in bases if faults[basis] or _succeeded(rewards.get(basis)) is False]
    if not succeeded and not failed:
        return _cut_short(bases, str(ending))
    return [
        _check(b, verdict(succeeded or b not in failed), faults[b] or (_WRONG_STATE if b == "DB" else None))
        for b in bases
    ]


def _unmet(info: Row, basis: str) -> str:
    *_, listed, key = _BASES.get(basis, (None, None))
    unmet = [check for check in info.get(listed or "") or [] if check.get(key) is False]
    return " ".join(
        as_text(c.get("justification") or c.get("action") or c.get("env_assertion") or c) or "" for c in unmet
    )


FORMATS = [
    Format(
        "tau-bench", lambda document: {"task_id", "reward", "traj"} <= document.first().keys(), _read_tau, 30
    ),
    Format("tau2-bench", _tau2_header, _read_tau2, rank=30),
]
