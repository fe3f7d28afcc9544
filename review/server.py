"""Serves the page on loopback, and applies waiting decisions as soon as the writer is free."""

import logging
import secrets
import threading

from flask import Response
from waitress.server import create_server

from failtrail.flows.reviews.waiting import apply_waiting, waiting
from failtrail.model.errors import FailtrailError, describe
from failtrail.model.workspace import Workspace
from failtrail.operations.search import warm_up
from failtrail.review.app import create_app

RETRY_SECONDS = 2
# Above the limit on files, so that the page itself can say when one is too large.
_LARGEST_REQUEST = 2**30


class ReviewServer:
    def __init__(self, workspace: Workspace, actor: str, port: int = 0) -> None:
        token = secrets.token_urlsafe(24)
        app = create_app(workspace.root, actor, token)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._server = create_server(
                app, host="127.0.0.1", port=port, threads=6, max_request_body_size=_LARGEST_REQUEST
            )
        except OSError as error:
            raise FailtrailError(
                f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
            ) from None
        self._workspace, self._stopped = workspace, threading.Event()
        self._has_shown_a_page = threading.Event()
        app.after_request(self._note_page)
        self.url = f"http://127.0.0.1:{self._server.effective_port}/?token={token}"  # type: ignore[union-attr]

    def run(self) -> int:
        """Serve until interrupted. Gives the number of decisions that still wait."""
        applier, warmer = (
            threading.Thread(target=work, daemon=True) for work in (self._keep_applying, self._prepare_search)
        )
        applier.start()
        warmer.start()
        try:
            self._server.run()
        finally:
            self._stopped.set()
            self._has_shown_a_page.set()
            applier.join()
            # It may be downloading a model, which nobody should have to wait for.
            warmer.join(RETRY_SECONDS)
        return sum(not decision.problem for decision in waiting(self._workspace))

    def _note_page(self, response: Response) -> Response:
        if response.status_code == 200:
            self._has_shown_a_page.set()
        return response

    def _prepare_search(self) -> None:
        """While the person reads the first page."""
        self._has_shown_a_page.wait()
        if not self._stopped.is_set():
            warm_up(self._workspace)

    def _keep_applying(self) -> None:
        while not self._stopped.wait(RETRY_SECONDS):
            try:
                apply_waiting(Workspace.open(self._workspace.root))
            except Exception as error:
                logging.getLogger(__name__).error("A waiting decision was not applied. %s", describe(error))
