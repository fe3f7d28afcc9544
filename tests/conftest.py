import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.harness import DATA_VARIABLE, SHARED
from tests.support.driver import Driver

os.environ["FAILTRAIL_DEBUG"] = "1"
# Idle BLAS threads spin, and would take the core that another test is using.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
for name in ("PREFECT_API_URL", "FAILTRAIL_WORKSPACE"):
    os.environ.pop(name, None)


def pytest_collection_modifyitems(items):
    """Long tests start first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(scope="session")
def _new_workspace(tmp_path_factory):
    return Driver(tmp_path_factory.mktemp("new")).init().root


@pytest.fixture
def ws(_new_workspace, tmp_path_factory):
    """A new workspace. As a copy, it need not build its views again."""
    return Driver(shutil.copytree(_new_workspace, tmp_path_factory.mktemp("test") / "workspace"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"needs the public data, in the folder that {DATA_VARIABLE} names")
    return SHARED


@pytest.fixture
def inbox():
    """A webhook of our own, which keeps the messages posted to each path."""

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path not in server.broken:
                server.messages.setdefault(self.path, []).append(f"{message['title']}\n{message['message']}")
            self.send_response(400 if self.path in server.broken else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.messages, server.broken, server.url = {}, set(), f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
