"""Runs a stage as a Prefect task. Prefect stores the text of errors, so none may quote a customer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from failtrail.model.errors import FailtrailError, FilesNotLoaded, TransientError, describe


@dataclass
class Tasks:
    retry_seconds: list[float]
    # What Prefect was told of each task that failed for good.
    failures: list[str] = field(default_factory=list)

    def __call__(self, name: str, part: str | None, call: Callable[[], None]) -> None:
        errors: list[Exception] = []
        label = f"{name}: {part}" if part else name

        @task(
            name=name,
            task_run_name=lambda: label,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(self.retry_seconds),
            retry_delay_seconds=self.retry_seconds or None,
            retry_condition_fn=_is_transient,
        )
        def attempt() -> None:
            try:
                return call()
            except Exception as error:
                errors.append(error)
            # Raised out here, so that the original is not even its context.
            raise _for_prefect(errors[-1])

        try:
            attempt()
        except FailtrailError as told:
            self.failures.append(f"Could not {name}: {told}")
            raise errors[-1] from None


def _for_prefect(error: Exception) -> FailtrailError:
    if isinstance(error, FilesNotLoaded):
        return FailtrailError("A file was not loaded. `failtrail status` says which, and why.")
    return (TransientError if isinstance(error, TransientError) else FailtrailError)(describe(error))


def _is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return isinstance(state.data, TransientError)
