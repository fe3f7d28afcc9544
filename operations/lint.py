"""Checks a test set before anybody trusts its results."""

from dataclasses import dataclass
from pathlib import Path

from failtrail.flows.conversations.listening import listener_by_words
from failtrail.model.errors import UnreadableFile
from failtrail.model.regression import Finding
from failtrail.model.settings import Settings
from failtrail.services.fixtures import Fixtures
from failtrail.sources.test_sets import read_test_set
from failtrail.transforms.regression.lint import vally
from failtrail.transforms.regression.lint.cases import check_cases


@dataclass(frozen=True)
class Linted:
    file: Path
    format: str | None
    cases: int
    findings: list[Finding]


def lint(path: Path, settings: Settings | None = None) -> Linted:
    """A file that does not load has that as its one finding."""
    settings = settings or Settings()
    try:
        test_set = read_test_set(path, settings)
    except UnreadableFile as error:
        return Linted(path, None, 0, [Finding("unreadable", "error", str(error), cause="harness")])
    findings = [*test_set.findings, *check_cases(test_set, settings.gate.min_votes, listener_by_words())]
    if test_set.format == "vally":
        fixtures = Fixtures(test_set, path.parent)
        findings += [*vally.check_spec(test_set), *fixtures.check()]
        for case, stimulus in fixtures.stimuli:
            if (trajectory := fixtures.trajectory(stimulus)) is not None:
                findings += vally.check_trajectory(case, stimulus, trajectory)
    return Linted(path, test_set.format, len(test_set.cases), sorted(findings, key=lambda one: one.line or 0))


def spec_findings(spec: Path) -> list[tuple[str, str]]:
    """The cause and wording of each defect of a test set that can explain a failed comparison."""
    return [(finding.cause, finding.message) for finding in lint(spec).findings if finding.cause]
