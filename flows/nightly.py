"""The order of the night's stages. `failtrail run` calls them in process; under Prefect each is a task."""

from datetime import datetime
from functools import partial

from failtrail.flows.conversations.reading import analyse_conversations
from failtrail.flows.gate.verdicts import issue_verdicts
from failtrail.flows.ingest.files import load_inbox, raise_load_errors
from failtrail.flows.ingest.pulls import chosen_sources, pull_source, raise_failures
from failtrail.flows.ingest.tickets import link_tickets
from failtrail.flows.patterns.assessment import assess_patterns
from failtrail.flows.patterns.grouping import group_items
from failtrail.flows.publish.keeping import back_up, delete_old_reports
from failtrail.flows.publish.notifying import notify
from failtrail.flows.publish.reporting import write_nightly_reports
from failtrail.flows.publish.sharing import share
from failtrail.flows.regression.drafting import draft_candidates
from failtrail.flows.regression.guards import check_guards
from failtrail.flows.retention.expiring import apply_retention
from failtrail.flows.retention.redacting_again import redact_again
from failtrail.flows.reviews.spreadsheets import apply_reviews
from failtrail.flows.reviews.waiting import apply_waiting
from failtrail.flows.stages import Execute, Run, in_process, recorded
from failtrail.flows.triage.stage import triage_failures
from failtrail.model.workspace import Workspace
from failtrail.services.heartbeat import beat

FIND_PATTERNS = "find patterns"


def run_night(workspace: Workspace, as_of: datetime, execute: Execute = in_process) -> Run:
    with recorded("nightly", workspace, as_of, execute) as run:
        run.stage("redact stored text", redact_again)
        run.stage("apply waiting decisions", apply_waiting)
        for name in chosen_sources(workspace):
            run.stage("pull sources", partial(pull_source, name=name), part=name, check=raise_failures)
        run.stage("link tickets", link_tickets)
        take_in(run)
        analyse(run)
        run.stage("draft candidates", draft_candidates)
        run.stage("apply retention", apply_retention)
        run.reports = run.stage("write reports", write_nightly_reports) or []
        run.stage("delete old reports", delete_old_reports)
        run.stage("back up", back_up)
        hand_out(run)
    # Only a night that worked beats, so silence means a failure or a dead scheduler.
    if (url := workspace.settings.schedule.heartbeat_url) and not run.failures and not beat(url):
        run.failures["send the heartbeat"] = "heartbeat_url under [schedule] did not accept it."
    return run


def take_in(run: Run) -> None:
    run.loads = run.stage("load the inbox", load_inbox, check=raise_load_errors) or []
    run.reviews = run.stage("apply reviews", apply_reviews) or []


def analyse(run: Run) -> None:
    run.stage("read conversations", analyse_conversations)
    run.stage(FIND_PATTERNS, group_items)
    run.stage("triage failures", triage_failures)
    run.stage("issue verdicts", issue_verdicts)
    run.stage("check guards", check_guards)
    run.stage("assess patterns", assess_patterns)


def hand_out(run: Run) -> None:
    run.stage("copy to the shared folder", share)
    run.stage("notify", notify)
