"""Each agent's verdict, and the failures to triage. They are counted as the reports count them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from failtrail.flows.gate.verdicts import assess, gated_agents, tested_versions
from failtrail.flows.patterns.lookup import find_pattern
from failtrail.flows.publish.triage_summary import standing_failures
from failtrail.flows.triage.failures import list_failures
from failtrail.model.readiness import Readiness
from failtrail.model.triage import Failure
from failtrail.transforms.gate.readiness import can_be_waived
from failtrail.transforms.gate.versions import UNVERSIONED
from failtrail.warehouse import Reader

# As a version: every one. Only the newest version's failures are then marked as counted.
EVERY_VERSION = "*"


@dataclass
class Alike:
    """Trials in which one case failed with one reply on one version. One decision covers them."""

    trial_id: str
    eval_set: str
    case_id: str
    pattern_id: str | None
    bucket: str
    is_confirmed: bool
    # False if the verdict does not rest on them, as after a rerun or an edit.
    is_counted: bool
    is_critical: bool
    is_safety: bool
    holds_release: bool
    trials: int


@dataclass(frozen=True)
class Standing:
    readiness: Readiness
    # Newest first.
    versions: list[str]
    # What holds up the release comes first.
    failures: list[Alike] = field(default_factory=list)
    waivable: list[str] = field(default_factory=list)
    # Failed trials that were loaded after the last run.
    untriaged: int = 0

    def counted(self, eval_set: str | None = None) -> list[Alike]:
        return choose(self.failures, "counted", eval_set=eval_set)

    @property
    def unconfirmed(self) -> int:
        return trials_in(choose(self.failures, "unconfirmed"))


def standings(db: Reader, agent: str | None = None, version: str | None = None) -> list[Standing]:
    """Of each agent that has evals, for one version: by default its newest."""
    agents = [
        name for name in gated_agents(db) if not agent or name == db.workspace.settings.agent_name(agent)
    ]
    return [_standing(db, name, version) for name in agents]


def _standing(db: Reader, agent: str, version: str | None) -> Standing:
    readiness = assess(db, agent, None if version == EVERY_VERSION else version)
    judged = readiness.agent_version or UNVERSIONED
    resting = standing_failures(db, readiness, None) if readiness.runs else []
    critical = {row["trial_id"]: bool(row["is_critical"]) for row in resting}
    sets = {result.name.lower(): result for result in readiness.sets}
    groups = defaultdict(list)
    for row in db.rows(
        "operations/pages/failures", agent=agent, version=None if version == EVERY_VERSION else judged
    ):
        same = (
            row[name]
            for name in ("failure_key", "eval_set", "agent_version", "pattern_id", "confirmed_by", "subtype")
        )
        groups[(*same, row["trial_id"] in critical)].append(row)
    failures = []
    for first, *others in groups.values():
        result, is_counted = sets.get(first["eval_set"].lower()), first["trial_id"] in critical
        is_critical = critical.get(first["trial_id"], False)
        failures.append(
            Alike(
                **{name: first[name] for name in ("trial_id", "eval_set", "case_id", "pattern_id", "bucket")},
                is_confirmed=first["confirmed_by"] is not None,
                is_counted=is_counted,
                is_critical=is_critical,
                is_safety=bool(result and result.type == "trust_safety"),
                holds_release=is_critical or bool(is_counted and result and result.holds_release),
                trials=1 + len(others),
            )
        )
    manifest = db.workspace.settings.agent(agent)
    waivable = [
        one.name
        for one in readiness.sets
        if one.status in ("missed", "undecided")
        and not one.waiver
        and can_be_waived(manifest.listed(one.name))
    ]
    untriaged = len(resting) - trials_in(choose(failures, "counted"))
    return Standing(
        readiness, tested_versions(db, agent)[::-1], sorted(failures, key=_urgency), waivable, untriaged
    )


def _urgency(one: Alike) -> tuple[object, ...]:
    return (
        not one.is_critical,
        not one.holds_release,
        not one.is_counted,
        not one.is_safety,
        one.eval_set,
        one.case_id,
    )


def choose(
    failures: Iterable[Alike],
    show: str,
    *,
    pattern_id: str | None = None,
    bucket: str | None = None,
    eval_set: str | None = None,
) -> list[Alike]:
    """`show` is unconfirmed or counted, both among those that the verdict rests on; or all."""
    return [
        one
        for one in failures
        if (show == "all" or (one.is_counted and (show == "counted" or not one.is_confirmed)))
        and pattern_id in (None, one.pattern_id)
        and bucket in (None, one.bucket)
        and (eval_set is None or eval_set.lower() == one.eval_set.lower())
    ]


def failures_to_triage(
    db: Reader, judged: list[Standing], show: str, pattern_id: str | None, **filters: str | None
) -> list[Alike]:
    failures = sorted((one for standing in judged for one in standing.failures), key=_urgency)
    return choose(
        failures, show, pattern_id=pattern_id and find_pattern(db, pattern_id).pattern_id, **filters
    )


def in_full(db: Reader, failures: list[Alike]) -> list[tuple[Alike, Failure]]:
    found = {one.trial_id: one for one in list_failures(db, trial_id=[one.trial_id for one in failures])}
    return [(one, found[one.trial_id]) for one in failures]


def trials_in(failures: Iterable[Alike]) -> int:
    return sum(one.trials for one in failures)
