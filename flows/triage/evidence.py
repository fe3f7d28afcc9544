"""Evidence from outside the trial: the ground-truth files, and what users really ask."""

from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from failtrail.flows.patterns.vectors import vectors_for
from failtrail.model.errors import FailtrailError
from failtrail.model.message import triage_note
from failtrail.model.triage import Answer, Step
from failtrail.model.workspace import Workspace
from failtrail.sources import ground_truth
from failtrail.transforms.language.tokens import parse
from failtrail.transforms.triage.ground_truth import GroundTruth
from failtrail.transforms.triage.trial import Trial
from failtrail.warehouse import Writer

USER_QUESTIONS = 1000
SAMPLED_CASES = 60
# Unless users ask about most of what is tested, their questions say more about themselves than the cases.
NEAR_SHARE = 0.7
# Likewise, so many cases in words that users do not use are no outliers.
MOST_STRANGE = 200

Stamp = tuple[Path, int, int]


class Sources:
    """The ground-truth files of one set. `edition` changes when they do."""

    def __init__(self, workspace: Workspace, agent: str, eval_set: str) -> None:
        manifest = workspace.settings.agent(agent)
        entry = manifest.listed(eval_set)
        names = [*manifest.ground_truth, *(entry.ground_truth if entry else ())]
        self.stamps = tuple(_stamp(path) for path in ground_truth.files_in(workspace.root, names))
        self.edition = [(path.name, *rest) for path, *rest in self.stamps]

    def ask(self, trial: Trial) -> Step:
        if not self.stamps:
            return Step("outdated_expected", "unchecked", [triage_note("no_ground_truth")])
        truth, unreadable = _read(self.stamps)
        step = truth.ask(trial)
        # The expected fact may stand in the very file that could not be read.
        if unreadable and step.answer != "no":
            return Step(
                step.question, "unchecked", [triage_note("ground_truth_unreadable", file=unreadable[0])]
            )
        return step


def _stamp(path: Path) -> Stamp:
    return (path, path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else (path, 0, 0)


@lru_cache(maxsize=2)
def _read(stamps: tuple[Stamp, ...]) -> tuple[GroundTruth, list[str]]:
    from docx.opc.exceptions import OpcError

    texts, unreadable = [], []
    for path, _, _ in stamps:
        try:
            if path.suffix.lower() not in ground_truth.SUFFIXES:
                raise FailtrailError
            texts.append((path.name, ground_truth.text_of(path)))
        except (OSError, ValueError, KeyError, OpcError, FailtrailError):
            unreadable.append(path.name)
    return GroundTruth(texts), unreadable


class Realism:
    """How near each case is to what the agent's users ask."""

    def __init__(self, db: Writer, agent: str, as_of: datetime) -> None:
        self.db, self.agent, self.as_of = db, agent, as_of
        self.settings = db.workspace.settings.triage
        heard = db.value("triage/users_heard", agent=agent, as_of=as_of)
        self.has_enough = heard >= self.settings.min_user_questions
        # Cases are compared anew when the questions have doubled, until there are plenty.
        self.edition = min(heard, 4 * USER_QUESTIONS).bit_length() if self.has_enough else 0

    @cached_property
    def questions(self) -> list[str]:
        asked = self.db.frame(
            "triage/user_questions", agent=self.agent, as_of=self.as_of, most=USER_QUESTIONS
        )
        return asked["question"].to_list()

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*(parse(question[:300]).keys for question in self.questions))

    def ask(self, trials: list[Trial]) -> list[Step]:
        inputs = sorted({trial.input for trial in trials if not _is_rare_by_design(trial)})
        if inputs and self.has_enough and len(self.questions) >= self.settings.min_user_questions:
            answers = self._compared(inputs)
        else:
            answers = dict.fromkeys(inputs, _step("unchecked", "too_few_questions"))
        by_design = _step("no", "rare_by_design")
        return [by_design if _is_rare_by_design(trial) else answers[trial.input] for trial in trials]

    def _compared(self, inputs: list[str]) -> dict[str, Step]:
        """Only a case whose words users do not use is worth embedding."""
        answers = dict.fromkeys(inputs, _step("no", "in_users_words"))
        words = {text: {token.key for token in parse(text).tokens if token.kind == "word"} for text in inputs}
        strange = [text for text, keys in words.items() if 2 * len(keys & self.vocabulary) < len(keys)]
        try:
            if len(strange) > MOST_STRANGE or (strange and not self._users_ask_what_is_tested):
                return answers | dict.fromkeys(strange, _step("unchecked", "too_few_questions"))
            similarities = self._nearest(strange) if strange else []
        except FailtrailError:
            return answers | dict.fromkeys(strange, _step("unchecked", "no_vectors"))
        for text, similarity in zip(strange, similarities, strict=True):
            is_far, facts = similarity < self.settings.far_below, {"similarity": round(similarity, 2)}
            answers[text] = (
                _step("yes", "far_from_users", questions=len(self.questions), **facts)
                if is_far
                else _step("no", "near_users", **facts)
            )
        return answers

    @cached_property
    def _users_ask_what_is_tested(self) -> bool:
        cases = self.db.column("triage/sampled_cases", agent=self.agent, most=SAMPLED_CASES)
        near = sum(similarity >= 2 * self.settings.far_below for similarity in self._nearest(cases))
        return near >= NEAR_SHARE * len(cases)

    def _nearest(self, texts: list[str]) -> list[float]:
        vectors, users = vectors_for(self.db, [*self.questions, *texts]), len(self.questions)
        return [float(best) for best in (vectors[users:] @ vectors[:users].T).max(axis=1)]


def _step(answer: Answer, code: str, **params: object) -> Step:
    return Step("unrealistic_case", answer, [triage_note(code, **params)])


def _is_rare_by_design(trial: Trial) -> bool:
    return trial.is_safety_set or trial.expects_refusal or any(check.critical for check in trial.checks)
